-- `within`, `removed`, `delay` and `after`, on every function that has them.
\ir support/begin.psql

-- A tree, so that LT and IC agree and every answer has a closed form. Node 1 has a chain of four and node 10 three fans.
CREATE TABLE edges (source int, target int, weight float8, boost float8);
INSERT INTO edges VALUES (1, 2, 0.9, 0), (2, 3, 1, 0), (3, 4, 1, 0), (4, 5, 0.2, 0.8), (1, 6, 0.1, 0.3),
  (10, 11, 0.8, 0), (10, 12, 0.8, 0), (10, 13, 0.8, 0);
CREATE TABLE likes AS SELECT * FROM (VALUES (5, 'far'), (6, 'near')) likes (node, feature);
CREATE TABLE drafts AS SELECT 1 item, 'near' feature;
CREATE TABLE trials OF influence_trial;
INSERT INTO trials SELECT 1, source, target, n <= 10000 * weight FROM edges, generate_series(1, 10000) n;
CREATE TABLE models AS SELECT unnest(ARRAY['lt', 'ic']) model;
SELECT count(*) FROM models, calt_define('edges', 'likes', models.model, diffusion => models.model, delay => '1 hour') \gset
SELECT edges FROM calt_define('edges', 'likes', 'timeless', diffusion => 'ic') \gset

-- The chance that this many delays of an hour on average take at most an hour.
CREATE FUNCTION in_time(hops int) RETURNS float8
RETURN 1 - exp(-1) * (SELECT sum(1 / factorial(n)) FROM generate_series(0, hops - 1) n);

-- Each gives what node 1 reaches with the feature 'near', and its error. %s is for the model and more arguments.
CREATE TABLE questions (function name, query text, needs_ic boolean DEFAULT false);
INSERT INTO questions VALUES
  ('influence_spread', $$SELECT spread, sampling_error FROM influence_spread(1, 'near', %s)$$),
  ('influence_outcomes', $$SELECT mean, 0.03 FROM influence_outcomes(1, 'near', %s)$$),
  ('influence_compare', $$SELECT spread, sampling_error FROM influence_compare(1, 'drafts', %s)$$),
  ('imfs_gains', $$SELECT gain + spread, g.sampling_error + s.sampling_error
    FROM imfs_gains(1, candidates => 'near', %1$s) g, influence_spread(1, %1$s) s$$),
  ('imfs_select', $$SELECT spread, sampling_error FROM imfs_select(1, 1, candidates => 'near', %s)$$),
  ('influence_seeds', $$SELECT spread, sampling_error FROM influence_seeds(1, 'near', candidates => 1, %s)$$),
  ('influence_plan', $$SELECT spread, sampling_error FROM influence_plan(1, 1, candidates => 1, feature_candidates => 'near', %s) LIMIT 1$$),
  ('influence_reach', $$SELECT sum(probability), sum(sampling_error) FROM influence_reach(1, 'near', %s)$$),
  ('influence_simulate', $$SELECT avg(size), 2 * stddev(size) / 100
    FROM (SELECT count(*) size FROM influence_simulate(1, 'near', runs => 10000, %s) GROUP BY run) runs$$),
  ('influence_next_seeds', $$SELECT total_gain, sampling_error
    FROM influence_next_seeds(10, '10,11', features => 'near', candidates => 1, tolerance => 0.01, %s)$$),
  ('influence_adaptivity', $$SELECT adaptive_spread, adaptive_error FROM influence_adaptivity(1, features => 'near', candidates => 1, %s)$$);
INSERT INTO questions VALUES
  ('influence_play', $$SELECT avg(size), 2 * stddev(size) / 50 FROM generate_series(1, 2500) n,
    LATERAL (SELECT 1 + count(*) size FROM influence_play(1, n, 'near', %s) WHERE succeeded) round$$, true),
  -- The trials are without the feature, which adds 0.3 to one edge out of the seed.
  ('influence_explore', $$SELECT total_gain + near.gain, e.sampling_error + near.sampling_error + 0.02
    FROM influence_explore('trials', 1, candidates => 1, tolerance => 0.01, %1$s) e, imfs_gains(1, candidates => 'near', %1$s) near$$, true);
