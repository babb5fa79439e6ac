\echo Use "ALTER EXTENSION pg_influence UPDATE" to load this file. \quit

-- docs/architecture.md says how to write a step.
CREATE FUNCTION pg_influence_add_arguments(text, text) RETURNS void AS 'MODULE_PATHNAME' LANGUAGE c STRICT;

CREATE FUNCTION id_set_of(anyelement) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION id_set_of(anyelement) IS 'one id or an array of ids, of any type that an id may have, as a set';
CREATE CAST (name AS id_set) WITH INOUT AS IMPLICIT;

CREATE FUNCTION id_set_follow_citext() RETURNS event_trigger AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION id_set_follow_citext() IS 'keeps casts from citext to id_set for as long as citext is installed';
CREATE EVENT TRIGGER pg_influence_follow_citext ON ddl_command_end
  WHEN TAG IN ('CREATE EXTENSION', 'DROP EXTENSION', 'DROP SCHEMA', 'DROP OWNED') EXECUTE FUNCTION id_set_follow_citext();
ALTER EVENT TRIGGER pg_influence_follow_citext ENABLE ALWAYS;
SELECT id_set_follow_citext();

CREATE TYPE influence_cause AS (item text, node text, source text, credit float8);
CREATE FUNCTION influence_credit(
  actions text, item_features text DEFAULT 'item_features', model regclass DEFAULT NULL
) RETURNS SETOF influence_cause AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 100000;
COMMENT ON FUNCTION influence_credit(text, text, regclass)
  IS 'how the credit for each action in a log is shared between in-neighbours and the background';

ALTER TYPE calt_node_feature ADD ATTRIBUTE strength float8 CASCADE, ADD ATTRIBUTE effect float8 CASCADE;
ALTER TYPE calt_cascade ADD ATTRIBUTE error float8 CASCADE, ADD ATTRIBUTE baseline float8 CASCADE;
ALTER TYPE calt_summary
  ADD ATTRIBUTE influenced_share float8 CASCADE, ADD ATTRIBUTE influenced_low float8 CASCADE,
  ADD ATTRIBUTE influenced_high float8 CASCADE, ADD ATTRIBUTE median_delay interval CASCADE,
  ADD ATTRIBUTE tied_actions bigint CASCADE, ADD ATTRIBUTE auc_baseline float8 CASCADE;

ALTER TYPE influence_seed
  ADD ATTRIBUTE followers bigint CASCADE, ADD ATTRIBUTE evidence bigint CASCADE, ADD ATTRIBUTE stability float8 CASCADE,
  ADD ATTRIBUTE least_share float8 CASCADE, ADD ATTRIBUTE shares jsonb CASCADE,
  ADD ATTRIBUTE share_errors jsonb CASCADE, ADD ATTRIBUTE plain_spread float8 CASCADE;

