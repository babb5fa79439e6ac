-- A model is an ordinary table: naming it, replacing it, damaging it.
\ir support/begin.psql

CREATE TABLE edges AS SELECT 1 AS source, 2 AS target;
SELECT fails('SELECT calt_info()', '42P01', '"calt_model" does not exist');
SELECT fails('SELECT calt_info(12345678)', '42P01', 'does not exist');

CREATE SCHEMA "First";
SELECT is((calt_define('edges', model => name)).model, stored, name) FROM (VALUES
  ('M', 'public.m'), ('"First"."a""; b.c"', '"First"."a""; b.c"'), ('select', 'public."select"'),
  (repeat('n', 70), 'public.' || repeat('n', 63))) cases (name, stored);
SELECT fails(format($$SELECT calt_define('edges', model => %L)$$, name), '22023', 'not the name')
FROM unnest(ARRAY['', 'a b', 'a.b.c', 'm; DROP TABLE edges']) name;
SELECT edges FROM calt_define('edges', model => 'pg_temp.scratch') \gset
SELECT is((SELECT edges FROM calt_info('scratch')), 1::bigint, 'a model can be temporary');
SET search_path = "First", public;
SELECT is((SELECT model FROM calt_define('edges', model => 'm')), '"First".m', 'a writer looks in the creation schema only');
RESET search_path;

CREATE VIEW size AS SELECT edges FROM calt_info('m');
GRANT SELECT ON m TO PUBLIC;
INSERT INTO edges VALUES (2, 3);
SELECT edges FROM calt_define('edges', model => 'm') \gset
SELECT is((TABLE size), 2::bigint, 'a view survives a retrain and sees it');
SELECT ok(has_table_privilege('public', 'm', 'SELECT'), 'and so does a grant');
SELECT throws_ok('DROP TABLE m', '2BP01', NULL, 'a view depends on its model');
SELECT fails($$SELECT calt_define('TABLE edges LIMIT 1', model => 'm')$$, '42710', 'other sources');
SELECT is((SELECT edges FROM calt_define('TABLE edges LIMIT 1', model => 'm', replace => true)), 1::bigint, 'replace overrides');
CREATE TABLE copied AS TABLE m ORDER BY 1 DESC;
SELECT results_eq($$SELECT * FROM calt_edges(model => 'copied')$$, $$SELECT * FROM calt_edges(model => 'm')$$, 'a copy is a model');

