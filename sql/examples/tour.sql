-- The main questions, asked of the tables of demo.sql.

\echo 'Learning who influences whom. The AUC is measured on the latest likes, which the learner had not seen.'
SELECT nodes, edges, actions, adoptions, round(auc::numeric, 3) AS auc, round(auc_content_blind::numeric, 3) AS auc_content_blind
FROM calt_train('actions');

\echo 'The best topics for users 17, 42 and 256. Gardening, baking and jazz were planted as the ones that travel.'
SELECT rank, feature, round(gain::numeric, 1) AS gain, round(spread::numeric, 1) AS spread, round(lift::numeric, 1) AS lift
FROM imfs_select(ARRAY[17, 42, 256], 3);

\echo 'The best users to send a post about jazz.'
SELECT rank, node, round(gain::numeric, 1) AS gain, round(spread::numeric, 1) AS spread
FROM influence_seeds(3, ARRAY['jazz']);

\echo 'Forecasts from a model that knows nothing after July, for each later post when it is 12 hours old.'
SELECT actions AS likes_until_july FROM calt_train('actions', as_of => '2026-08-01 00:00+00', model => 'july_model');
CREATE TEMP VIEW later_posts AS
SELECT * FROM actions WHERE item NOT IN (SELECT item FROM actions WHERE acted_at <= '2026-08-01 00:00+00');
CREATE TEMP TABLE forecasts AS
SELECT * FROM influence_forecast('later_posts', age => '12 hours', model => 'july_model')
JOIN (SELECT item::text, count(DISTINCT node) AS happened FROM later_posts GROUP BY item) outcomes USING (item);

\echo 'The posts with the best start: their likes by then, the forecast total with its 90% range, and what happened.'
SELECT item AS post, so_far, round(median) AS forecast, round(low) AS low, round(high) AS high, happened
FROM forecasts ORDER BY so_far DESC, item LIMIT 8;
SELECT count(*) AS later_posts, count(*) FILTER (WHERE happened BETWEEN round(low) AND round(high)) AS ended_in_range
FROM forecasts;
