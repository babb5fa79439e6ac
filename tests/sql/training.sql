\ir support/begin.psql
\ir support/small_log.psql

SELECT results_eq($$SELECT method, diffusion, nodes, features, actions, items, skipped_rows, shards FROM calt_train('actions')$$,
  $$SELECT 'pooled', 'lt', 43::bigint, 6::bigint, count(*), 150::bigint, 0::bigint, NULL::bigint FROM actions$$,
  'one argument is enough, and actors outside the graph are nodes');
SELECT fingerprint('calt_model') AS clean \gset
SELECT ok(auc BETWEEN 0 AND 1 AND auc_content_blind BETWEEN 0 AND 1 AND held_out_items > 0 AND predicted_adoptions > 0,
  'the summary has a check on the latest actions') FROM calt_info();
SELECT is((SELECT auc FROM calt_train('actions', model => 'unchecked', holdout => 0)), NULL, 'holdout => 0 turns it off');
SELECT set_eq($$SELECT * FROM calt_edges(model => 'unchecked')$$, 'SELECT * FROM calt_edges()', 'the stored model is fitted on everything');

-- CACA and the interests against plain SQL.
SELECT edges FROM calt_train('actions', model => 'caca', method => 'caca') \gset
CREATE TABLE interests AS SELECT node::int, feature FROM calt_node_features('caca');
\ir support/caca.psql
SELECT near(max(abs(e.base - coalesce(s.base, 0)) + abs(e.boost - coalesce(s.boost, 0))), 0, 1e-12, 'CACA equals its SQL')
FROM calt_edges(model => 'caca') e LEFT JOIN caca_in_sql s ON (s.source, s.target) = (e.source::int, e.target::int);
CREATE VIEW shares AS
SELECT node, feature, avg(coalesce(share, 0)) AS mean_share, count(share) AS hits, count(*) AS items
FROM (SELECT DISTINCT node, item FROM actions) a CROSS JOIN (SELECT DISTINCT feature FROM item_features) f
LEFT JOIN item_features USING (item, feature) GROUP BY node, feature;
SELECT set_eq('TABLE interests', $$SELECT node, feature FROM (SELECT *, hits * sum(items) OVER w > items * sum(hits) OVER w AS likes
  FROM shares WINDOW w AS (PARTITION BY feature)) s WHERE likes$$, 'an interest is more common for the node than for all');
SELECT edges FROM calt_train('actions', model => 'paper', interest_threshold => 0.25) \gset
SELECT set_eq($$SELECT node::int, feature FROM calt_node_features('paper')$$, 'SELECT node, feature FROM shares WHERE mean_share > 0.25', 'the rule of the paper');
SELECT is(learned($$'actions', node_features => 'interests', method => 'caca', holdout => 0$$),
          learned($$'actions', method => 'caca', holdout => 0$$), 'node_features gives the interests');

-- Goyal's credit, by hand. Node 1 repeats item 1, which brings it within max_delay of node 3.
CREATE TABLE star AS SELECT * FROM (VALUES (1, 3), (2, 3)) v (source, target);
CREATE TABLE few AS SELECT * FROM (VALUES (1, 1, 0), (2, 1, 0), (1, 1, 8), (3, 1, 10), (1, 2, 0), (3, 2, 0)) v (node, item, acted_at);
SELECT edges FROM calt_train('few', 'star', NULL, model => 'blind', method => 'caca') \gset
SELECT results_eq($$SELECT base, boost FROM calt_edges(model => 'blind')$$, 'VALUES (0.25::float8, 0::float8), (0.5, 0)', 'parents share the credit, and a tie earns none');
SELECT is((SELECT max_delay FROM calt_train('few', 'star', NULL, model => 'blind', method => 'caca', max_delay => '10 s')), '10 s', 'the summary has max_delay');
SELECT results_eq($$SELECT base FROM calt_edges(model => 'blind')$$, 'VALUES (0.5::float8), (0)', 'the delay runs from the latest earlier action');

