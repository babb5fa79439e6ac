\ir support/begin.psql

CREATE TABLE themes (theme int, words text[]);
INSERT INTO themes VALUES (0, '{tomatoes,tomatoes,tomato,compost,seedling,greenhouse,mulch}'),
  (1, '{saxophone,trumpets,trumpets,Coltrane,quartet,bebop,chord}'), (2, '{oven,flour,yeast,pastry,butter,crust,knead}');
CREATE TABLE texts AS
SELECT item, string_agg(words[1 + abs(hashint4(100 * item + place)) % 7], ' and the ' ORDER BY place) AS body
FROM generate_series(1, 90) item JOIN themes ON theme = item % 3, generate_series(1, 10) place GROUP BY item;

CREATE TABLE labels AS SELECT * FROM calt_topics('texts', 3, 'english');
CREATE TABLE words AS SELECT * FROM calt_topic_words('texts', 3, 'english');
SELECT results_eq($$SELECT count(*), count(DISTINCT feature), count(DISTINCT (feature, item::int % 3)), min(share) > 0.9 FROM labels$$,
  $$VALUES (90::bigint, 3::bigint, 3::bigint, true)$$, 'each text gets the topic of its theme');
SELECT set_eq($$SELECT word, stem FROM words WHERE stem ~ '^(tomato|trumpet|coltran|the|and)'$$,
  $$VALUES ('tomatoes', 'tomato'), ('trumpets', 'trumpet'), ('Coltrane', 'coltran')$$,
  'words are stemmed, shown in their commonest spelling, and never stop words');
SELECT is(array_agg(word ORDER BY rank) FILTER (WHERE rank <= 3), string_to_array(feature, ' '), 'named by its top words')
FROM words GROUP BY feature;
SELECT near(sum(probability), 1, 1e-6, 'probabilities add up') FROM words GROUP BY feature;
SELECT near(sum(weight), 900, 1, 'weights count the words') FROM words;
SELECT is((SELECT count(*) FROM calt_topics('texts', 3, threshold => 0)), 270::bigint, 'threshold 0 gives every share');
SELECT is((SELECT count(DISTINCT item) FROM calt_topics('texts')), 90::bigint, 'the defaults label every text');
SELECT is((SELECT count(DISTINCT item) FROM calt_topics('texts', 1000)), 90::bigint, 'more topics than words');
SELECT results_eq($$SELECT * FROM calt_topics('SELECT * FROM texts ORDER BY body', 3)$$, 'TABLE labels', 'row order');

-- Kept topics.
SELECT results_eq($$SELECT * FROM calt_topics('texts', topic_words => 'SELECT * FROM words ORDER BY word')$$,
  'TABLE labels', 'kept topics give the same rows');
CREATE TABLE weighted AS SELECT * FROM calt_topic_words('texts', 5, 'simple', 'tfidf', 4, random_seed => 9);
SELECT results_eq($$SELECT * FROM calt_topics('texts', topic_words => 'weighted', top_terms => 4)$$,
  $$SELECT * FROM calt_topics('texts', 5, 'simple', weighting => 'tfidf', top_terms => 4, random_seed => 9)$$,
  'they remember their language and idf');
CREATE TABLE renamed AS SELECT CASE WHEN feature ~ 'trumpet' THEN 'jazz' ELSE 'home' END AS feature, stem, weight FROM words;
CREATE FUNCTION label(body text, vectors text DEFAULT NULL) RETURNS text[] LANGUAGE sql AS $$
  SELECT array_agg(feature) FROM calt_topics(format('SELECT 1 AS item, %L::text AS body', body), topic_words => 'renamed',
                                             word_vectors => vectors) $$;
SELECT is(label('A new Trumpet!'), '{jazz}', 'a new text gets the names that the user gave');
SELECT is(label('kneading, mulching'), '{home}', 'topics with one name are merged');
SELECT is(label('<a href="/oven">bebop</a><oven/> https://x.example/flour www.yeast.example &crust;'), '{jazz}', 'markup is skipped');
SELECT is(label('x<y and bebop>z'), '{jazz}', 'a formula is not markup');
SELECT is(label('🎺bebop🎺'), '{jazz}', 'an emoji ends a word');
SELECT is(label('clarinet'), NULL, 'unknown words give no row');

CREATE TABLE vectors (word text, vector float8[]);
INSERT INTO vectors VALUES ('clarinets', '{1,0.1}'), ('saxophone', '{1,0}'), ('oven', '{0,1}'), ('clarinet oven', '{-9,9}'), ('x', NULL);
SELECT is(label('clarinet', 'vectors'), '{jazz}', 'word vectors place an unknown word');
SELECT near(sum(weight), 900 + 9 * 0.995 / 3, 0.1, 'and take part in fitting')
FROM calt_topic_words($$TABLE texts UNION ALL SELECT 99, repeat('clarinet ', 9)$$, 3, word_vectors => 'vectors');

