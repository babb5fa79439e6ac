CREATE TYPE influence_wave_seed AS (rank bigint, node text, gain float8, total_gain float8, sampling_error float8);

CREATE FUNCTION influence_next_seeds(
  seeded id_set, active id_set, k bigint DEFAULT 1, feedback text DEFAULT 'full', features id_set DEFAULT NULL,
  model regclass DEFAULT NULL, epsilon float8 DEFAULT 0.01, candidates id_set DEFAULT NULL, exclude id_set DEFAULT NULL,
  node_values text DEFAULT NULL, node_costs text DEFAULT NULL, budget float8 DEFAULT NULL,
  tolerance float8 DEFAULT NULL, random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error',
  within interval DEFAULT NULL, removed id_set DEFAULT NULL
) RETURNS SETOF influence_wave_seed AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION influence_next_seeds(
  id_set, id_set, bigint, text, id_set, regclass, float8, id_set, id_set, text, text, float8, float8, bigint, text,
  interval, id_set
) IS 'the next wave of seeds, given who was seeded and who is active';

CREATE TYPE influence_adaptivity_gap AS (
  adaptive_spread float8, adaptive_error float8, nonadaptive_spread float8, nonadaptive_error float8,
  ratio float8, ratio_error float8, worlds bigint
);
CREATE FUNCTION influence_adaptivity(
  k bigint, feedback text DEFAULT 'full', worlds bigint DEFAULT NULL, features id_set DEFAULT NULL,
  model regclass DEFAULT NULL, batch bigint DEFAULT 1, epsilon float8 DEFAULT 0.01, candidates id_set DEFAULT NULL,
  exclude id_set DEFAULT NULL, node_values text DEFAULT NULL, random_seed bigint DEFAULT 0,
  on_unknown text DEFAULT 'error', within interval DEFAULT NULL, removed id_set DEFAULT NULL
) RETURNS SETOF influence_adaptivity_gap AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 1;
COMMENT ON FUNCTION influence_adaptivity(
  bigint, text, bigint, id_set, regclass, bigint, float8, id_set, id_set, text, bigint, text, interval, id_set
) IS 'how much further seeds reach when they wait for feedback';

CREATE FUNCTION influence_explore(
  trials text, k bigint, model regclass DEFAULT NULL, method text DEFAULT 'thompson', prior text DEFAULT 'none',
  features id_set DEFAULT NULL, epsilon float8 DEFAULT 0.01, candidates id_set DEFAULT NULL,
  exclude id_set DEFAULT NULL, node_values text DEFAULT NULL, node_costs text DEFAULT NULL, budget float8 DEFAULT NULL,
  tolerance float8 DEFAULT NULL, random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error',
  within interval DEFAULT NULL, removed id_set DEFAULT NULL
) RETURNS SETOF influence_wave_seed AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION influence_explore(
  text, bigint, regclass, text, text, id_set, float8, id_set, id_set, text, text, float8, float8, bigint, text,
  interval, id_set
) IS 'the seeds of the next round, while the weights are being learned from trials';

CREATE TYPE influence_edge_estimate AS (
  source text, target text, trials bigint, successes bigint, estimate float8, lower_bound float8, upper_bound float8
);
CREATE FUNCTION influence_edge_estimates(
  trials text, model regclass DEFAULT NULL, method text DEFAULT 'thompson', prior text DEFAULT 'none',
  features id_set DEFAULT NULL, on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_edge_estimate AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION influence_edge_estimates(text, regclass, text, text, id_set, text)
  IS 'what the trials say about the weight of each edge';

CREATE TYPE influence_trial AS (round bigint, source text, target text, succeeded boolean);
CREATE FUNCTION influence_play(
  seeds id_set, round bigint DEFAULT 1, features id_set DEFAULT NULL, model regclass DEFAULT NULL,
  random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error',
  within interval DEFAULT NULL, removed id_set DEFAULT NULL
) RETURNS SETOF influence_trial AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION influence_play(id_set, bigint, id_set, regclass, bigint, text, interval, id_set)
  IS 'the trials of one round, simulated in a known model';

CREATE TYPE influence_logged_trial AS (round bigint, source text, target text, succeeded boolean, item text);
CREATE FUNCTION influence_trials(actions text, model regclass DEFAULT NULL, max_delay interval DEFAULT NULL)
RETURNS SETOF influence_logged_trial AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION influence_trials(text, regclass, interval)
  IS 'the trials that an action log implies, with one round for each item';

CREATE TYPE influence_arm AS (rank bigint, arm text, plays bigint, mean_reward float8, upper_bound float8);
CREATE FUNCTION influence_ucb1(plays text, arms id_set, on_unknown text DEFAULT 'error')
RETURNS SETOF influence_arm AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION influence_ucb1(text, id_set, text) IS 'the arms of a bandit, with the one to play next first';

