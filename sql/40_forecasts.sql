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
