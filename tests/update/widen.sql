-- The update script from the made-up release "narrow" to 0.1.0.
CREATE FUNCTION pg_influence_add_arguments(text, text) RETURNS void AS 'MODULE_PATHNAME' LANGUAGE c STRICT;
SELECT pg_influence_add_arguments('calt_edges', 'features id_set DEFAULT NULL, model regclass DEFAULT NULL');
SELECT pg_influence_add_arguments('calt_edges', $$on_unknown text DEFAULT 'error'$$);
SELECT pg_influence_add_arguments('influence_trials', 'max_delay interval DEFAULT NULL');
SELECT pg_influence_add_arguments('calt_predict', 'as_of timestamptz DEFAULT NULL, settle_time interval DEFAULT NULL');
SELECT pg_influence_add_arguments('calt_evaluate', 'as_of timestamptz DEFAULT NULL, settle_time interval DEFAULT NULL');
DROP FUNCTION pg_influence_add_arguments(text, text);
