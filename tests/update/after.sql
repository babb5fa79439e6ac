-- What before.sql built still works, after the update and after a dump and restore.
\ir ../sql/support/begin.psql
SET ROLE influence_app;

SELECT cmp_ok(count(*), '>=', 30::bigint, 'the old declarations ran the calls') FROM old_calls;
SELECT results_eq('TABLE ' || view, format('TABLE %I', view || '_rows'), call) FROM old_calls WHERE NOT writes;
SELECT lives_ok('SELECT * FROM ' || call, call) FROM calls;
SELECT results_eq('TABLE positional', 'TABLE positional_rows', 'a view with positional arguments');
SELECT is((SELECT count(*) FROM in_select_list), trial_count(), 'a call in a select list, and one in a function''s body');
SELECT results_ne($$SELECT * FROM influence_trials('actions', 'ic_model', '1 minute')$$,
  $$SELECT * FROM influence_trials('actions', 'ic_model')$$, 'an added argument is read');

SELECT bag_eq('TABLE report', 'TABLE report_rows', 'a materialized view keeps its rows');
REFRESH MATERIALIZED VIEW CONCURRENTLY report;
SELECT bag_eq('TABLE report', 'TABLE report_rows', 'and refreshes through its index');
SELECT ok(has_table_privilege('influence_analyst', view, 'SELECT'), 'the grant on ' || view) FROM unnest('{report,positional}'::text[]) view;
SELECT results_eq($$SELECT has_function_privilege('influence_app', oid, 'EXECUTE'), has_function_privilege('influence_analyst', oid, 'EXECUTE')
                    FROM pg_proc WHERE proname = 'calt_evaluate' AND proretset$$, 'VALUES (true, false)', 'the grants on a function');

SELECT is((SELECT count(*) FROM typed_seeds), 2::bigint, 'a typed table keeps its rows');
SELECT bag_eq('SELECT node, feature, strength FROM typed_interests', 'SELECT node, feature, NULL::float8 FROM calt_node_features()',
  'with NULL in an added column');
SELECT bag_eq('SELECT (interest).* FROM whole_rows', 'TABLE typed_interests', 'and so does a column of a row type');
TRUNCATE typed_interests;
SELECT lives_ok('INSERT INTO typed_interests SELECT * FROM calt_node_features()', 'a typed table takes the wider rows');

SELECT results_eq($$SELECT round(weight::numeric, 9) FROM calt_edges('jazz', 'trained_model')$$,
  'VALUES (0.610232073), (0.500963359), (0.306308549)', 'a model in format 1');
SELECT is((SELECT spread FROM influence_spread(ARRAY['1']::citext[])), (SELECT spread FROM influence_spread(1)), 'a set of citext');

\ir ../sql/support/end.psql
