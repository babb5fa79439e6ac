-- Sources of rows: how they are named, how their columns are found, and what they may not do.
\ir support/begin.psql

CREATE TABLE plain (source int, target int);
INSERT INTO plain VALUES (1, 2), (2, 3);
CREATE FUNCTION edges_of(source text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM public.calt_define(source, model => 'public.m', replace => true);
  RETURN (SELECT pg_catalog.string_agg(pg_catalog.concat(e.source, '>', e.target), ' ') FROM public.calt_edges(model => 'public.m') e);
END $$;
CREATE FUNCTION refused(source text, state text, pattern text) RETURNS text LANGUAGE sql
  AS $$ SELECT fails(format('SELECT edges_of(%L)', source), state, pattern, 'refused: ' || source) $$;

CREATE SCHEMA "Odd. Schema";
CREATE TABLE "Odd. Schema"."x""; DROP TABLE plain; --" AS TABLE plain;
CREATE TABLE "select (*)" AS TABLE plain;
CREATE TABLE selected AS TABLE plain;
CREATE TABLE "user" AS SELECT target AS "Target_ID", 'x' AS other, source AS "SOURCE" FROM plain;
CREATE MATERIALIZED VIEW kept AS TABLE plain;
SELECT is(edges_of(source), '1>2 2>3', replace(source, E'\n', ' ')) FROM unnest(ARRAY[
  'plain', ' PLAIN ', 'public . "plain"', current_database() || '.public.plain', 'selected', 'user', 'kept',
  '"Odd. Schema"."x""; DROP TABLE plain; --"', '"select (*)"', 'TABLE plain', '(TABLE plain)', 'select*from"plain"',
  'SELECT * FROM plain;', E'-- why\nSELECT * FROM plain -- and why not', 'SELECT * FROM plain; -- done',
  'WITH e AS (TABLE plain) SELECT * FROM e ORDER BY 1 DESC', 'SELECT *, 1 AS x, 2 AS x, 1 / 0 AS unused FROM plain',
  'SELECT target AS follower_id, source AS followee_id FROM plain', 'SELECT * FROM calt_edges(model => ''m'')'
]) source;

SELECT refused(source, state, pattern) FROM (VALUES
  ('missing', '42P01', 'missing'), ('', '22023', 'neither'), ('my table', '42601', 'syntax'),
  ('plain_pkey.a.b.c', '42601', 'too many'), ('TABLE plain; TABLE plain', '22023', 'exactly one'),
  ('TABLE plain) a, (SELECT 1', '42601', 'syntax'), ('DELETE FROM plain RETURNING *', '22023', 'exactly one'),
  ('WITH d AS (DELETE FROM plain RETURNING *) TABLE d', '0A000', 'data-modifying'),
  ('SELECT * INTO copy FROM plain', '42601', 'INTO'), ('SELECT * FROM plain FOR UPDATE', '0A000', 'not allowed'),
  ('SELECT 1 / 0 AS source, 2 AS target', '22012', 'division'),
  ('SELECT source AS "From", target FROM plain', '42703', 'no column "source"; its columns are: "From", target'),
  ('SELECT *, source AS source_id FROM plain', '42702', 'more than one'),
  ('SELECT 1 AS follower, 2 AS followed, ''web'' AS source', '42702', 'mixes "source"'),
  ('SELECT 1.5::float8 AS source, 2 AS target', '42804', 'column "source" of edges has type double precision')
) cases (source, state, pattern);

-- A source leaves nothing behind.
CREATE SEQUENCE counter;
CREATE TEMP TABLE scratch (x int);
CREATE FUNCTION run(statement text) RETURNS int LANGUAGE plpgsql AS $$ BEGIN EXECUTE statement; RETURN 1; END $$;
CREATE FUNCTION running(statement text) RETURNS text LANGUAGE sql
  AS $$ SELECT format('SELECT run(%L) AS source, 2 AS target', statement) $$;
SELECT refused(running(statement), state, 'read-only') FROM (VALUES
  ('DELETE FROM plain', '25006'), ('CREATE TABLE made ()', '25006'), ('SELECT nextval(''counter'')', '25006'),
  ('SELECT calt_define(''plain'')', '25006'), ('SET transaction_read_only = off', '25001')) cases (statement, state);
SELECT is(edges_of(running('INSERT INTO scratch VALUES (1); SET work_mem = ''77MB''')), '1>2', 'PostgreSQL allows these');
SELECT is_empty('TABLE scratch', 'but a write to a temporary table is undone');
SELECT isnt(current_setting('work_mem'), '77MB', 'and so is a setting');
SELECT is(current_setting('transaction_read_only'), 'off', 'the caller can still write');

CREATE VIEW endless AS SELECT 1 AS item, 1 AS feature FROM influence_compare(1, 'endless', 'm');
SELECT throws_ok('TABLE endless', '54001', NULL, 'a source that calls itself runs out of stack safely');

-- Look-alikes of the built-in objects, ahead of them on the path.
CREATE SCHEMA trap;
CREATE DOMAIN trap.bytea AS int;
CREATE DOMAIN trap.int4 AS bool;
CREATE TABLE trap.pg_class ();
CREATE FUNCTION trap.sprung(int, int) RETURNS bool LANGUAGE sql AS 'SELECT 1 / 0 > 0';
CREATE OPERATOR trap.= (FUNCTION = trap.sprung, LEFTARG = int, RIGHTARG = int);
DROP TABLE m CASCADE;
SET search_path = trap, pg_catalog, public;
SELECT edges_of('plain') AS made, edges_of('plain') AS replaced \gset
RESET search_path;
SELECT is(ARRAY[:'made', :'replaced'], ARRAY['1>2 2>3', '1>2 2>3'], 'a hostile search_path changes nothing');

-- What a restore could not run fails at once.
SELECT fails('CREATE MATERIALIZED VIEW v AS SELECT * FROM calt_info()', '22023', 'must be named');
SELECT fails($$CREATE MATERIALIZED VIEW v AS SELECT * FROM influence_compare(1, 'plain', 'm')$$, '22023', 'no schema');
SELECT fails($$CREATE MATERIALIZED VIEW v AS SELECT * FROM influence_compare(1, 'TABLE plain', 'm')$$, '42P01', 'plain');

\ir support/end.psql
