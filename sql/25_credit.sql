CREATE TYPE influence_cause AS (item text, node text, source text, credit float8);
CREATE FUNCTION influence_credit(
  actions text, item_features text DEFAULT 'item_features', model regclass DEFAULT NULL
) RETURNS SETOF influence_cause AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 100000;
COMMENT ON FUNCTION influence_credit(text, text, regclass)
  IS 'how the credit for each action in a log is shared between in-neighbours and the background';
