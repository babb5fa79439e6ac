\ir support/begin.psql

CREATE TABLE edges (source int, target int, weight float8, boost float8);
INSERT INTO edges VALUES (1, 2, 0.5, 0.25), (2, 3, 0.5, 0.5), (1, 4, 0, 0.125), (5, 4, 0, 0);
CREATE TABLE likes (node int, feature text);
INSERT INTO likes VALUES (2, 'jazz'), (3, 'jazz'), (3, 'rock, pop'), (4, 'folk'), (5, 'opera');
SELECT edges FROM calt_define('edges', 'likes') \gset
SELECT edges FROM calt_define('edges', 'likes', 'ic', diffusion => 'ic') \gset

SELECT results_eq('SELECT * FROM influence_spread(1)', 'VALUES (1.75::float8, 0::float8, NULL::float8)', 'a tiny LT model is exact');
SELECT is((SELECT spread FROM influence_spread(1, 'jazz')), 2.5::float8, 'features raise the weights');
SELECT results_eq('SELECT spread, simpath_spread FROM influence_spread(1, eta => 0.6)', 'VALUES (1.75::float8, 1.5::float8)',
  'eta prunes simpath_spread and leaves spread alone');
SELECT results_eq($$SELECT abs(spread - 2.5) <= 2 * sampling_error, sampling_error <= 0.01 * (spread - 1) FROM influence_spread(1, 'jazz', 'ic')$$,
  'VALUES (true, true)', 'IC is sampled, to the tolerance');
SELECT is((SELECT spread FROM influence_spread('{}')), 0::float8, 'no seeds reach nobody');
SELECT is((SELECT spread FROM influence_spread('1, 1, 77', 'unknown', on_unknown => 'ignore')), 2.75::float8, 'an unknown seed reaches itself');
SELECT is((SELECT spread FROM influence_spread('1, 77', on_unknown => 'ignore',
  node_values => 'SELECT * FROM (VALUES (3, 100), (77, 7)) v (node, value)')), 32::float8, 'node_values turns spread into revenue');

SELECT results_eq('SELECT rank, feature, gain, spread, simpath_spread, lift, audience FROM imfs_select(1, 2)',
  $$VALUES (1::bigint, 'jazz', 0.75::float8, 2.5::float8, NULL::float8, 2::float8, 2::bigint),
           (2, 'folk', 0.125, 2.625, NULL, 1.625 / 0.75::float8, 1)$$, 'every column of a ranking');
SELECT is(ARRAY(SELECT feature FROM imfs_select(1, 99, eta, model, method)), ARRAY['jazz', 'folk', 'opera', 'rock, pop'],
  format('%s on %s, eta %s: k is capped, and ties go to the smaller id', method, model, eta))
FROM (VALUES (0::float8, 'calt_model'::regclass, 'auto'), (NULL, 'calt_model', 'auto'), (NULL, 'calt_model', 'monte_carlo'),
             (NULL, 'ic', 'auto'), (NULL, 'ic', 'monte_carlo')) v (eta, model, method);
SELECT is((SELECT feature FROM imfs_select(1, 1, exclude => 'jazz')), 'rock, pop', 'exclude');
SELECT is((SELECT feature FROM imfs_select(1, 1, 0, candidates => 'folk, opera')), 'folk', 'candidates');
SELECT results_eq($$SELECT feature, spread FROM imfs_select(1, 1, features => 'jazz')$$, $$VALUES ('folk', 2.625::float8)$$, 'features are already in the message');
SELECT is((SELECT feature FROM imfs_select(1, 1, node_values => 'SELECT 4 node, 9 AS value')), 'folk', 'node_values changes the pick');
SELECT is((SELECT lift FROM imfs_select(5, 1)), NULL, 'no lift over nothing');
SELECT is_empty('SELECT * FROM imfs_select(1, 0)');
SELECT is_empty($$SELECT * FROM imfs_select(1, 3, candidates => '{}')$$);

SELECT results_eq(format('SELECT feature, gain FROM imfs_gains(1, eta => %s)', eta),
  $$VALUES ('folk', 0.125::float8), ('jazz', 0.75), ('opera', 0), ('rock, pop', 0.25)$$, 'gains with eta ' || eta)
FROM unnest(ARRAY['0', 'NULL']) eta;

CREATE TABLE drafts (item text, feature text);
INSERT INTO drafts VALUES ('plain', NULL), ('mixed', 'rock, pop'), ('mixed', 'folk'), ('best', 'jazz'), ('best', 'jazz');
SELECT results_eq($$SELECT item, features, spread, gap_to_best FROM influence_compare(1, 'drafts')$$,
  $$VALUES ('best', 'jazz', 2.5::float8, 0::float8), ('mixed', 'folk, "rock, pop"', 2.125, 0.375), ('plain', '', 1.75, 0.75)$$, 'drafts, best first');
SELECT is(s.spread, c.spread, 'the features of ' || item || ' read back as a set')
FROM influence_compare(1, 'drafts') c, influence_spread(1, c.features) s;

SELECT fails('SELECT influence_spread(NULL)', '22004', 'seeds');
SELECT fails('SELECT influence_spread(77)', '22023', 'node "77"');
SELECT fails($$SELECT influence_compare(1, 'SELECT 1 item, ''ska'' feature')$$, '22023', 'feature "ska"');
SELECT fails($$SELECT imfs_select(1, 1, 0.1, 'ic')$$, '22023', 'LT models only');
SELECT fails($$SELECT imfs_select(1, 1, 0.1, method => 'monte_carlo')$$, '22023', 'no eta');
SELECT fails($$SELECT imfs_select(1, 1, method => 'simpath')$$, '22023', 'needs eta');
SELECT fails('SELECT imfs_select(1, -1)', '22023', 'k cannot');
SELECT fails($$SELECT influence_spread(1, node_values => 'SELECT 2 node, -1 AS value')$$, '22000', 'node "2"');

-- The seed reaches 100 leaves at 0.5, and at 1e-4 a hub that surely reaches a million.
CREATE VIEW rare AS
SELECT 0 source, leaf target, 0.5 weight FROM generate_series(1, 100) leaf
UNION ALL SELECT 0, 101, 1e-4
UNION ALL SELECT 101, fan, 1 FROM generate_series(102, 1000101) fan;
SELECT edges FROM calt_define('rare', model => 'rare_lt') \gset
SELECT edges FROM calt_define('rare', model => 'rare_ic', diffusion => 'ic') \gset
SELECT near(spread, 151, 1.5, 'a rare hub counts in full in ' || model)
FROM unnest(ARRAY['rare_lt', 'rare_ic']::regclass[]) model, influence_spread(0, model => model);

\ir support/end.psql