CREATE TYPE influence_outcome AS (mean float8, median float8, low float8, high float8, seen_by float8);
CREATE FUNCTION influence_outcomes(
  seeds id_set, features id_set DEFAULT NULL, within interval DEFAULT NULL, model regclass DEFAULT NULL,
  removed id_set DEFAULT NULL, node_values text DEFAULT NULL, confidence float8 DEFAULT 0.9,
  tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_outcome AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 1;
COMMENT ON FUNCTION influence_outcomes(id_set, id_set, interval, regclass, id_set, text, float8, float8, bigint, text)
  IS 'the range of what one launch from these seeds may bring';

SELECT pg_influence_add_arguments('influence_spread', 'within interval DEFAULT NULL, removed id_set DEFAULT NULL');
SELECT pg_influence_add_arguments('influence_compare', 'within interval DEFAULT NULL, removed id_set DEFAULT NULL');
SELECT pg_influence_add_arguments('imfs_gains', 'within interval DEFAULT NULL, removed id_set DEFAULT NULL');
SELECT pg_influence_add_arguments('imfs_select',
  'within interval DEFAULT NULL, removed id_set DEFAULT NULL, goal text DEFAULT NULL');
SELECT pg_influence_add_arguments('influence_seeds',
  'within interval DEFAULT NULL, removed id_set DEFAULT NULL, draws bigint DEFAULT NULL, groups text DEFAULT NULL');
SELECT pg_influence_add_arguments('influence_reach', 'within interval DEFAULT NULL, removed id_set DEFAULT NULL');
SELECT pg_influence_add_arguments('influence_simulate', 'within interval DEFAULT NULL, removed id_set DEFAULT NULL');
SELECT pg_influence_add_arguments('influence_plan', 'within interval DEFAULT NULL, removed id_set DEFAULT NULL');
SELECT pg_influence_add_arguments('influence_next_seeds', 'within interval DEFAULT NULL, removed id_set DEFAULT NULL');
SELECT pg_influence_add_arguments('influence_adaptivity', 'within interval DEFAULT NULL, removed id_set DEFAULT NULL');
SELECT pg_influence_add_arguments('influence_explore', 'within interval DEFAULT NULL, removed id_set DEFAULT NULL');
SELECT pg_influence_add_arguments('influence_play', 'within interval DEFAULT NULL, removed id_set DEFAULT NULL');
SELECT pg_influence_add_arguments('calt_define', 'delay interval DEFAULT NULL');
SELECT pg_influence_add_arguments('calt_train', 'as_of timestamptz DEFAULT NULL');
COMMENT ON FUNCTION calt_train(
  text, text, text, text, text, text, text, interval, boolean, float8, float8, float8, bigint, boolean, timestamptz
) IS 'learn a model from an action log, check it on the latest actions and store it';
ALTER TYPE influence_activation ADD ATTRIBUTE after interval CASCADE;

CREATE TYPE influence_item_forecast AS (item text, so_far bigint, mean float8, median float8, low float8, high float8);
CREATE FUNCTION influence_forecast(
  actions text, item_features text DEFAULT 'item_features', as_of timestamptz DEFAULT NULL, age interval DEFAULT NULL,
  within interval DEFAULT NULL, model regclass DEFAULT NULL, confidence float8 DEFAULT 0.9,
  tolerance float8 DEFAULT 0.02, random_seed bigint DEFAULT 0
) RETURNS SETOF influence_item_forecast AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION influence_forecast(text, text, timestamptz, interval, interval, regclass, float8, float8, bigint)
  IS 'how many will have acted on each live item, with a range';

CREATE TYPE influence_next_adopter AS (item text, rank bigint, node text, probability float8);
CREATE FUNCTION influence_next_adopters(
  actions text, k bigint, item_features text DEFAULT 'item_features', as_of timestamptz DEFAULT NULL,
  within interval DEFAULT NULL, model regclass DEFAULT NULL, tolerance float8 DEFAULT 0.02, random_seed bigint DEFAULT 0
) RETURNS SETOF influence_next_adopter AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION influence_next_adopters(text, bigint, text, timestamptz, interval, regclass, float8, bigint)
  IS 'who is likeliest to act next on each live item';

CREATE TYPE influence_blocker AS (rank bigint, node text, saved float8, spread float8, sampling_error float8);
CREATE FUNCTION influence_block(
  sources id_set, k bigint, features id_set DEFAULT NULL, model regclass DEFAULT NULL, within interval DEFAULT NULL,
  candidates id_set DEFAULT NULL, exclude id_set DEFAULT NULL, removed id_set DEFAULT NULL,
  node_values text DEFAULT NULL, node_costs text DEFAULT NULL, budget float8 DEFAULT NULL, epsilon float8 DEFAULT 0.01,
  tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_blocker AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 50;
COMMENT ON FUNCTION influence_block(
  id_set, bigint, id_set, regclass, interval, id_set, id_set, id_set, text, text, float8, float8, float8, bigint, text
) IS 'the nodes to warn first, so that a message spreads least';

DROP FUNCTION pg_influence_add_arguments(text, text);
