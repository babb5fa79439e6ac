CREATE TYPE influence_estimate AS (spread float8, sampling_error float8, simpath_spread float8);
CREATE FUNCTION influence_spread(
  seeds id_set, features id_set DEFAULT NULL, model regclass DEFAULT NULL, eta float8 DEFAULT NULL,
  node_values text DEFAULT NULL, tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0,
  on_unknown text DEFAULT 'error', within interval DEFAULT NULL, removed id_set DEFAULT NULL
) RETURNS SETOF influence_estimate AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 1;
COMMENT ON FUNCTION influence_spread(id_set, id_set, regclass, float8, text, float8, bigint, text, interval, id_set)
  IS 'how many nodes a message reaches from these seeds';

CREATE TYPE influence_outcome AS (mean float8, median float8, low float8, high float8, seen_by float8);
CREATE FUNCTION influence_outcomes(
  seeds id_set, features id_set DEFAULT NULL, within interval DEFAULT NULL, model regclass DEFAULT NULL,
  removed id_set DEFAULT NULL, node_values text DEFAULT NULL, confidence float8 DEFAULT 0.9,
  tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_outcome AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 1;
COMMENT ON FUNCTION influence_outcomes(id_set, id_set, interval, regclass, id_set, text, float8, float8, bigint, text)
  IS 'the range of what one launch from these seeds may bring';

CREATE TYPE influence_draft AS (item text, features text, spread float8, sampling_error float8, gap_to_best float8);
CREATE FUNCTION influence_compare(
  seeds id_set, item_features text, model regclass DEFAULT NULL,
  node_values text DEFAULT NULL, tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0,
  on_unknown text DEFAULT 'error', within interval DEFAULT NULL, removed id_set DEFAULT NULL
) RETURNS SETOF influence_draft AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION influence_compare(id_set, text, regclass, text, float8, bigint, text, interval, id_set)
  IS 'the spread of each draft message from these seeds, best first';

CREATE TYPE imfs_gain AS (feature text, gain float8, sampling_error float8);
CREATE FUNCTION imfs_gains(
  seeds id_set, features id_set DEFAULT NULL, eta float8 DEFAULT NULL, model regclass DEFAULT NULL,
  candidates id_set DEFAULT NULL, exclude id_set DEFAULT NULL,
  node_values text DEFAULT NULL, tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0,
  on_unknown text DEFAULT 'error', within interval DEFAULT NULL, removed id_set DEFAULT NULL
) RETURNS SETOF imfs_gain AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION imfs_gains(id_set, id_set, float8, regclass, id_set, id_set, text, float8, bigint, text,
  interval, id_set)
  IS 'what each feature would add to the spread of a message';

CREATE TYPE imfs_pick AS (
  rank bigint, feature text, gain float8, spread float8, sampling_error float8, simpath_spread float8, lift float8,
  audience bigint
);
CREATE FUNCTION imfs_select(
  seeds id_set, k bigint, eta float8 DEFAULT NULL, model regclass DEFAULT NULL, method text DEFAULT 'auto',
  candidates id_set DEFAULT NULL, features id_set DEFAULT NULL, exclude id_set DEFAULT NULL,
  node_values text DEFAULT NULL, tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0,
  on_unknown text DEFAULT 'error', within interval DEFAULT NULL, removed id_set DEFAULT NULL, goal text DEFAULT NULL
) RETURNS SETOF imfs_pick AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION imfs_select(
  id_set, bigint, float8, regclass, text, id_set, id_set, id_set, text, float8, bigint, text, interval, id_set, text
) IS 'the k features that carry a message furthest from these seeds';