-- Awkward texts.
CREATE VIEW awkward (item, body) AS TABLE texts UNION ALL VALUES (-1, ''), (-2, NULL), (NULL, 'oven'), (-3, '😀👍🏽 ❤️❤️'),
  (-4, 'the of 1984'), (-5, repeat('z', 100000)), (-6, 'Привет 世界 مرحبا'), (-7, '<<&&<a <a &');
SELECT results_eq($$SELECT * FROM calt_topics('awkward', 3)$$, 'TABLE labels', 'texts without usable words change no row');
CREATE TABLE long AS TABLE texts UNION ALL
SELECT 0, string_agg('Ёж bebop w' || md5(n::text), ' ') FROM generate_series(1, 40000) n;
SELECT results_eq($$SELECT item, feature FROM calt_topics('long', topic_words => 'words') WHERE item <> '0'$$,
  'SELECT item, feature FROM labels', 'nor does one too long for a tsvector');
SELECT results_eq($$SELECT count(*), count(DISTINCT (feature, CASE item WHEN '0' THEN 1 ELSE item::int % 3 END)) FROM calt_topics('long', 3)$$,
  $$VALUES (91::bigint, 3::bigint)$$, 'and it does not take over the fit');
SELECT is_empty($$SELECT * FROM calt_topics('SELECT * FROM awkward WHERE item BETWEEN -5 AND 0')$$, 'no words, no rows');
SELECT results_eq($$SELECT * FROM calt_topics('SELECT 1 AS item, ''jazz'' AS body')$$, $$VALUES ('1', 'jazz', 1::float8)$$, 'one word');
SELECT set_eq($$SELECT stem FROM calt_topic_words('SELECT 1 AS item, ''Кошки И кошка, running हिन्दी'' AS body', 1, 'russian')$$,
  ARRAY['кошк', 'run', 'हिन्दी'], 'Russian in any case, beside other scripts');

-- Words.
CREATE FUNCTION stems(body text, language text DEFAULT 'simple') RETURNS text LANGUAGE sql AS $$
  SELECT string_agg(stem, ' ' ORDER BY stem COLLATE "C") FROM calt_topic_words(format('SELECT 1 AS item, %L::text AS body', body), 1, language) $$;
CREATE TEXT SEARCH CONFIGURATION house_style (COPY = turkish);
SELECT is(stems(body, language), expected, body) FROM (VALUES
  ('société été réunion à ' || normalize('société été réunion à', NFD), 'french', 'réunion societ'),
  ('한국어 책 ' || normalize('한국어 책', NFD), 'simple', '한국어'),
  (U&'\FB01ne fine \FF26\FF29\FF2E\FF25 fi\00ADne fine\200E', 'simple', 'fine'),
  ('IŞIK ışık KAPI kapı', 'turkish', 'kap ışık'),
  ('IŞIK ışık İZ iz ' || normalize('İZ', NFD), 'house_style', 'iz ışık'),
  ('İSTANBUL ISTANBUL istanbul', 'simple', 'istanbul'),
  ('ΟΔΟΣ οδος Straße', 'simple', 'straße οδος'),
  ('C++, c++17 C# R&D; R&amp;D (AT&T) M&S', 'english', 'at&t c# c++ m&s r&d'),
  ('salt&pepper a+b x&nbsp;y page#top a#b ?x=a&b=2 one++', 'simple', 'one page pepper salt top'),
  ('l''été Bohr''s snake_case １２３', 'simple', 'bohr case snake été'),
  ('今天天气，猫', 'simple', '今天 天气 猫'),
  ('学习C++请看http://x.example/yeast', 'simple', 'c++ 学习 请看'),
  ('東京のコーヒーとｺｰﾋｰと' || normalize('ガス', NFD), 'simple', 'ガス コーヒー 東京'),
  ('ภาษาไทย', 'simple', 'ภาษา ไทย')
) cases (body, language, expected);
SELECT ok(stems(body) ~ '(^| )天气( |$)', body) FROM unnest(ARRAY['今天天气很好', '明天天气不好']) body;
SELECT is(stems(repeat('猫', 100000)), '猫', 'an endless sentence');

CREATE TABLE mixed (item, body) AS VALUES (1, '今天天气很好'), (2, '人工智能 天气'), (3, normalize('société café', NFD)), (4, 'société C++');
CREATE TABLE mixed_words AS SELECT * FROM calt_topic_words('mixed', 3, 'french');
SELECT results_eq($$SELECT * FROM calt_topics('mixed', topic_words => 'mixed_words')$$, $$SELECT * FROM calt_topics('mixed', 3, 'french')$$,
  'kept topics find the same words');
