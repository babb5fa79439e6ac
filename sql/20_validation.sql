CREATE TYPE calt_prediction AS (node text, item text, probability float8, adopted boolean);
CREATE FUNCTION calt_predict(
  actions text, item_features text DEFAULT 'item_features', model regclass DEFAULT NULL,
  as_of timestamptz DEFAULT NULL, settle_time interval DEFAULT NULL
) RETURNS SETOF calt_prediction AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 100000;
COMMENT ON FUNCTION calt_predict(text, text, regclass, timestamptz, interval)
  IS 'the probability and the outcome of every exposure in a log';

CREATE TYPE calt_evaluation AS (
  auc float8, log_loss float8, exposures bigint, adoptions bigint, predicted_adoptions float8,
  items bigint, trained_items bigint, skipped_rows bigint
);
CREATE FUNCTION calt_evaluate(
  actions text, item_features text DEFAULT 'item_features', model regclass DEFAULT NULL,
  as_of timestamptz DEFAULT NULL, settle_time interval DEFAULT NULL
) RETURNS SETOF calt_evaluation AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 1;
COMMENT ON FUNCTION calt_evaluate(text, text, regclass, timestamptz, interval)
  IS 'how well a model predicts the exposures in a log';

CREATE TYPE calt_roc_point AS (threshold float8, false_positive_rate float8, true_positive_rate float8);
CREATE FUNCTION calt_roc(
  actions text, item_features text DEFAULT 'item_features', model regclass DEFAULT NULL, points bigint DEFAULT 100,
  as_of timestamptz DEFAULT NULL, settle_time interval DEFAULT NULL
) RETURNS SETOF calt_roc_point AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 100;
COMMENT ON FUNCTION calt_roc(text, text, regclass, bigint, timestamptz, interval)
  IS 'the ROC curve of a model on the exposures in a log';

CREATE TYPE calt_cascade AS (
  item text, seeds bigint, predicted float8, actual bigint, sampling_error float8, trained boolean,
  error float8, baseline float8
);
CREATE FUNCTION calt_backtest(
  actions text, item_features text DEFAULT 'item_features', model regclass DEFAULT NULL,
  tolerance float8 DEFAULT 0.1, random_seed bigint DEFAULT 0
) RETURNS SETOF calt_cascade AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_backtest(text, text, regclass, float8, bigint)
  IS 'the predicted and the actual size of the cascade of each item in a log';

CREATE TYPE calt_check AS (check_name text, figure float8, reference float8, verdict text, explanation text);
CREATE FUNCTION calt_diagnose(
  actions text, item_features text DEFAULT 'item_features', model regclass DEFAULT NULL, random_seed bigint DEFAULT 0
) RETURNS SETOF calt_check AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 5;
COMMENT ON FUNCTION calt_diagnose(text, text, regclass, bigint)
  IS 'checks of whether a log supports a model of influence and of content';
