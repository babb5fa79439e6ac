\ir support/begin.psql

-- Hub 1 surely reaches 10 to 15, hub 2 reaches 20 to 23, and hub 3 reaches 30 to 38 only with jazz. Node 99 is isolated.
CREATE TABLE stars AS
SELECT fan / 10 AS source, fan AS target, (fan < 30)::int AS weight, 1 AS boost
FROM generate_series(10, 38) fan WHERE fan <= 15 OR fan BETWEEN 20 AND 23 OR fan >= 30;
CREATE TABLE interests AS SELECT generate_series(30, 38) AS node, 'jazz' AS feature UNION VALUES (99, 'folk');
SELECT edges FROM calt_define('stars', 'interests') \gset
SELECT edges FROM calt_define('stars', 'interests', 'ic', diffusion => 'ic') \gset
CREATE FUNCTION picks(arguments text) RETURNS text AS $$
DECLARE
  nodes text;
BEGIN
  EXECUTE format($q$SELECT coalesce(string_agg(node, ' ' ORDER BY rank), '') FROM influence_seeds(%s)$q$, arguments) INTO nodes;
  RETURN nodes;
END
$$ LANGUAGE plpgsql;

SELECT is(picks(arguments), nodes, arguments) FROM (VALUES
  ('2', '1 2'),
  ($$2, ARRAY['jazz']$$, '3 1'),
  ($$2, 'jazz', 'ic'$$, '3 1'),
  ('0', ''),
  ('1, exclude => 1', '2'),
  ('5, candidates => ARRAY[99, 2]', '2 99'),
  ($$5, candidates => '{}'$$, ''),
  ('1, seeds => 1', '2'),
  ('2, seeds => 1, candidates => ARRAY[11, 10, 1]', '10 11'),
  ($$1, node_values => 'SELECT 21 node, 50 AS value UNION SELECT 22, 9 UNION SELECT 10, 1'$$, '2'),
  ($$NULL, node_costs => 'SELECT 1 node, 3 AS cost UNION SELECT 2, 1 UNION SELECT 99, 2', budget => 3$$, '1'),
  ($$NULL, 'jazz', node_costs => 'SELECT 1 node, 0.1 AS cost UNION SELECT 2, 0.2 UNION SELECT 3, 0.3', budget => 0.3$$, '1 2'),
  ($$1, 'jazz', node_costs => 'SELECT 1 node, 0 AS cost UNION SELECT 2, 0 UNION SELECT 3, 1', budget => 1$$, '3'),
  ($$9, node_costs => 'SELECT 1 node, 5 AS cost', budget => 1$$, '')
) cases (arguments, nodes);

CREATE TABLE everyone AS SELECT * FROM influence_seeds(1000);
SELECT results_eq('SELECT count(DISTINCT node), max(rank), min(gain) >= 0, min(guarantee) FROM everyone',
  'VALUES (23::bigint, 23::bigint, true, 1::float8)', 'k above the node count takes every node');
SELECT near(spread, 23, 1e-9, 'and reaches them all') FROM everyone WHERE rank = 23;
SELECT near(sum(gain), max(spread), 1e-9, 'gains add up to the spread') FROM everyone;
SELECT near(spread, 13, 0.2, 'the spread includes given seeds, known or not')
FROM influence_seeds(1, seeds => '1, nobody', on_unknown => 'ignore');
SELECT ok(guarantee >= 1 - exp(-1) - 0.01 AND sampling_error <= 0.01 * (spread - 2), 'guarantee and error are as asked')
FROM influence_seeds(2) WHERE rank = 2;

CREATE VIEW unusable (source) AS VALUES ('SELECT 1 node, 1 AS value, 1 AS cost LIMIT 0'),
  ('SELECT 1 node, NULL::int AS value, NULL::int AS cost'), ('SELECT NULL::int node, 1 AS value, 1 AS cost');
CREATE VIEW choosers (call, has_costs) AS VALUES ('influence_seeds(1', true), ('influence_plan(1, 1', true),
  ('influence_next_seeds(1, 1', true), ('influence_explore(NULL, 1', true), ('influence_adaptivity(1', false);
SELECT fails(format('SELECT %s, node_values => %L)', call, source), '22000', 'node_values has no row')
FROM unusable, (SELECT call FROM choosers UNION VALUES ('influence_spread(1'), ('imfs_select(1, 1'), ('imfs_gains(1'),
  ($$influence_compare(1, 'SELECT 1 item, ''jazz'' feature'$$)) calls;
SELECT fails(format('SELECT %s, node_costs => %L, budget => 1)', call, source), '22000', 'node_costs has no row')
FROM unusable, choosers WHERE has_costs;
SELECT fails(format($$SELECT %s, node_values => 'SELECT 1 node, 0 AS value')$$, call), '22000', 'worth 0') FROM choosers;
SELECT is((SELECT spread FROM influence_spread(1, node_values => 'SELECT 1 node, 0 AS value')), 0::float8, 'a value of 0 can be measured');

