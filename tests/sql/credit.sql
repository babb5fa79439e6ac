\ir support/begin.psql

CREATE TABLE edges AS SELECT * FROM (VALUES (1, 3, 0.1, 0.5), (2, 3, 0.3, 0), (3, 4, 0.5, 0), (4, 3, 0.1, 0)) v (source, target, weight, boost);
CREATE TABLE item_features AS SELECT 'b' AS item, 'jazz' AS feature;
CREATE TABLE actions AS SELECT node, item, to_timestamp(t) AS acted_at FROM (VALUES
  ('1', 'a', 0), ('2', 'a', 10), ('3', 'a', 20), ('3', 'a', 25), ('o''hara', 'a', 30), ('4', 'a', 20),
  ('1', 'b', 0), ('2', 'b', 0), ('3', 'b', 5), ('4', 'b', 9)) v (node, item, t);
SELECT edges FROM calt_define('edges', $$SELECT 3 node, 'jazz' feature$$) \gset
SELECT edges FROM calt_define('edges', model => 'clocked', delay => '10 s') \gset

SELECT results_eq($$SELECT item, node, source, round(credit::numeric, 3) FROM influence_credit('actions')$$, $$VALUES
  ('a', '1', NULL, 1.0), ('a', '2', NULL, 1), ('a', '3', '2', 0.75), ('a', '3', '1', 0.25), ('a', '4', NULL, 1), ('a', 'o''hara', NULL, 1),
  ('b', '1', NULL, 1), ('b', '2', NULL, 1), ('b', '3', '1', 0.667), ('b', '3', '2', 0.333), ('b', '4', '3', 1)$$,
  'without a background, earlier neighbours share by their weights for the item');
SELECT near(credit, 0.1 / (0.1 + 0.3 * exp(1)), 1e-6, 'and by their delays')
FROM influence_credit('actions', model => 'clocked') WHERE (item, node, source) = ('a', '3', '1');
SELECT results_eq($$SELECT node, source, credit FROM influence_credit(
    'SELECT * FROM (VALUES (2, 1, NULL), (3, 2, 1), (77, 3, 3), (4, 4, 88)) v (node, acted_at, referred_by), (SELECT 0 item) i', NULL) ORDER BY 1$$,
  $$VALUES ('1', NULL, 1::float8), ('2', NULL, 1), ('3', '1', 1), ('4', '88', 1), ('77', '3', 1), ('88', NULL, 1)$$,
  'a referrer gets all the credit, whether or not the model knows the two');
SELECT results_eq($$SELECT node FROM influence_credit('SELECT node, 1 item, 1 acted_at FROM unnest(ARRAY[99, 1, 77]) node', NULL)$$,
  ARRAY['1', '77', '99'], 'the order of the rows does not decide that of tied actors whom the model lacks');
SELECT is_empty($$SELECT * FROM influence_credit('SELECT * FROM actions LIMIT 0')$$, 'an empty log has no credit');
SELECT fails($$SELECT influence_credit('SELECT 99 node, 1 item, 1 acted_at')$$, '22000', 'no node of actions');

DROP TABLE edges, item_features, actions;
\o /dev/null
\ir ../../sql/examples/demo.sql
\o
CREATE VIEW early AS SELECT * FROM actions WHERE item <= 500;
SELECT edges FROM calt_train('early', model => 'trained', holdout => 0, max_delay => '8 hours') \gset
CREATE TABLE credit AS SELECT item::int, node::int, source::int, credit FROM influence_credit('early', model => 'trained');
SELECT results_eq('SELECT item, node, round(sum(credit)::numeric, 9) FROM credit GROUP BY 1, 2 ORDER BY 1, 2',
  'SELECT DISTINCT item, node, 1.0 FROM early ORDER BY 1, 2', 'each action has a credit of 1 to share');
SELECT near(sum(credit) FILTER (WHERE source IS NOT NULL) / sum(credit), (SELECT influenced_share FROM calt_info('trained')), 0.02,
  'which adds up to the share that training found') FROM credit;
SELECT is_empty($$SELECT * FROM credit c JOIN early own USING (item, node) WHERE source IS NOT NULL AND NOT EXISTS (
    SELECT FROM edges e JOIN early theirs ON theirs.node = e.source
    WHERE (e.source, e.target, theirs.item) = (c.source, c.node, c.item)
      AND own.acted_at - theirs.acted_at BETWEEN '0' AND '8 hours')$$, 'a source is an in-neighbour within max_delay');

CREATE VIEW with_strangers AS SELECT node::text, item, acted_at FROM early
  UNION ALL SELECT 'stranger', item, min(acted_at) - interval '1 hour' FROM early GROUP BY item;
SELECT results_eq($$SELECT count(*), count(source), min(credit) FROM influence_credit('with_strangers', model => 'trained') WHERE node = 'stranger'$$,
  'VALUES (500::bigint, 0::bigint, 1::float8)', 'an actor that the model never saw is the background''s');

\ir support/end.psql
