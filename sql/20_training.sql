CREATE FUNCTION calt_train(
  actions text, edges text DEFAULT 'edges', item_features text DEFAULT 'item_features', node_features text DEFAULT NULL,
  model text DEFAULT 'calt_model', method text DEFAULT 'pooled', diffusion text DEFAULT 'lt',
  max_delay interval DEFAULT NULL, directed boolean DEFAULT true, holdout float8 DEFAULT 0.2,
  min_auc float8 DEFAULT NULL, interest_threshold float8 DEFAULT NULL, random_seed bigint DEFAULT 0,
  replace boolean DEFAULT false, as_of timestamptz DEFAULT NULL
) RETURNS SETOF calt_summary AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE ROWS 1;
COMMENT ON FUNCTION calt_train(
  text, text, text, text, text, text, text, interval, boolean, float8, float8, float8, bigint, boolean, timestamptz
) IS 'learn a model from an action log, check it on the latest actions and store it';

CREATE FUNCTION calt_shard_add_row(internal, bytea, "any", "any", "any")
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE;
COMMENT ON FUNCTION calt_shard_add_row(internal, bytea, "any", "any", "any") IS 'part of calt_shard_statistics';
CREATE FUNCTION calt_shard_finish(internal) RETURNS bytea AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE;
COMMENT ON FUNCTION calt_shard_finish(internal) IS 'part of calt_shard_statistics';
CREATE AGGREGATE calt_shard_statistics(request bytea, node "any", item "any", acted_at "any") (
  SFUNC = calt_shard_add_row, STYPE = internal, FINALFUNC = calt_shard_finish, FINALFUNC_MODIFY = READ_WRITE
);
COMMENT ON AGGREGATE calt_shard_statistics(bytea, "any", "any", "any")
  IS 'what calt_train asks of each foreign partition of a log';