-- Tables as users have them.
SELECT is(learned($$'SELECT node::text AS "Node_ID", item::numeric(9, 2) AS item_id, acted_at FROM actions ORDER BY random()'$$), :'clean', 'other types, names and order');
SELECT is(learned($$'TABLE actions UNION ALL TABLE actions UNION ALL SELECT 1, NULL, now() UNION ALL SELECT 1, 1, NULL'$$), :'clean', 'duplicates and NULLs');
SELECT is(skipped_rows, actions + 2, 'are counted') FROM calt_info('learned');
SELECT is(learned($$'actions', 'SELECT target AS follower, source::char(5) AS followee FROM edges'$$), :'clean', 'a follower table');
SELECT is(learned($$'actions', directed => false$$), learned($$'actions', 'TABLE edges UNION SELECT target, source FROM edges'$$), 'friendships stored once');
SELECT learned($$'actions', max_delay => '3 days'$$) AS delayed \gset
SELECT isnt(:'delayed'::text, :'clean', 'max_delay matters');
SET TimeZone = 'Europe/Berlin';
SET DateStyle = 'German';
SET IntervalStyle = 'sql_standard';
SELECT is(learned(format('%L, max_delay => ''3 days''', 'SELECT node, item, ' || spelling || ' AS acted_at FROM actions')), :'delayed', spelling || ' across a change of the clocks')
FROM unnest(ARRAY['acted_at', $$acted_at AT TIME ZONE 'UTC'$$, 'acted_at::date', 'extract(epoch FROM acted_at)']) spelling;
RESET ALL;
SET client_min_messages = warning;
CREATE TABLE by_time (LIKE actions) PARTITION BY RANGE (acted_at);
CREATE TABLE early PARTITION OF by_time FOR VALUES FROM (MINVALUE) TO ('2026-04-01');
CREATE TABLE late PARTITION OF by_time DEFAULT;
INSERT INTO by_time TABLE actions;
SELECT is(learned($$'by_time'$$), :'clean', 'a partitioned table');

-- A log far larger than the memory limit is refused.
CREATE VIEW long_log AS TABLE actions UNION ALL SELECT 50 + i % 500, 1000 + i % 1009, to_timestamp(i) FROM generate_series(1, 300000) i;
SET pg_influence.memory_limit = '4MB';
SELECT fails($$SELECT calt_train('long_log', replace => true)$$, '53200', 'memory_limit');
RESET pg_influence.memory_limit;

SELECT fails($$SELECT calt_train('actions', min_auc => 0.99, method => 'caca')$$, '23514', 'below min_auc');
SELECT is(fingerprint('calt_model'), :'clean', 'and the old model stays');
SELECT lives_ok($$SELECT calt_train('actions', min_auc => 0.1)$$, 'a model above min_auc is stored');
SELECT fails($$SELECT calt_train('few', 'star', NULL, model => 'bad', min_auc => 0.1)$$, '23514', 'cannot be checked');
SELECT fails(format($$SELECT calt_train(%s, model => 'bad')$$, arguments), state, pattern) FROM (VALUES
  ($$'actions', 'SELECT -source - 1 AS source, target FROM edges'$$, '22000', 'no source of an edge ever acted'),
  ($$'few', 'SELECT source AS target, target AS source FROM star', NULL, method => 'caca'$$, '22000', 'no target acted later'),
  ($$'SELECT node, item, 0 AS acted_at FROM actions'$$, '22000', 'no target acted later'),
  ($$'actions', max_delay => '1 hour', method => 'caca'$$, '22000', 'no adoption'),
  ($$'SELECT * FROM actions LIMIT 0'$$, '22000', 'actions has no usable row'),
  ($$'actions', 'SELECT * FROM edges LIMIT 0'$$, '22000', 'edges has no usable row'),
  ($$'actions', item_features => 'SELECT -item AS item, feature FROM item_features'$$, '22000', 'no item of actions'),
  ($$'SELECT 1 node, 2 item, ''NaN''::float8 acted_at'$$, '22000', 'not finite'),
  ($$'actions', item_features => 'SELECT 1 item, 2 feature, 3 AS share', interest_threshold => 0.1$$, '22000', 'share of 3'),
  ($$'SELECT node, item FROM actions'$$, '42703', 'acted_at'),
  ($$'actions', method => 'other'$$, '22023', 'method'),
  ($$'actions', holdout => 1$$, '22023', 'holdout'),
  ($$'actions', max_delay => '-1 day'$$, '22023', 'max_delay'),
  ($$'actions', holdout => 0, min_auc => 0.5$$, '22023', 'min_auc'),
  ($$'actions', node_features => 'interests', interest_threshold => 0.1$$, '22023', 'interest_threshold'),
  ($$NULL$$, '22004', 'actions')) v (arguments, state, pattern);
ALTER TABLE item_features RENAME TO tags;
SELECT fails($$SELECT calt_train('actions')$$, '42P01', 'item_features');

\ir support/end.psql
