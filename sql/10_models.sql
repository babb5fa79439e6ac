CREATE TYPE calt_summary AS (
  model text, trained_at timestamptz, method text, diffusion text,
  nodes bigint, edges bigint, features bigint, actions bigint, adoptions bigint, skipped_rows bigint,
  auc float8, auc_content_blind float8, held_out_items bigint, held_out_adoptions bigint, predicted_adoptions float8,
  items bigint, max_delay interval, interest_threshold float8, shards bigint, shard_bytes bigint,
  directed boolean, edges_source text, actions_source text, item_features_source text, node_features_source text,
  influenced_share float8, influenced_low float8, influenced_high float8, median_delay interval, tied_actions bigint,
  auc_baseline float8
);

CREATE FUNCTION calt_define(
  edges text, node_features text DEFAULT NULL, model text DEFAULT 'calt_model', weights text DEFAULT NULL,
  diffusion text DEFAULT 'lt', directed boolean DEFAULT true, alpha float8 DEFAULT 0.2, c float8 DEFAULT 5,
  random_seed bigint DEFAULT 0, replace boolean DEFAULT false, delay interval DEFAULT NULL
) RETURNS SETOF calt_summary AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE ROWS 1;
COMMENT ON FUNCTION calt_define(text, text, text, text, text, boolean, float8, float8, bigint, boolean, interval)
  IS 'store a model whose weights are given or follow a rule';

CREATE FUNCTION calt_info(model regclass DEFAULT NULL)
RETURNS SETOF calt_summary AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 1;
COMMENT ON FUNCTION calt_info(regclass) IS 'how and when a model was built, and how well it predicts';

CREATE TYPE calt_node AS (node text, in_degree bigint, out_degree bigint);
CREATE FUNCTION calt_nodes(model regclass DEFAULT NULL)
RETURNS SETOF calt_node AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_nodes(regclass) IS 'the nodes of a model';

CREATE TYPE calt_feature AS (feature text, strength float8, audience bigint, adoptions bigint);
CREATE FUNCTION calt_features(model regclass DEFAULT NULL)
RETURNS SETOF calt_feature AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_features(regclass) IS 'the features of a model';

CREATE TYPE calt_edge AS (source text, target text, base float8, boost float8, weight float8);
CREATE FUNCTION calt_edges(features id_set DEFAULT NULL, model regclass DEFAULT NULL, on_unknown text DEFAULT 'error')
RETURNS SETOF calt_edge AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_edges(id_set, regclass, text)
  IS 'the edges of a model, with their effective weights for a message';

CREATE TYPE calt_node_feature AS (node text, feature text, strength float8, effect float8);
CREATE FUNCTION calt_node_features(model regclass DEFAULT NULL)
RETURNS SETOF calt_node_feature AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_node_features(regclass) IS 'the interests of the nodes of a model';

