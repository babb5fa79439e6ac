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
