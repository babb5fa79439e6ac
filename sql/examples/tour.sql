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
