\ir support/begin.psql

CREATE TABLE net (source text, target text, weight float8);
INSERT INTO net VALUES ('a', 'c', 0.5), ('b', 'c', 0.25), ('c', 'd', 1), ('e', 'f', 0.1);
SELECT edges FROM calt_define('net', model => 'lt') \gset
SELECT edges FROM calt_define('net', diffusion => 'ic') \gset

SELECT near(gain, 1.5, 0.03, 'under IC a failed edge says nothing about the others') FROM influence_next_seeds('a', 'a', candidates => 'b');
SELECT near(gain, 2, 0.03, 'under LT the other weights grow') FROM influence_next_seeds('a', 'a', candidates => 'b', model => 'lt');
SELECT near(gain, 1, 0.03, 'after full feedback an active node is spent') FROM influence_next_seeds('a', 'a, c', candidates => 'd');
SELECT near(gain, 0, 0.03, 'after myopic feedback it still spreads') FROM influence_next_seeds('a', 'a, c', 1, 'myopic', candidates => 'd');
SELECT set_eq($$SELECT node FROM influence_next_seeds('a, c', 'a, e', 9)$$, ARRAY['b', 'd', 'f'], 'neither active nor declining nodes are offered');
SELECT is((SELECT count(*) FROM influence_next_seeds(NULL, NULL, 2)), 2::bigint, 'the first wave');
SELECT is_empty($$SELECT * FROM influence_next_seeds('{}', 'a, b, c, d, e, f')$$, 'nobody is left');
SELECT near(gain, 1, 1e-6, 'an impossible observation is taken as it is') FROM influence_next_seeds('c', 'c', candidates => 'd', model => 'lt');
SELECT results_eq($$SELECT node FROM influence_next_seeds('a', 'a', NULL, node_costs => 'SELECT ''b'' node, 2 AS cost UNION SELECT ''c'', 3', budget => 2)$$,
  ARRAY['b'], 'a wave within a budget');
SELECT fails($$SELECT influence_next_seeds('a', 'a', feedback => 'some')$$, '22023', 'feedback');
SELECT fails($$SELECT influence_next_seeds('a', 'z')$$, '22023', 'node "z" in active');

SELECT ok(worlds = 100 AND ratio = adaptive_spread / nonadaptive_spread AND adaptive_error > 0, 'adaptivity') FROM influence_adaptivity(2, model => 'lt');
SELECT results_eq($$SELECT adaptive_spread, nonadaptive_spread, ratio FROM influence_adaptivity(9, 'myopic', 5, batch => 2)$$,
  'VALUES (6::float8, 6::float8, 1::float8)', 'enough seeds reach everyone either way');
SELECT fails('SELECT influence_adaptivity(1, worlds => 1)', '22023', 'worlds');

CREATE TABLE trials (round int, source text, target text, succeeded boolean);
SELECT is((SELECT count(*) FROM influence_explore('trials', 2)), 2::bigint, 'the first round needs no trials');
SELECT near(gain, 3, 1e-6, 'CUCB takes unseen edges at 1') FROM influence_explore('trials', 1, method => 'cucb');
SELECT near(estimate, 0.25, 1e-6, 'the model as the prior') FROM influence_edge_estimates('trials', prior => 'model') WHERE source = 'b';
INSERT INTO trials SELECT p.* FROM generate_series(1, 400) r, influence_play('a', r) p;
SELECT results_eq($$SELECT count(*) FILTER (WHERE source = 'c'), bool_and(succeeded OR source = 'a') FROM trials$$,
  $$SELECT count(*), true FROM trials WHERE source = 'a' AND succeeded$$, 'only active nodes try their edges');
SELECT ok(trials = 400 AND estimate = successes / 400::float8 AND abs(estimate - 0.5) < 0.1
  AND abs(upper_bound - estimate - sqrt(3 * ln(401) / 800)) < 1e-12, 'the radius of CUCB')
