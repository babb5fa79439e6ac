-- Who may read a source, read a model and replace it.
\ir support/begin.psql

CREATE ROLE influence_owner;
CREATE ROLE influence_guest;
GRANT CREATE ON SCHEMA public TO influence_owner, influence_guest;
DROP EXTENSION pg_influence;
SELECT format('GRANT CREATE ON DATABASE %I TO influence_owner', current_database()) \gexec

SET ROLE influence_owner;
SELECT lives_ok('CREATE EXTENSION pg_influence', 'installing takes no superuser');
CREATE TABLE edges AS SELECT i AS source, i + 1 AS target, 'secret' AS note FROM generate_series(1, 10) i;
CREATE VIEW some_edges AS SELECT source, target FROM edges WHERE source <= 4;
SELECT edges FROM calt_define('edges') \gset
SELECT is((SELECT edges FROM calt_info()), 10::bigint, 'the owner reads the model, which caches it');
SELECT throws_ok($$SET pg_influence.memory_limit = '1TB'$$, '42501', NULL, 'the memory limit is for superusers');
GRANT SELECT ON some_edges TO influence_guest;

SET ROLE influence_guest;
SELECT fails('SELECT calt_info()', '42501', 'permission denied for model', 'a cached model is refused after SET ROLE');
SELECT fails($$SELECT calt_define('edges', model => 'mine')$$, '42501', 'permission denied for table edges');
SELECT fails($$SELECT calt_define('SELECT * FROM edges', model => 'mine')$$, '42501', 'permission denied for table edges');
SELECT is((SELECT edges FROM calt_define('some_edges', model => 'mine')), 4::bigint, 'a view lends its owner''s rights');

SET ROLE influence_owner;
GRANT SELECT (source, target) ON edges TO influence_guest;
ALTER TABLE edges ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON edges USING (source <= 3);
GRANT ALL ON calt_model TO influence_guest;

SET ROLE influence_guest;
SELECT is((SELECT edges FROM calt_define('edges', model => 'mine', replace => true)), 3::bigint,
  'row security holds, and grants on the columns read are enough');
SELECT is((SELECT edges FROM calt_info()), 10::bigint, 'a grant shares a model');
SELECT fails($$SELECT calt_define('edges')$$, '42501', 'only the owner', 'no grant lets another role replace it');
SELECT throws_ok($$SELECT calt_define('edges', model => 'pg_catalog.m')$$, '42501', NULL, 'a schema''s privileges hold');

RESET ROLE;
SELECT fails($$SELECT calt_define('edges')$$, '42501', 'only the owner', 'nor does being a superuser');
REVOKE SELECT ON calt_model FROM influence_guest;
CREATE VIEW size AS SELECT edges FROM calt_info('calt_model');
CREATE FUNCTION size() RETURNS bigint SECURITY DEFINER BEGIN ATOMIC SELECT edges FROM calt_info('calt_model'); END;
GRANT SELECT ON size TO influence_guest;

SET ROLE influence_guest;
SELECT fails('SELECT calt_info()', '42501', 'permission denied for model', 'a cached model is refused after REVOKE');
SELECT fails('TABLE size', '42501', 'permission denied for model', 'a view does not lend the right to a model');
SELECT is(size(), 10::bigint, 'a security definer function does');
RESET ROLE;

-- Some hosts turn on row security for every new table.
CREATE FUNCTION secure_new_tables() RETURNS event_trigger LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE (SELECT format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, %s ROW LEVEL SECURITY', object_identity,
                         CASE WHEN object_identity = 'public.forced' THEN 'FORCE' ELSE 'NO FORCE' END)
           FROM pg_event_trigger_ddl_commands() WHERE command_tag = 'CREATE TABLE');
END $$;
CREATE EVENT TRIGGER secure_new_tables ON ddl_command_end WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION secure_new_tables();
SET ROLE influence_owner;
SELECT edges FROM calt_define('edges', model => 'secured') \gset
SELECT is((SELECT count(*) FROM calt_edges(model => 'secured')), 10::bigint, 'row security does not keep a model from its owner');
SELECT is((SELECT edges FROM calt_define('edges', model => 'secured')), 10::bigint, 'who can also rebuild it');
SELECT fails($$SELECT calt_define('edges', model => 'forced')$$, '42809', 'row security applies', 'unless it is forced');
GRANT SELECT ON secured TO influence_guest;
SET ROLE influence_guest;
SELECT fails($$SELECT calt_info('secured')$$, '42809', 'row security applies', 'it holds for other roles');
SET ROLE influence_owner;
ALTER TABLE secured DISABLE ROW LEVEL SECURITY;
SET ROLE influence_guest;
SELECT is((SELECT edges FROM calt_info('secured')), 10::bigint, 'until the owner turns it off');
RESET ROLE;
DROP EVENT TRIGGER secure_new_tables;

SELECT is_empty($$
  SELECT proname FROM pg_proc JOIN pg_depend ON objid = pg_proc.oid AND classid = 'pg_proc'::regclass
  WHERE refobjid = (SELECT oid FROM pg_extension WHERE extname = 'pg_influence')
    AND (prosecdef OR obj_description(pg_proc.oid, 'pg_proc') IS NULL
         OR (provolatile = 'v') <> (proname IN ('calt_train', 'calt_define')))$$,
  'every function runs as its caller and has a comment, and only the two writers are volatile');

\ir support/end.psql
