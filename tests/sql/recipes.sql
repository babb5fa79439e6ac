-- Runs the SQL of docs/recipes.md, and checks what it leaves behind.
\ir support/begin.psql
\set recipes `awk '/^\140/ { inside = /sql$/; next } inside' docs/recipes.md`
\o /dev/null
\ir ../../sql/examples/demo.sql
:recipes
\o

SELECT near(sum(likes_caused), (SELECT count(*) FROM last_month), 1e-6, 'every like of the month is credited once') FROM leaderboard;
SELECT cmp_ok(max(user_id), '<=', 20, 'the leaders are among the planted hubs')
FROM (SELECT user_id FROM leaderboard WHERE user_id IS NOT NULL ORDER BY likes_caused DESC LIMIT 5) leaders;

SELECT near(sum(signups), (SELECT count(*) FROM signups), 1e-6, 'every sign-up is credited once') FROM referrers;
SELECT set_eq('SELECT referrer, with_code FROM referrers WHERE with_code > 0 AND signups >= with_code',
  'SELECT invited_by, count(*) FROM signups WHERE invited_by IS NOT NULL GROUP BY 1', 'a code counts in full');
SELECT cmp_ok(sum(signups - with_code), '>', 10::float8, 'and sign-ups without one earn credit too') FROM referrers WHERE referrer IS NOT NULL;

SELECT near(min(spread) / max(spread), 1, 0.15, 'the lists of seeds come out close on later posts') FROM seed_trials;
SELECT is(array_agg(cardinality(seeds)), '{20,20,20}', 'and are equally long') FROM seed_lists;

SELECT results_eq($$SELECT count(*) FILTER (WHERE source LIKE '%likes'), avg(credit) FILTER (WHERE node LIKE '%likes' AND source IS NULL) < 0.2
  FROM influence_credit('event_actions', model => 'event_model')$$, 'VALUES (0::bigint, true)', 'likes are caused, and cause nothing');
SELECT is(count(*) FILTER (WHERE node::int <= 20), 5::bigint, 'the seeds are hubs that share') FROM event_seeds;

SELECT cmp_ok(auc, '>', auc_content_blind + 0.02, 'topics help to predict') FROM calt_info();
SELECT results_eq(
  $$SELECT count(DISTINCT tag), count(DISTINCT feature), count(*) FROM (
      SELECT tag, feature FROM tags JOIN post_topics ON item = post_id::text GROUP BY tag, feature
      HAVING count(*) > 0.95 * (SELECT count(*) FROM tags same WHERE same.tag = tags.tag)) matches$$,
  'VALUES (12::bigint, 12::bigint, 12::bigint)', 'the topics are the planted tags');
SELECT results_eq('SELECT item, feature FROM draft_topics', $$VALUES ('draft', 'gardening')$$, 'a renamed topic labels a draft');

SELECT is_empty('SELECT FROM messages JOIN message_groups ON item = message_id::text GROUP BY body HAVING count(DISTINCT cluster) > 1',
  'copies of a text are one group');
SELECT cmp_ok(adoptions, '>', (SELECT count(*) FROM messages) / 3, 'grouped messages are reposts') FROM calt_info('repost_model');

SELECT cmp_ok(low.auc, '>', high.auc, 'a threshold that drops most features predicts worse')
FROM threshold_trials low, threshold_trials high WHERE low.threshold = 0.1 AND high.threshold = 0.6;

SELECT set_eq('TABLE citation_actions', $$VALUES ('a', 1, date '2001-03-01'), ('b', 1, '2002-06-01'), ('b', 2, '2002-06-01'),
  ('a', 3, '2003-01-01'), ('b', 3, '2003-01-01')$$, 'writing and first citing are actions');
SELECT is(adoptions, 1::bigint, 'citing a co-author is an adoption') FROM calt_info('citation_model');

SELECT near(count(*) / 102400.0, 0.2, 0.005, 'a fifth of the interests') FROM synthetic_interests;
SELECT cmp_ok(min(out_degree) FILTER (WHERE seed.node IS NOT NULL), '>=', max(out_degree) FILTER (WHERE seed.node IS NULL), 'the largest degrees')
FROM calt_nodes('synthetic') LEFT JOIN degree_seeds seed USING (node);
SELECT results_eq('SELECT count(DISTINCT node), count(DISTINCT feature) FROM audience_seeds', 'VALUES (20::bigint, 1::bigint)',
  'twenty seeds share an interest');

\ir support/end.psql
