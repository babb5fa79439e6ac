-- A retrain is compared with the model that it would replace.
\ir support/begin.psql
\ir ../../sql/examples/demo.sql

CREATE TABLE nightly_edges AS TABLE edges;
CREATE TABLE nightly_actions AS TABLE actions;
-- Loads both tables from a query each, and trains on them.
CREATE FUNCTION nightly(actions text DEFAULT 'TABLE actions', edges text DEFAULT 'TABLE edges', replace boolean DEFAULT false)
RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  TRUNCATE nightly_edges, nightly_actions;
  EXECUTE format('INSERT INTO nightly_actions %s; INSERT INTO nightly_edges %s', actions, edges);
  RETURN (SELECT adoptions FROM calt_train('nightly_actions', 'nightly_edges', holdout => 0, replace => replace));
END $$;

SELECT is(nightly(), 20829::bigint, 'the first night');
SELECT fails(format('SELECT nightly(%s)', arguments), '23514', figures) FROM (VALUES
  ($$edges => 'SELECT target, source FROM edges'$$, 'has 1817 adoptions, where public.calt_model has 20829'),
  ($$edges => 'TABLE edges ORDER BY md5(edges::text) LIMIT 1578'$$, 'has 1578 edges, where public.calt_model has 15779'),
  ($$'TABLE actions ORDER BY acted_at LIMIT 2529'$$, 'has 2529 actions, where public.calt_model has 25294'),
  ($$'SELECT node, item, date_trunc(''month'', acted_at) FROM actions'$$, 'adoptions, where public.calt_model has 20829'),
  ($$'SELECT * FROM actions WHERE item <= 750', 'SELECT target, source FROM edges'$$, 'adoptions, where public.calt_model has 20829')
) cases (arguments, figures);
SELECT is((SELECT adoptions FROM calt_info()), 20829::bigint, 'the stored model stays');
SELECT is(nightly(edges => 'SELECT target, source FROM edges', replace => true), 1817::bigint, 'replace overrides');

SELECT lives_ok(format('SELECT nightly(%s)', arguments), description) FROM (VALUES
  ('', 'the repaired load'),
  ($$edges => 'TABLE edges ORDER BY md5(edges::text) LIMIT 12000'$$, 'a quarter of the edges pruned'),
  ($$'TABLE actions UNION ALL SELECT i, 1, now() FROM generate_series(3000, 90000) i'$$, 'a crowd of new users without edges')
) cases (arguments, description);
SELECT nightly('SELECT * FROM actions WHERE item <= 42', replace => true) \gset
SELECT lives_ok(format($$SELECT nightly('SELECT * FROM actions WHERE item BETWEEN %s AND %s')$$, first, first + 41),
  'a window of one week, from post ' || first) FROM generate_series(43, 1459, 42) first;
SELECT lives_ok('SELECT nightly()', 'a log that grows manyfold');

SELECT edges FROM calt_define('nightly_edges', model => 'defined') \gset
DELETE FROM nightly_edges WHERE ctid NOT IN (SELECT ctid FROM nightly_edges LIMIT 5);
SELECT fails($$SELECT calt_define('nightly_edges', model => 'defined')$$, '23514', 'has 5 edges, where public.defined has 15779');
SELECT is((SELECT edges FROM calt_define('nightly_edges', model => 'defined', replace => true)), 5::bigint, 'replace overrides there too');
DELETE FROM nightly_edges WHERE ctid NOT IN (SELECT ctid FROM nightly_edges LIMIT 1);
SELECT is((SELECT edges FROM calt_define('nightly_edges', model => 'defined')), 1::bigint, 'a handful of edges is too few to judge');

\ir support/end.psql