SELECT fails('SELECT influence_seeds(-1)', '22023', 'k cannot');
SELECT fails('SELECT influence_seeds(NULL)', '22004', 'k cannot');
SELECT fails('SELECT influence_seeds(1, epsilon => 0)', '22023', 'epsilon');
SELECT fails($$SELECT influence_seeds(1, tolerance => 'NaN')$$, '22023', 'tolerance');
SELECT fails('SELECT influence_seeds(1, budget => 5)', '22023', 'go together');
SELECT fails($$SELECT influence_seeds(1, node_costs => 'SELECT 1 node, -1 AS cost', budget => 5)$$, '22000', 'node "1" has cost -1');
SELECT fails('SELECT influence_seeds(1, candidates => 7)', '22023', 'node "7" in candidates');

SELECT results_eq($$SELECT kind, rank, id, round(spread) FROM influence_plan(1, 1)$$,
  $$VALUES ('seed', 1::bigint, '3', 10::float8), ('feature', 1, 'jazz', 10)$$, 'a plan beats seeds first, features second');
SELECT results_eq($$SELECT id FROM influence_plan(1, 0, 'ic')$$, $$VALUES ('1')$$, 'a plan without features');
SELECT results_eq($$SELECT id FROM influence_plan(0, 1, seeds => 3)$$, $$VALUES ('jazz')$$, 'a plan without new seeds');
SELECT results_eq($$SELECT id FROM influence_plan(1, 1, feature_exclude => 'jazz', exclude => 1) WHERE kind = 'seed'$$,
  $$VALUES ('2')$$, 'a plan honours exclusions');
SELECT results_eq('SELECT kind, spread FROM influence_plan(0, 1)', $$VALUES ('feature', 0::float8)$$, 'a plan without any seed');

CREATE TABLE path (source text, target text, weight float8);
INSERT INTO path VALUES ('a', 'b', 1), ('b', 'c', 0.5), ('c', 'd', 1), ('d', 'a', 1), ('a', 'e', 0);
SELECT edges FROM calt_define('path', model => 'cycle') \gset
SELECT results_eq($$SELECT node, round(probability::numeric, 1), sampling_error <= 0.01 FROM influence_reach('a', model => 'cycle')$$,
  $$VALUES ('a', 1.0, true), ('b', 1, true), ('c', 0.5, true), ('d', 0.5, true)$$, 'reach leaves out nodes never reached');
SELECT set_eq($$SELECT step, node, parent FROM influence_simulate('a', model => 'cycle', runs => 50)$$,
  $$VALUES (0::bigint, 'a', NULL), (1, 'b', 'a'), (2, 'c', 'b'), (3, 'd', 'c')$$, 'who, when and by whom');
SELECT set_eq($$SELECT node, count(*) / 64::float8 FROM influence_simulate('a', model => 'cycle', runs => 64, random_seed => 3) GROUP BY 1$$,
  $$SELECT node, probability FROM influence_reach('a', model => 'cycle', runs => 64, random_seed => 3)$$, 'both see the same worlds');
SELECT results_eq($$SELECT * FROM influence_simulate('x', on_unknown => 'ignore')$$, $$VALUES (1::bigint, 0::bigint, 'x', NULL, NULL::interval)$$,
  'an unknown seed reaches itself');
SELECT is_empty($$SELECT * FROM influence_reach('{}')$$, 'no seeds reach nobody');
SELECT fails('SELECT influence_reach(NULL)', '22004', 'seeds');
SELECT fails('SELECT influence_simulate(1, runs => -1)', '22023', 'runs');

-- A call that wrote its rows before it was refused would run into this limit instead.
SET LOCAL temp_file_limit = '1MB';
SELECT fails(format('SELECT influence_simulate(%s)', arguments), '54000', '100 million rows') FROM unnest(ARRAY[
  '99, runs => 1000000000', '99, runs => 100000001', $$'x', runs => 100000001, on_unknown => 'ignore'$$,
  $$'a', model => 'cycle', runs => 99000000$$, '1, runs => 14285715']) arguments;
SELECT throws_ok('SELECT influence_simulate(1, runs => 14285714)', '53400', NULL, 'seven rows a run just fit the limit');

\ir support/end.psql
