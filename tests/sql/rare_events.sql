-- Graphs on which a sampler that trusts what it has seen is wrong and sure of itself. tests/hostile has many more.
\ir support/begin.psql

-- Two half-widths are four standard errors.
CREATE FUNCTION covers(estimate float8, error float8, truth float8, description text) RETURNS text
RETURN near(estimate, truth, 2 * error, description);

-- 100 leaves, and a weak bridge into a community that can catch fire.
CREATE TABLE bridged AS
SELECT 0 source, generate_series(1, 100) target, 0.5::float8 weight, 0.01::float8 boost
UNION ALL SELECT 0, 1000, 0.0005, 0
UNION ALL SELECT DISTINCT 1000 + n, 1000 + abs(hashint4(8 * n + j)) % 20000, 0.25, 0
FROM generate_series(0, 19999) n, generate_series(1, 6) j;
SELECT edges FROM calt_define('bridged', model => 'fire', diffusion => 'ic') \gset
SELECT near(spread, 54.9, 2 * sampling_error + 0.1, 'a weak bridge counts, with random seed ' || s)
FROM generate_series(0, 4) s, influence_spread(0, model => 'fire', random_seed => s);

UPDATE bridged SET boost = weight, weight = 0 WHERE (source, target) = (0, 1000);
SELECT edges FROM calt_define('bridged', $$SELECT 1000 node, 'bridge' feature UNION ALL SELECT generate_series(1, 100), 'leaves'$$,
  'opened', diffusion => 'ic') \gset
SELECT unnest(ARRAY[is(feature, 'bridge', 'the feature that opens it is picked'), near(gain, 3.9, 2 * sampling_error + 0.1, 'and has its gain')])
FROM imfs_select(0, 1, model => 'opened');

-- Node 1 is seldom reached, and has the whole audience of one feature. The others' are near the seed.
CREATE TABLE hub AS
SELECT 0 source, 1 target, 0.05::float8 weight, 0::float8 boost
UNION ALL SELECT 0, generate_series(2, 2001), 0.05, 0.01
UNION ALL SELECT 2 + i % 2000, 10000 + i, 0.05, 0.01 FROM generate_series(0, 19999) i
UNION ALL SELECT 1, generate_series(100001, 200000), 0.01, 0.05;
CREATE TABLE hub_models AS SELECT format('hub_%s_%s', diffusion, decoys) AS name, diffusion, decoys
FROM unnest(ARRAY['lt', 'ic']) diffusion, unnest(ARRAY[200, 1000]) decoys;
SELECT count(*) FROM hub_models, calt_define('hub', format($$
  SELECT target node, CASE source WHEN 1 THEN 'zhub' ELSE 't' || (hashint4(target) & 1048575) %% %s END feature
  FROM hub WHERE target > 1$$, decoys), name, diffusion => hub_models.diffusion) \gset
SELECT is(feature, 'zhub', 'the audience behind a hub is picked in ' || name) FROM hub_models, imfs_select(0, 1, model => name::regclass);
SELECT near(gain, 250, 2 * sampling_error + 1e-3, 'and has its gain in ' || name)
FROM hub_models, imfs_gains(0, model => name::regclass) WHERE feature = 'zhub';

SELECT edges FROM calt_define($$
  SELECT 0 source, generate_series(1, 100) target, 0.5 weight
  UNION ALL SELECT 0, 101, 1e-5 UNION ALL SELECT 101, generate_series(102, 300101), 1$$, model => 'rare', diffusion => 'ic') \gset
SELECT covers(spread, sampling_error, 54, 'influence_seeds counts a rare hub, with random seed ' || s)
FROM generate_series(0, 4) s, influence_seeds(1, model => 'rare', candidates => 0, random_seed => s);

SELECT edges FROM calt_define('SELECT 0 source, 1 target, 0.005 weight UNION ALL SELECT 1, generate_series(2, 1001), 1',
  model => 'fans', diffusion => 'ic') \gset
SELECT covers(adaptive_spread, adaptive_error, 6.005, 'influence_adaptivity counts what no world met, with random seed ' || s)
FROM generate_series(0, 4) s, influence_adaptivity(1, model => 'fans', candidates => 0, random_seed => s);

-- A lattice of 35 by 35 near its critical point.
CREATE FUNCTION uniform(key text) RETURNS float8 RETURN (hashtext(key) & 1048575) / 1048576.0;
CREATE TABLE grid AS
SELECT source, target, 0.1 + 0.5 * uniform(source || 'w' || target) weight, 0.6 * uniform(source || 'b' || target) ^ 3 boost
FROM generate_series(0, 1224) source, unnest(ARRAY[source - 35, source - 1, source + 1, source + 35]) target
WHERE target BETWEEN 0 AND 1224 AND abs(source % 35 - target % 35) <= 1;
SELECT edges FROM calt_define('grid',
  $$SELECT node, floor(20 * uniform(node || 'f' || j))::int feature FROM generate_series(0, 1224) node, generate_series(1, 2) j$$,
  diffusion => 'ic') \gset
CREATE FUNCTION gain_by(method text) RETURNS float8 RETURN (
  SELECT picked.spread - plain.spread FROM influence_spread('0,5,17', tolerance => 0.003) plain,
    influence_spread('0,5,17', ARRAY(SELECT feature FROM imfs_select('0,5,17', 4, method => gain_by.method)), tolerance => 0.003) picked);
SELECT cmp_ok(gain_by('auto'), '>=', 0.98 * gain_by('monte_carlo'), 'on a grid the default keeps up with Monte Carlo greedy');

SELECT near(sampling_error / unit, (SELECT sampling_error FROM influence_seeds(1)), sampling_error / unit / 2,
  'the error is the same in units of ' || unit)
FROM unnest(ARRAY[1e-6, 1e9]::float8[]) unit, influence_seeds(1, node_values => format('SELECT node, %s AS value FROM calt_nodes()', unit));
SELECT fails($$SELECT influence_seeds(2, node_values => 'SELECT source AS node, NULL::int AS value FROM grid')$$, '22000', 'node_values');

\ir support/end.psql
