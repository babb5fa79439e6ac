-- What a user builds on the declarations of :release. The library is already the current one.
GRANT CREATE ON SCHEMA public TO influence_app;
SET ROLE influence_app;
CREATE EXTENSION citext;
CREATE EXTENSION pg_influence VERSION :'release';
\ir ../fixtures/world.sql
\ir ../fixtures/calls.sql
\ir ../fixtures/format_1.sql
CALL make_world(60);

-- Every call that this release can express is made. A reader's becomes a view, and its rows are kept.
CREATE TABLE old_calls AS
SELECT DISTINCT 'view_' || md5(call) AS view, call, writes FROM calls JOIN functions USING (function, writes)
WHERE arguments - proargnames = '{}';
SELECT 'SELECT * FROM ' || call FROM old_calls WHERE writes \gexec
SELECT format('CREATE VIEW %I AS SELECT * FROM %s', view, call), format('CREATE TABLE %I AS TABLE %I', view || '_rows', view)
FROM old_calls WHERE NOT writes \gexec

CREATE VIEW positional AS SELECT * FROM calt_predict('public.actions', 'public.item_features', 'calt_model');
CREATE VIEW in_select_list AS SELECT (influence_trials('public.actions', 'ic_model')).source;
CREATE FUNCTION trial_count() RETURNS bigint RETURN (SELECT count(*) FROM influence_trials('public.actions', 'ic_model'));
CREATE MATERIALIZED VIEW report AS
SELECT node, feature, exposures FROM calt_node_features('calt_model'), calt_evaluate('public.actions', 'public.item_features', 'calt_model');
CREATE UNIQUE INDEX report_key ON report (node, feature);
GRANT SELECT ON report, positional TO influence_analyst;

CREATE TABLE typed_seeds OF influence_seed;
INSERT INTO typed_seeds SELECT * FROM influence_seeds(2, epsilon => 0.2);
CREATE TABLE typed_interests OF calt_node_feature (PRIMARY KEY (node, feature));
INSERT INTO typed_interests SELECT * FROM calt_node_features();
CREATE TABLE whole_rows AS SELECT interest FROM calt_node_features() interest;
CREATE TABLE report_rows AS TABLE report;
CREATE TABLE positional_rows AS TABLE positional;

RESET ROLE;
REVOKE EXECUTE ON FUNCTION calt_evaluate FROM PUBLIC;
GRANT EXECUTE ON FUNCTION calt_evaluate TO influence_app;

-- An update must neither trip over namesakes, nor call one as a superuser, nor need PL/pgSQL.
SET ROLE influence_app;
SELECT format('CREATE FUNCTION %I(point) RETURNS int RETURN 1', function) FROM functions \gexec
CREATE FUNCTION pg_influence_add_arguments(varchar, varchar) RETURNS int LANGUAGE sql AS 'SELECT 1 / 0';
CREATE FUNCTION pg_influence_widened(point) RETURNS int RETURN 1;
DROP PROCEDURE make_world;
RESET ROLE;
DROP EXTENSION plpgsql;
