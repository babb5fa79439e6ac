-- CREATE EXTENSION in a database that is not pristine. tests/update also installs without PL/pgSQL.
\ir support/begin.psql

CREATE TABLE own_names AS
SELECT DISTINCT proname FROM pg_proc JOIN pg_depend ON objid = pg_proc.oid AND classid = 'pg_proc'::regclass
WHERE refobjid = (SELECT oid FROM pg_extension WHERE extname = 'pg_influence');
DROP EXTENSION pg_influence;
SELECT format('CREATE FUNCTION %I(point) RETURNS int RETURN 1', proname) FROM own_names \gexec
SELECT lives_ok('CREATE EXTENSION pg_influence', 'the schema has a namesake of every function');
SELECT is((SELECT edges FROM calt_define('SELECT 1 AS source, 2 AS target')), 1::bigint, 'and ours are found');

CREATE VIEW set_casts AS SELECT castsource FROM pg_cast WHERE casttarget = to_regtype('id_set');
CREATE TABLE plain_casts AS TABLE set_casts;
CREATE FUNCTION takes_citext(description text) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT results_eq(format('SELECT spread FROM influence_spread(%s)', seeds), 'VALUES (2::float8)', description)
  FROM unnest(ARRAY[$s$'1'::citext$s$, $s$ARRAY['1']::citext[]$s$]) seeds
$$;

CREATE EXTENSION citext;
SELECT takes_citext('citext is created later');
DROP EXTENSION citext;
SELECT bag_eq('TABLE set_casts', 'TABLE plain_casts', 'dropping citext takes its casts and nothing else');

CREATE SCHEMA elsewhere;
CREATE EXTENSION citext SCHEMA elsewhere;
SET search_path = public, elsewhere;
SELECT takes_citext('citext is in another schema');
DROP EXTENSION pg_influence;
SELECT has_extension('citext');
CREATE EXTENSION pg_influence;
SELECT takes_citext('citext was created first');
DROP SCHEMA elsewhere CASCADE;
SELECT bag_eq('TABLE set_casts', 'TABLE plain_casts', 'dropping the schema of citext takes its casts too');

CREATE SCHEMA elsewhere;
ALTER EXTENSION pg_influence SET SCHEMA elsewhere;
CREATE EXTENSION citext;
SELECT takes_citext('pg_influence has moved');

\ir support/end.psql
