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
SELECT results_eq($$SELECT item, round(error::numeric, 2), baseline FROM calt_backtest('actions', tolerance => 0.001)$$,
  $$VALUES ('a', 0.13, 3::float8), ('b', 0.75, 2.5), ('c', 0.38, 1.2)$$, 'each item has its error, and a baseline from the others');
SELECT is((SELECT baseline FROM calt_backtest($$SELECT * FROM actions WHERE item = 'a'$$)), NULL, 'one item has no baseline');
SELECT results_eq($$SELECT node, adopted FROM calt_predict('SELECT 3 node, ''a'' item, 10 acted_at, 1 referred_by')$$,
  $$VALUES ('3', true), ('4', false)$$, 'a referrer has acted');

SELECT edges FROM calt_train($$SELECT * FROM actions WHERE item <> 'c'$$, model => 'trained', max_delay => '11 s') \gset
SELECT is((SELECT trained_items FROM calt_evaluate('actions', model => 'trained')), 2::bigint, 'items that the model has seen are counted');
SELECT is((SELECT array_agg(trained) FROM calt_backtest('actions', model => 'trained')), '{t,t,f}', 'and marked');
SELECT is((SELECT adoptions FROM calt_evaluate('SELECT node, item, 2 * extract(epoch FROM acted_at) acted_at FROM actions', model => 'trained')),
  0::bigint, 'the max_delay of the model applies');
SELECT is((SELECT count(*) FROM calt_diagnose(source, model => model)), 4::bigint, 'every check has a row, even on ' || source)
FROM unnest(ARRAY['actions', 'SELECT * FROM actions LIMIT 0']) source, unnest('{calt_model,ic,trained}'::regclass[]) model;
SELECT is((SELECT verdict FROM calt_diagnose('actions') WHERE check_name = 'influence'), 'fail', 'one adoption shows no influence');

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
SELECT near(figure, extract(epoch FROM median_delay), 0.01, 'the delay is the learner''s, in seconds')
FROM calt_diagnose('actions'), calt_info() WHERE check_name = 'median_delay';
SELECT ok(auc > auc_baseline AND auc > auc_content_blind, 'the model predicts the latest actions better than a rule, and than without content')
FROM calt_info();

SELECT edges FROM calt_train('actions', NULL, model => 'inferred', holdout => 0) \gset
SELECT near(figure, influenced_share, 1e-9, 'edges that were inferred are inferred again, and flatter the log no more than in training')
FROM calt_diagnose('actions', model => 'inferred'), calt_info('inferred') WHERE check_name = 'influence';

-- A number from 0 to 1 that depends on its arguments alone.
CREATE FUNCTION draw(VARIADIC keys bigint[]) RETURNS float8 LANGUAGE sql
  AS $$SELECT ('x' || left(md5(keys::text), 7))::bit(28)::int / 2 ^ 28$$;
DROP VIEW edges;
CREATE TABLE edges AS SELECT floor(500 * draw(0, target, nth) ^ 3)::int AS source, target
FROM generate_series(0, 499) target, generate_series(1, 8) nth;

CREATE TABLE noise AS SELECT floor(500 * draw(1, n))::int AS node, floor(1000 * draw(2, n))::int AS item, 1e7 * draw(3, n) AS acted_at
FROM generate_series(1, 80000) n;
-- Three standard errors. An exposure may have several landmarks, so they count by their exposures.
SELECT near(auc, 0.5, 3 * sqrt(1.0 / 12 / held_out_adoptions), 'nothing predicts pure noise, under ' || method)
FROM unnest('{pooled,caca}'::text[]) how, calt_train('noise', item_features => NULL, method => how, model => 'noise_' || how);
SELECT isnt(verdict, 'pass', 'pure noise shows no influence') FROM calt_diagnose('noise', model => 'noise_caca') WHERE check_name = 'influence';
SELECT fails($$SELECT calt_train('noise', item_features => NULL, model => 'refused', min_auc => 0.6)$$, '23514', 'below min_auc');

-- Nobody influences anybody, but the more followers a node has, the sooner it finds an item.
CREATE TABLE early_hubs AS SELECT node, item, 6000 * item - 40000 * (0.05 + node / 250.0) * ln(1 - draw(5, node, item)) AS acted_at
FROM generate_series(0, 499) node, generate_series(1, 600) item WHERE draw(4, node, item) < 0.05;
SELECT near(predicted_adoptions / held_out_adoptions, 1, 0.2, 'the check expects the adoptions that the background makes')
FROM calt_train('early_hubs', item_features => NULL, model => 'hubs');
SELECT isnt(verdict, 'pass', 'hubs that are early show no influence') FROM calt_diagnose('early_hubs', model => 'hubs') WHERE check_name = 'influence';
SELECT near(predicted_adoptions / adoptions, 1, 0.15, 'an exposure''s probability has the background') FROM calt_evaluate('early_hubs', model => 'hubs');
SELECT near(sum(predicted - seeds) / sum(actual - seeds), 1, 0.15, 'and so has a backtest') FROM calt_backtest('early_hubs', model => 'hubs');

\ir support/end.psql
