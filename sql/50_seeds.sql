CREATE TYPE influence_seed AS (
  rank bigint, node text, gain float8, spread float8, sampling_error float8, guarantee float8, followers bigint,
  evidence bigint, stability float8, least_share float8, shares jsonb, share_errors jsonb, plain_spread float8
);
CREATE FUNCTION influence_seeds(
  k bigint, features id_set DEFAULT NULL, model regclass DEFAULT NULL, epsilon float8 DEFAULT 0.01,
  candidates id_set DEFAULT NULL, seeds id_set DEFAULT NULL, exclude id_set DEFAULT NULL,
  node_values text DEFAULT NULL, node_costs text DEFAULT NULL, budget float8 DEFAULT NULL,
  tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error',
  within interval DEFAULT NULL, removed id_set DEFAULT NULL, draws bigint DEFAULT NULL, groups text DEFAULT NULL
) RETURNS SETOF influence_seed AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 50;
COMMENT ON FUNCTION influence_seeds(
  bigint, id_set, regclass, float8, id_set, id_set, id_set, text, text, float8, float8, bigint, text, interval, id_set,
  bigint, text
) IS 'the nodes that should get a message first';

CREATE TYPE influence_reached_node AS (node text, probability float8, sampling_error float8);
CREATE FUNCTION influence_reach(
  seeds id_set, features id_set DEFAULT NULL, model regclass DEFAULT NULL, runs bigint DEFAULT NULL,
  tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error',
  within interval DEFAULT NULL, removed id_set DEFAULT NULL
) RETURNS SETOF influence_reached_node AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION influence_reach(id_set, id_set, regclass, bigint, float8, bigint, text, interval, id_set)
  IS 'the probability that a message reaches each node';

CREATE TYPE influence_activation AS (run bigint, step bigint, node text, parent text, after interval);
CREATE FUNCTION influence_simulate(
  seeds id_set, features id_set DEFAULT NULL, model regclass DEFAULT NULL, runs bigint DEFAULT 1,
  random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error',
  within interval DEFAULT NULL, removed id_set DEFAULT NULL
) RETURNS SETOF influence_activation AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION influence_simulate(id_set, id_set, regclass, bigint, bigint, text, interval, id_set)
  IS 'simulated cascades: who was activated, when and by whom';

CREATE TYPE influence_plan_pick AS (kind text, rank bigint, id text, spread float8, sampling_error float8);
CREATE FUNCTION influence_plan(
  k_seeds bigint, k_features bigint, model regclass DEFAULT NULL, candidates id_set DEFAULT NULL,
  exclude id_set DEFAULT NULL, feature_candidates id_set DEFAULT NULL, feature_exclude id_set DEFAULT NULL,
  seeds id_set DEFAULT NULL, features id_set DEFAULT NULL, node_values text DEFAULT NULL, node_costs text DEFAULT NULL,
  budget float8 DEFAULT NULL, epsilon float8 DEFAULT 0.01, tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0,
  on_unknown text DEFAULT 'error', within interval DEFAULT NULL, removed id_set DEFAULT NULL
) RETURNS SETOF influence_plan_pick AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 20;
COMMENT ON FUNCTION influence_plan(
  bigint, bigint, regclass, id_set, id_set, id_set, id_set, id_set, id_set, text, text, float8, float8, float8, bigint,
  text, interval, id_set
) IS 'seeds and features chosen together';