-- Each change is made to a fresh model that this backend has cached.
CREATE FUNCTION changed(change text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  DROP TABLE IF EXISTS t, other CASCADE;
  PERFORM calt_define('edges', model => 't');
  PERFORM calt_info('t');
  EXECUTE change;
END $$;
CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
SELECT fails(format('SELECT changed(%L); SELECT %s', change, call), '42809', problem, call || ' after ' || change) FROM (VALUES
  ('ALTER TABLE t ADD note text', 'other columns'),
  ('ALTER TABLE t ALTER influence_chunk TYPE bigint', 'other columns'),
  ('ALTER TABLE t DROP influence_bytes', 'other columns'),
  ('CREATE TABLE other () INHERITS (t)', 'child'),
  ('CREATE TABLE other (LIKE t); ALTER TABLE t INHERIT other', 'parent'),
  ('ALTER TABLE t RENAME TO other; CREATE VIEW t AS TABLE other', 'not a plain table'),
  ('DROP TABLE t; CREATE SEQUENCE t', 'not a plain table')
) cases (change, problem), unnest(ARRAY[$$calt_info('t')$$, $$calt_define('edges', model => 't', replace => true)$$]) call;
SELECT fails($$SELECT calt_define('edges', model => 'edges', replace => true)$$, '42809', 'not a model table');

-- Reading runs nobody's code, and writing refuses to.
CREATE TABLE harmless (change text, runs text);
INSERT INTO harmless VALUES
  ('CREATE TRIGGER x BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION nothing()', 'the trigger x'),
  ('CREATE TRIGGER x AFTER DELETE ON t EXECUTE FUNCTION nothing()', 'the trigger x'),
  ('CREATE TABLE other (chunk int REFERENCES t)', 'a constraint'),
  ('CREATE RULE x AS ON INSERT TO t DO INSTEAD NOTHING', 'a rule'),
  ('CREATE TRIGGER x AFTER TRUNCATE OR UPDATE ON t EXECUTE FUNCTION nothing()', NULL),
  ('CREATE TRIGGER x AFTER INSERT ON t EXECUTE FUNCTION nothing(); ALTER TABLE t DISABLE TRIGGER x', NULL),
  ('ALTER TABLE t ADD note text; UPDATE t SET note = ''x'' WHERE influence_chunk = 1; ALTER TABLE t DROP note', NULL),
  ('ALTER TABLE t RENAME influence_chunk TO old; ALTER TABLE t ADD influence_chunk int;
    UPDATE t SET influence_chunk = old; ALTER TABLE t DROP old', NULL);
CREATE FUNCTION edges_after(change text, rebuild boolean) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  PERFORM changed(change);
  IF rebuild THEN PERFORM calt_define('edges', model => 't', directed => false); END IF;
  RETURN (SELECT count(*) FROM calt_edges(model => 't'::text::regclass));
END $$;
SELECT is(edges_after(change, false), 2::bigint, 'read after ' || replace(change, E'\n', '')) FROM harmless;
SELECT is(edges_after(change, true), 4::bigint, 'rebuilt after ' || replace(change, E'\n', '')) FROM harmless WHERE runs IS NULL;
SELECT fails(format('SELECT edges_after(%L, true)', change), '42809', 'would run ' || runs) FROM harmless WHERE runs IS NOT NULL;

CREATE TABLE published AS TABLE m;
CREATE TABLE unpublished AS TABLE m;
SET client_min_messages = error;  -- about wal_level
CREATE PUBLICATION models FOR TABLE m, published;
SET client_min_messages = warning;
SELECT is((calt_define('edges', model => name, replace => true)).edges, 2::bigint, name || ' is rebuilt beside a publication')
FROM unnest('{m,published,unpublished}'::text[]) name;
SELECT is(array_agg(relname::text), '{published}', 'only a published copy gets a replica identity')
FROM pg_class WHERE relreplident = 'f' AND relnamespace = 'public'::regnamespace;

SELECT fails(format($$SELECT changed(%L); SELECT calt_info('t')$$, change), state, problem, change) FROM (VALUES
  ('TRUNCATE t', '42P01', 'holds no model'),
  ('DELETE FROM t WHERE influence_chunk = 2', '22P03', 'missing'),
  ('INSERT INTO t VALUES (99, '''')', '22P03', 'does not list'),
  ('UPDATE t SET influence_chunk = 99 WHERE influence_chunk = 2', '22P03', 'missing'),
  ('UPDATE t SET influence_bytes = set_byte(influence_bytes, 0, 9) WHERE influence_chunk = 3', '22P03', 'checksum'),
  ('UPDATE t SET influence_bytes = set_byte(influence_bytes, 12, 99) WHERE influence_chunk = 0', '0A000', 'format 99'),
  ('ALTER TABLE t ALTER influence_bytes DROP NOT NULL; UPDATE t SET influence_bytes = NULL', '22P03', 'missing')
) cases (change, state, problem);
SELECT lives_ok($$SELECT changed('UPDATE t SET influence_bytes = ''x''');
  SELECT calt_define('edges', model => 't', replace => true); SELECT calt_info('t')$$, 'a damaged model can be replaced');

SELECT edges FROM calt_define('edges') \gset
DROP EXTENSION pg_influence CASCADE;
CREATE EXTENSION pg_influence SCHEMA "First";
ALTER EXTENSION pg_influence SET SCHEMA public;
SELECT is((SELECT count(*) FROM calt_edges()), 2::bigint, 'a model outlives the extension');

\ir support/end.psql