-- Some take no seeds to spread from. forecast.sql and block.sql ask those.
SELECT set_eq('SELECT function FROM questions',
  format($$SELECT proname FROM pg_proc WHERE %L = ANY (proargnames) AND proname NOT IN ('influence_forecast', 'influence_next_adopters', 'influence_block')$$, argument),
  'every function with ' || argument || ' is asked')
FROM unnest(ARRAY['within', 'removed']) argument;

CREATE FUNCTION reaches(query text, truth float8, description text) RETURNS text AS $$
DECLARE
  spread float8;
  error float8;
BEGIN
  EXECUTE query INTO STRICT spread, error;
  RETURN near(spread, truth, least(2 * error + 1e-6, 0.15), description);
END
$$ LANGUAGE plpgsql;

SELECT reaches(format(query, format('model => %L, %s', model, arguments)), truth, concat_ws(', ', function, model, arguments))
FROM questions, models, (VALUES
  ($$within => '1 hour'$$, 1 + 1.3 * in_time(1) + 0.9 * (in_time(2) + in_time(3) + 0.2 * in_time(4))),
  ($$within => '1000 years'$$, 4.28),
  ($$within => '1 microsecond'$$, 1),
  ($$within => NULL, removed => '{}'$$, 4.28),
  ($$removed => 3$$, 2.3),
  ($$removed => '2, 6'$$, 1),
  ($$removed => '3, 3, 77', on_unknown => 'ignore'$$, 2.3),
  ($$within => '1 hour', removed => 4$$, 1 + 1.3 * in_time(1) + 0.9 * in_time(2))) cases (arguments, truth)
WHERE model = 'ic' OR NOT needs_ic;

SELECT fails(format(query, arguments), state, pattern, function || ' refuses ' || arguments)
FROM questions, (VALUES
  ($$model => 'timeless', within => '1 hour'$$, '22023', 'needs a model with delays'),
  ($$model => 'ic', within => '0'$$, '22023', 'within'),
  ($$model => 'ic', within => '-1 day'$$, '22023', 'within'),
  ($$model => 'ic', removed => 77$$, '22023', 'node "77"'),
  ($$model => 'ic', removed => '{NULL}'$$, '22004', 'NULL')) cases (arguments, state, pattern);
SELECT fails(format($$SELECT %s eta => 0.1, model => 'lt', within => '1 hour')$$, call), '22023', 'eta takes no within')
FROM unnest(ARRAY['influence_spread(1,', 'imfs_gains(1,', 'imfs_select(1, 1,']) call;
SELECT fails($$SELECT influence_adaptivity(2, 'myopic', model => 'ic', within => '1 hour')$$, '22023', 'takes no within');
SELECT fails(format($$SELECT calt_define('edges', model => 'bad', delay => %L)$$, delay), '22023', 'delay')
FROM unnest(ARRAY['0', '-1 second']) delay;

-- The picks follow the scenario.
CREATE TABLE choices (function name, query text);
INSERT INTO choices VALUES
  ('influence_seeds', 'SELECT node FROM influence_seeds(%s, %s)'),
  ('influence_plan', 'SELECT id FROM influence_plan(%s, 0, %s)'),
  ('influence_next_seeds', 'SELECT node FROM influence_next_seeds(NULL, NULL, %s, %s)'),
  ('influence_explore', $$SELECT node FROM influence_explore('trials', %s, %s)$$);
SELECT set_eq(format(query, k, format('model => %L, %s', model, arguments)), picks, concat_ws(', ', function, model, arguments))
FROM choices, models, (VALUES
  (1, 'within => NULL', ARRAY['1']),
  (1, $$within => '1 hour'$$, '{10}'),
  (1, 'removed => 3', '{10}'),
  (1, $$removed => '1, 10'$$, '{2}'),
  (9, $$candidates => '1, 2, 10', removed => 1$$, '{2,10}'),
  (9, 'candidates => 1, removed => 1', '{}')) cases (k, arguments, picks);
SELECT is((SELECT feature FROM imfs_select(1, 1, model => model::regclass, method => method, within => deadline, removed => gone)), best,
  concat_ws(', ', 'imfs_select', model, method, deadline, gone))
FROM models, unnest(ARRAY['auto', 'monte_carlo']) method,
  (VALUES (NULL::interval, '{}'::int[], 'far'), ('1 hour', '{}', 'near'), (NULL, '{3}', 'near')) cases (deadline, gone, best);