CREATE TABLE old_words (feature, stem, weight, language) AS
VALUES ('spaced by hand', '人工智能', 1, 'simple'), ('decomposed', normalize('café', NFD), 1, 'simple'), ('sharp s', 'straße', 1, 'simple');
SELECT results_eq($$SELECT feature FROM calt_topics($q$SELECT * FROM unnest(ARRAY['人工智能 很好', normalize('Café', NFD), 'Straße'])
                                                       WITH ORDINALITY t (body, item)$q$, topic_words => 'old_words')$$,
  ARRAY['spaced by hand', 'decomposed', 'sharp s'], 'stems as release 0.1.0 made them still label their texts');

SELECT fails($$SELECT calt_topics('texts', 0)$$, '22023', 'topics');
SELECT fails($$SELECT calt_topic_words('texts', 1001)$$, '22023', 'topics');
SELECT fails($$SELECT calt_topics('texts', threshold => 'NaN')$$, '22023', 'threshold');
SELECT fails($$SELECT calt_topics('texts', language => 'klingon')$$, '22023', 'klingon');
SELECT fails($$SELECT calt_topics('texts', language => '"; a.b.c')$$, '22023', 'language');
SELECT fails($$SELECT calt_topics('texts', weighting => 'bm25')$$, '22023', 'bm25');
SELECT fails($$SELECT calt_topics('texts', top_terms => 0)$$, '22023', 'top_terms');
SELECT fails($$SELECT calt_topics(NULL)$$, '22004', 'texts');
SELECT fails($$SELECT calt_topics('themes')$$, '42703', 'item');
SELECT fails($$SELECT calt_topics('texts', 3, topic_words => 'words')$$, '22023', 'topics cannot be given');
SELECT fails(format('SELECT calt_topics(''texts'', topic_words => %L)', source), '22000', pattern) FROM (VALUES
  ('TABLE words LIMIT 0', 'no usable row'), ('TABLE words UNION ALL TABLE weighted', 'idf|language'),
  ('SELECT feature, stem, -weight AS weight FROM words', 'weight -'), ('SELECT feature, stem, weight, 0 AS idf FROM words', 'idf 0')
) bad (source, pattern);
SELECT fails(format($$SELECT label('oven', 'TABLE vectors UNION ALL SELECT ''yeast'', ''%s''')$$, vector), '22000', pattern)
FROM (VALUES ('{1,2,3}', '3 numbers'), ('{1,NULL}', 'NULL'), ('{}', 'no number'), ('{1,NaN}', 'NaN')) bad (vector, pattern);
SELECT fails($$SELECT label('oven', 'TABLE vectors LIMIT 0')$$, '22000', 'no word');

-- Clusters.
CREATE TABLE clusters AS SELECT * FROM calt_clusters('labels');
SELECT results_eq($$SELECT count(*), count(DISTINCT cluster), bool_and(item::int % 3 = cluster::int % 3), min(silhouette) > 0.9 FROM clusters$$,
  $$VALUES (90::bigint, 3::bigint, true, true)$$, 'the silhouette finds the three themes, each named by a member');
SELECT results_eq($$SELECT * FROM calt_clusters('TABLE labels UNION ALL (TABLE labels ORDER BY share)')$$, 'TABLE clusters', 'repeats and order');
SELECT is((SELECT count(DISTINCT cluster) FROM calt_clusters('labels', 2)), 2::bigint, 'a given number of clusters');
SELECT is((SELECT count(DISTINCT cluster) FROM calt_clusters('SELECT item, feature FROM labels', 50)), 3::bigint, 'equal items stay together');
SELECT results_eq($$SELECT cluster, distance, silhouette FROM calt_clusters('SELECT item, feature FROM labels LIMIT 1')$$,
  $$VALUES ('1', 0::float8, NULL::float8)$$, 'one item');
SELECT results_eq($$SELECT count(*), count(silhouette) FROM calt_clusters('labels', 1)$$, 'VALUES (90::bigint, 0::bigint)',
  'one cluster has no silhouette');
SELECT is_empty($$SELECT * FROM calt_clusters('TABLE labels LIMIT 0')$$, 'no items');
SELECT fails($$SELECT calt_clusters('labels', 1001)$$, '22023', 'clusters');
SELECT fails($$SELECT calt_clusters('SELECT item, feature, -share AS share FROM labels')$$, '22000', 'share -');

-- The generator.
SELECT is((SELECT edges FROM calt_define('SELECT * FROM calt_holme_kim(100)')), 2 * 85 * 15::bigint, 'distinct edges, both ways');
SELECT results_eq('SELECT * FROM calt_holme_kim(50, 2)', 'SELECT * FROM calt_holme_kim(50, 2, 0.2, 0)', 'a seed fixes the graph');
SELECT results_ne('SELECT * FROM calt_holme_kim(50, 2)', 'SELECT * FROM calt_holme_kim(50, 2, 0.2, 1)', 'and another changes it');
SELECT fails('SELECT calt_holme_kim(15)', '22023', 'nodes');
SELECT fails('SELECT calt_holme_kim(1e12::bigint)', '22023', 'nodes');
SELECT fails('SELECT calt_holme_kim(50, 2, 1.5)', '22023', 'triangle_probability');

\ir support/end.psql