FROM influence_edge_estimates('trials', method => 'cucb') WHERE source = 'a';
SELECT ok(lower_bound < 0.5 AND upper_bound > 0.5 AND upper_bound - lower_bound < 0.11, 'the posterior narrows')
FROM influence_edge_estimates('trials') WHERE source = 'a';
SELECT results_eq($$SELECT node FROM influence_explore('trials', 1, method => 'cucb')$$, ARRAY['b'], 'CUCB tries the unseen edge');
SELECT results_eq($$SELECT * FROM influence_explore('trials', 2)$$, $$SELECT * FROM influence_explore('TABLE trials ORDER BY 4, 1 DESC', 2)$$,
  'the order of the trials changes nothing');
SELECT results_eq(format($$SELECT lower_bound, upper_bound FROM influence_edge_estimates(
  'SELECT %s AS round, ''a'' source, ''c'' target, %s succeeded', method => 'cucb') WHERE source = 'a'$$, round, succeeded::text),
  'VALUES (0::float8, 1::float8)', format('one trial in round %s rules nothing out', round))
FROM unnest(ARRAY[0, 0.001, 1]) round, unnest(ARRAY[false, true]) succeeded;
SELECT results_eq($$SELECT * FROM influence_edge_estimates('SELECT round - 1 AS round, source, target, succeeded FROM trials', method => 'cucb')$$,
  $$SELECT * FROM influence_edge_estimates('trials', method => 'cucb')$$, 'rounds may count from 0');
SELECT is((SELECT upper_bound FROM influence_ucb1('SELECT 1 arm, 0 reward', 1)), 1::float8, 'one play rules no arm out');
CREATE VIEW stray AS SELECT 1 AS round, 'a' AS source, 'c' AS target, true AS succeeded UNION ALL SELECT 7, 'c', 'a', true;
SELECT fails($$SELECT influence_explore('stray', 1)$$, '22023', 'row 2 of trials \(round 7, "c" -> "a"\)');
SELECT is((SELECT sum(trials) FROM influence_edge_estimates('stray', on_unknown => 'ignore')), 1::numeric, 'unless it is ignored');
SELECT fails($$SELECT influence_explore('SELECT -round AS round, source, target, succeeded FROM stray', 1)$$, '22000', 'row 1 of trials');
SELECT fails($$SELECT influence_explore('trials', 1, method => 'cucb', prior => 'model')$$, '22023', 'no prior');
SELECT fails($$SELECT influence_play('a', model => 'lt')$$, '22023', 'IC models only');

CREATE TABLE log (node text, item text, acted_at int);
INSERT INTO log VALUES ('a', 'y', 1), ('b', 'y', 2), ('c', 'y', 9), ('z', 'y', 3), ('c', 'x', 20), ('a', 'x', 20), ('d', 'x', 21);
SELECT set_eq($$SELECT * FROM influence_trials('log')$$,
  $$VALUES (1::bigint, 'a', 'c', false, 'y'), (1, 'b', 'c', true, 'y'), (1, 'c', 'd', false, 'y'), (2, 'c', 'd', true, 'x')$$,
  'the latest earlier neighbour gets the credit');
SELECT results_eq($$SELECT item FROM influence_trials('log', max_delay => '5 seconds') WHERE succeeded$$, ARRAY['x'], 'within max_delay');

CREATE TABLE plays AS SELECT 'dull' AS arm, 0.1 AS reward FROM generate_series(1, 99) UNION ALL SELECT 'good', 0.5 FROM generate_series(1, 100);
SELECT results_eq($$SELECT rank, arm, plays FROM influence_ucb1('plays', 'dull, good, new')$$,
  $$VALUES (1::bigint, 'new', 0::bigint), (2, 'good', 100), (3, 'dull', 99)$$, 'an arm never played comes first');
SELECT near(upper_bound, 0.5 + sqrt(3 * ln(200) / 200), 1e-12, 'the radius of UCB1') FROM influence_ucb1('plays', 'dull, good') WHERE rank = 1;
SELECT fails($$SELECT influence_ucb1('plays', 'dull')$$, '22023', 'row 100 of plays \(arm "good"');
SELECT fails(format($$SELECT influence_ucb1('SELECT 1 arm, %s::float8 reward', 1)$$, reward), '22000', 'row 1 of plays .* outside')
FROM unnest(ARRAY['1.5', '-0.1', $$''NaN''$$]) reward;

\ir support/end.psql