SELECT results_eq($$SELECT feature, round(simpath_spread::numeric, 6) FROM imfs_select(1, 1, 0, 'lt', removed => 3)$$,
  $$VALUES ('near', 2.3)$$, 'CA-SIMPATH leaves removed nodes out');

-- A removed seed does not act.
SELECT is(spread, 0::float8, 'a removed seed reaches nobody in ' || model)
FROM models, influence_spread('1, 77', model => model::regclass, removed => '1, 77', on_unknown => 'ignore');
SELECT results_eq(format(query, $$'1, 10', removed => 10$$), format(query, '1, removed => 10'), 'a removed seed is no seed: ' || query)
FROM unnest(ARRAY[
  $$SELECT * FROM influence_spread(%s, model => 'ic')$$, $$SELECT * FROM influence_reach(%s, model => 'ic')$$,
  $$SELECT * FROM influence_simulate(%s, model => 'lt')$$, $$SELECT * FROM influence_play(%s, model => 'ic')$$,
  $$SELECT * FROM imfs_gains(%s, model => 'ic')$$, $$SELECT * FROM imfs_select(k => 1, seeds => %s, model => 'ic')$$,
  $$SELECT * FROM influence_compare(%s, item_features => 'drafts', model => 'ic')$$,
  $$SELECT * FROM influence_seeds(1, seeds => %s, model => 'lt')$$, $$SELECT * FROM influence_plan(1, 1, seeds => %s, model => 'lt')$$]) query;

-- On a graph with cycles, where LT scales the weights into a node: the others keep the weights that they had.
CREATE TABLE tangle AS SELECT DISTINCT n source, abs(hashint4(5 * n + j)) % 60 target, 0.3 weight FROM generate_series(0, 59) n, generate_series(1, 4) j;
SELECT count(*) FROM models, calt_define('tangle', model => 'whole_' || models.model, diffusion => models.model, delay => '1 day') \gset
SELECT count(*) FROM models, calt_define(
  format('SELECT source, target, weight FROM calt_edges(model => %L) WHERE target::int %% 5 <> 4', 'whole_' || models.model),
  model => 'cut_' || models.model, diffusion => models.model, delay => '1 day') \gset
SELECT near(whole.spread, cut.spread, 2 * (whole.sampling_error + cut.sampling_error),
  concat_ws(', ', 'removed equals a model in which they never act', model, deadline))
FROM models, unnest(ARRAY[NULL, '2 days']::interval[]) deadline,
  influence_spread('0,1,2', model => ('whole_' || model)::regclass, within => deadline, removed => ARRAY(SELECT generate_series(4, 59, 5))) whole,
  influence_spread('0,1,2', model => ('cut_' || model)::regclass, within => deadline) cut;

-- after
CREATE TABLE acts AS SELECT model, act.* FROM models, influence_simulate('0,1', model => ('whole_' || model)::regclass, runs => 200) act;
SELECT is_empty($$SELECT * FROM acts WHERE after IS NULL OR (parent IS NULL) <> (after = '0')$$, 'seeds act at once, and others later');
SELECT is_empty($$SELECT * FROM acts child LEFT JOIN acts above ON (above.model, above.run, above.node) = (child.model, child.run, child.parent)
  WHERE child.parent IS NOT NULL AND (above.after <= child.after AND above.step + 1 = child.step) IS NOT TRUE$$, 'a node acts after its parent');
SELECT set_eq($$SELECT model, act.* FROM models, influence_simulate('0,1', model => ('whole_' || model)::regclass, runs => 200, within => '36 hours') act$$,
  $$SELECT * FROM acts WHERE after <= '36 hours'$$, 'within cuts the same runs short');
SELECT near(avg(extract(epoch FROM after))::float8 / 3600, 2, 4 * sqrt(2 / 10000.0), 'two delays take twice the mean in ' || model)
FROM models, influence_simulate(2, model => model::regclass, runs => 10000) WHERE node = '4' GROUP BY model;
SELECT results_eq($$SELECT DISTINCT after FROM influence_simulate(2, model => 'timeless')$$, 'VALUES (NULL::interval)', 'no delay, no after');

\ir support/end.psql
