CREATE TYPE calt_item_topic AS (item text, feature text, share float8);
CREATE FUNCTION calt_topics(
  texts text, topics bigint DEFAULT NULL, language text DEFAULT NULL, threshold float8 DEFAULT NULL,
  topic_words text DEFAULT NULL, weighting text DEFAULT NULL, top_terms bigint DEFAULT NULL,
  word_vectors text DEFAULT NULL, random_seed bigint DEFAULT 0
) RETURNS SETOF calt_item_topic AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_topics(text, bigint, text, float8, text, text, bigint, text, bigint)
  IS 'the topics of each text, fitted now or earlier, as item features';

CREATE TYPE calt_topic_word AS (
  feature text, rank bigint, word text, probability float8, stem text, weight float8, idf float8, language text
);
CREATE FUNCTION calt_topic_words(
  texts text, topics bigint DEFAULT NULL, language text DEFAULT NULL, weighting text DEFAULT NULL,
  top_terms bigint DEFAULT NULL, word_vectors text DEFAULT NULL, random_seed bigint DEFAULT 0
) RETURNS SETOF calt_topic_word AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_topic_words(text, bigint, text, text, bigint, text, bigint)
  IS 'fit topics to texts and list their words, to read or to keep for calt_topics';

CREATE TYPE calt_item_cluster AS (item text, cluster text, distance float8, silhouette float8);
CREATE FUNCTION calt_clusters(
  item_features text, clusters bigint DEFAULT NULL, max_clusters bigint DEFAULT 200, random_seed bigint DEFAULT 0
) RETURNS SETOF calt_item_cluster AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_clusters(text, bigint, bigint, bigint)
  IS 'group items with similar features, to find reposts that are not tagged';

