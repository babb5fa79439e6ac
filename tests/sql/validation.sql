\ir support/begin.psql

CREATE TABLE edges AS SELECT * FROM (VALUES (1, 3, 0.25, 0.25), (2, 3, 0.25, 0), (3, 4, 0.5, 0)) v (source, target, weight, boost);
CREATE TABLE item_features AS SELECT * FROM (VALUES ('a', 'jazz'), ('b', 'unheard of')) v (item, feature);
CREATE TABLE actions AS SELECT node, item, to_timestamp(t) AS acted_at FROM (VALUES
  (1, 'a', 0), (3, 'a', 10), (2, 'a', 20), (99, 'a', 0), (1, 'b', 100), (2, 'b', 100), (1, 'c', 200), (1, 'c', 200)) v (node, item, t);
SELECT edges FROM calt_define('edges', $$SELECT 3 node, 'jazz' feature$$) \gset
SELECT edges FROM calt_define('edges', model => 'ic', diffusion => 'ic') \gset

SELECT results_eq($$SELECT * FROM calt_predict('actions')$$,
  $$VALUES ('3', 'a', 0.5::float8, true), ('3', 'b', 0.5, false), ('3', 'c', 0.25, false), ('4', 'a', 0.5, false)$$,
  'only earlier neighbours count');
SELECT is((SELECT probability FROM calt_predict('actions', 'not needed', 'ic') WHERE item = 'b'), 0.4375::float8, 'IC tries are independent');
SELECT results_eq($$SELECT auc, exposures, adoptions, predicted_adoptions, items, trained_items, skipped_rows FROM calt_evaluate('actions')$$,
  'VALUES (2 / 3::float8, 4::bigint, 1::bigint, 1.75::float8, 3::bigint, 0::bigint, 1::bigint)', 'ties count as half');
SELECT near(log_loss, -(3 * ln(0.5) + ln(0.75)) / 4, 1e-12, 'log loss') FROM calt_evaluate('actions');
SELECT results_eq($$SELECT * FROM calt_roc('actions')$$, 'VALUES (0.5::float8, 2 / 3::float8, 1::float8), (0, 1, 1)', 'the ROC curve');
SELECT results_eq($$SELECT auc, log_loss, exposures FROM calt_evaluate('SELECT * FROM actions LIMIT 0')$$,
  'VALUES (NULL::float8, NULL::float8, 0::bigint)', 'an empty log has no scores');

SELECT is((SELECT exposures FROM calt_evaluate('actions', as_of => to_timestamp(205))), 3::bigint, 'an exposure needs the usual delay to settle');
SELECT is((SELECT exposures FROM calt_evaluate('actions', as_of => to_timestamp(205), settle_time => '200 s')), 1::bigint, 'or the given one');
SELECT results_eq($$SELECT item, adopted FROM calt_predict('actions', as_of => to_timestamp(5), settle_time => '1 s')$$,
  $$VALUES ('a', false)$$, 'actions after as_of have not happened');

SELECT results_eq($$SELECT item, seeds, round(predicted::numeric, 2), actual FROM calt_backtest('actions', tolerance => 0.001)$$,
  $$VALUES ('a', 3::bigint, 4.13, 4::bigint), ('b', 2, 2.75, 2), ('c', 1, 1.38, 1)$$, 'a cascade starts at the actors without an exposure');

SELECT edges FROM calt_train($$SELECT * FROM actions WHERE item <> 'c'$$, model => 'trained', max_delay => '11 s') \gset
SELECT is((SELECT trained_items FROM calt_evaluate('actions', model => 'trained')), 2::bigint, 'items that the model has seen are counted');
SELECT is((SELECT array_agg(trained) FROM calt_backtest('actions', model => 'trained')), '{t,t,f}', 'and marked');
SELECT is((SELECT adoptions FROM calt_evaluate('SELECT node, item, 2 * extract(epoch FROM acted_at) acted_at FROM actions', model => 'trained')),
  0::bigint, 'the max_delay of the model applies');
SELECT is((SELECT count(*) FROM calt_diagnose(source, model => model)), 5::bigint, 'every check has a row, even on ' || source)
FROM unnest(ARRAY['actions', 'SELECT * FROM actions LIMIT 0']) source, unnest('{calt_model,ic,trained}'::regclass[]) model;
SELECT is((SELECT figure FROM calt_diagnose('actions') WHERE check_name = 'median_delay'), 10::float8, 'the delay is in seconds');

SELECT fails($$SELECT calt_evaluate('SELECT -node AS node, item, acted_at FROM actions')$$, '22000', 'no node of actions');
SELECT fails(format($$SELECT %s('actions', 'SELECT item, upper(feature) AS feature FROM item_features')$$, checker), '22000',
  'knows no feature of item_features, such as "JAZZ"')
FROM unnest('{calt_evaluate,calt_predict,calt_roc,calt_backtest,calt_diagnose}'::text[]) checker;
SELECT is((SELECT predicted_adoptions FROM calt_evaluate('actions', NULL)), 1.5::float8, 'content can be left out on purpose');
SELECT fails($$SELECT calt_evaluate('actions', settle_time => '1 day')$$, '22023', 'as_of');
SELECT fails($$SELECT calt_roc('actions', points => 1)$$, '22023', 'points');
SELECT fails($$SELECT calt_backtest('actions', tolerance => 0)$$, '22023', 'tolerance');

-- The demo's most common tags are football and politics, but others were planted to travel furthest.
DROP TABLE edges, actions, item_features;
\ir ../../sql/examples/demo.sql
SELECT edges FROM calt_train('actions', replace => true) \gset
SELECT set_eq($$SELECT feature FROM imfs_select('1, 2, 3, 4, 5', 3)$$, ARRAY['gardening', 'baking', 'jazz'], 'imfs_select finds the planted features');
SELECT is((SELECT array_agg(DISTINCT verdict) FROM calt_diagnose('actions')), '{pass}', 'the demo passes every check');
SELECT ok(count(*) BETWEEN 15 AND 20 AND max(false_positive_rate) = 1, 'points bounds the curve') FROM calt_roc('actions', points => 20);

\ir support/end.psql
