-- Tables as users really have them. Each gives the model of the clean tables, or an error that names the cause.
\ir support/begin.psql
\ir ../fixtures/world.sql
CALL make_world(60);

CREATE FUNCTION trained(arguments text) RETURNS SETOF calt_edge LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($sql$SELECT calt_train(%s, model => 'odd', max_delay => '90 minutes', holdout => 0, replace => true)$sql$, arguments);
  RETURN QUERY SELECT * FROM calt_edges('f1, f2', 'odd');
END $$;
CREATE TABLE clean AS SELECT * FROM trained($$'actions'$$);
CREATE FUNCTION is_clean(description text, actions text, edges text DEFAULT 'edges',
                         item_features text DEFAULT 'item_features', more text DEFAULT '') RETURNS text LANGUAGE sql AS $$
  SELECT results_eq(format('SELECT * FROM trained(%L)', format('%L, %L, %L%s', actions, edges, item_features, more)),
                    'TABLE clean', description)
$$;
SELECT cmp_ok((SELECT count(DISTINCT weight) FROM clean), '>', 5::bigint, 'the clean model has something to get wrong');

SELECT is_clean('ids of another type in each table', 'SELECT node::text, item::numeric(9, 2), acted_at FROM actions',
  'SELECT source::int2, target::int8 FROM edges', 'SELECT item::varchar, feature FROM item_features');
SELECT is_clean('char(n) padding', 'SELECT node::char(9), item::char(9), acted_at FROM actions',
  item_features => 'SELECT item, feature::char(20) FROM item_features');
CREATE FUNCTION uuid_of(int) RETURNS uuid RETURN ('abcdefab-0000-0000-0000-' || lpad($1::text, 12, '0'))::uuid;
SELECT results_eq($$
  SELECT right(source, 12)::int::text, right(target, 12)::int::text, round(weight::numeric, 12) FROM trained($a$
    'SELECT upper(uuid_of(node)::text) AS node, item, acted_at FROM actions',
    'SELECT uuid_of(source) AS source, uuid_of(target)::text AS target FROM edges'$a$)$$,
  'SELECT source, target, round(weight::numeric, 12) FROM clean', 'uuids in either case');

CREATE TABLE "My Log" AS SELECT acted_at AS "Acted_At", item AS "Item_ID", node AS "Node" FROM actions ORDER BY md5(actions::text);
SELECT is_clean('quoted mixed-case names, rows in another order', '"My Log"');
CREATE TABLE parted (LIKE actions) PARTITION BY HASH (node);
CREATE TABLE part0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE part1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parted TABLE actions;
SELECT is_clean('a partitioned table', 'parted');
CREATE TEMP TABLE temporary_log AS TABLE actions;
SELECT is_clean('a temporary table', 'temporary_log');
CREATE EXTENSION file_fdw;
CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
SELECT current_setting('data_directory') || '/odd_tables.csv' AS file \gset
COPY actions TO :'file';
CREATE FOREIGN TABLE foreign_log (node int, item int, acted_at timestamptz) SERVER files OPTIONS (filename :'file');
SELECT is_clean('a foreign table', 'foreign_log');
SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
SELECT is_clean('a parallel scan', 'actions');
RESET parallel_setup_cost;

SELECT is_clean('a follower table', 'actions', 'SELECT target AS follower_id, source AS followee_id FROM edges');
SELECT is_clean('friendships stored once', 'actions', 'SELECT * FROM edges WHERE source < target', more => ', directed => false');
SELECT is_clean('friendships stored twice', 'actions', more => ', directed => false');
SELECT is_clean('every row twice', 'TABLE actions UNION ALL TABLE actions', 'TABLE edges UNION ALL TABLE edges',
  'TABLE item_features UNION ALL TABLE item_features');
SELECT is_clean('an action repeated long afterwards',
  $$TABLE actions UNION ALL SELECT node, item, acted_at + '1 year' FROM actions$$);
SELECT is_clean('NULLs and self-loops', 'TABLE actions UNION ALL VALUES (NULL, 1, now()), (1, NULL, now()), (1, 1, NULL)',
  'TABLE edges UNION ALL VALUES (1, 1), (1, NULL)');
SELECT is_clean('items that nobody acted on', 'actions', item_features => $$TABLE item_features UNION ALL VALUES (999, 'f1', 1)$$);
SELECT results_eq(
  $$SELECT * FROM trained($a$'actions', 'edges', 'SELECT * FROM item_features WHERE item > 9'$a$)$$,
  $$SELECT * FROM trained($a$'actions', 'edges', 'SELECT item, CASE WHEN item > 9 THEN feature END feature FROM item_features'$a$)$$,
  'items without features, whether left out or NULL');
SELECT is((SELECT adoptions FROM calt_train('TABLE actions UNION ALL VALUES (999, 1, now())', model => 'outside')),
  (SELECT adoptions FROM calt_info()), 'an actor outside the graph adopts from nobody');
SELECT is((SELECT in_degree + out_degree FROM calt_nodes('outside') WHERE node = '999'), 0::bigint, 'but is a node');
SELECT fails($$SELECT calt_train('SELECT ''u'' || node AS node, item, acted_at FROM actions', model => 'none')$$, '22000', '',
  'ids that never meet');

-- The log spans the hour in which Berlin's clocks go forward.
SET TimeZone = 'Europe/Berlin'; SET DateStyle = 'SQL, DMY'; SET IntervalStyle = sql_standard; SET extra_float_digits = -5;
SELECT is_clean('another time zone and DateStyle', 'actions');
SELECT ok(trained_at BETWEEN now() AND clock_timestamp() AND max_delay = '90 minutes', 'the summary reads back') FROM calt_info('odd');
SELECT is_clean('timestamp without time zone', $$SELECT node, item, acted_at AT TIME ZONE 'UTC' AS acted_at FROM actions$$);
SELECT is_clean('seconds as ' || type, format('SELECT node, item, extract(epoch FROM acted_at)::%s AS acted_at FROM actions', type))
FROM unnest(ARRAY['int', 'numeric', 'float8']) type;
SELECT fails(format(call, 'SELECT node, item, ' || spelling || ' AS acted_at FROM actions'), '22000', 'seems to be in ' || unit)
FROM (VALUES ('(extract(epoch FROM acted_at) * 1e3)::bigint', 'milliseconds'), ('extract(epoch FROM acted_at) * 1e6', 'microseconds'),
             ('extract(epoch FROM acted_at)::float8 * 1e9', 'nanoseconds'), ('extract(epoch FROM acted_at) * -1e3', 'milliseconds'),
             ('to_timestamp(extract(epoch FROM acted_at) * 1e3)', 'milliseconds')) times (spelling, unit),
     unnest(ARRAY[$$calt_train(%L, model => 'none')$$, $$calt_train(%L, model => 'none', max_delay => '7 days')$$, 'calt_predict(%L)',
                  'calt_evaluate(%L, as_of => now())', 'calt_roc(%L)', 'calt_backtest(%L)', 'calt_diagnose(%L)',
                  $$influence_trials(%L, model => 'ic_model')$$]) reader, concat('SELECT ', reader) call;
SELECT is_clean('the last day of 9999', $$TABLE actions UNION ALL SELECT node, item, '9999-12-31' FROM actions$$);
SELECT fails($$SELECT calt_train('SELECT node, item, acted_at::text FROM actions')$$, '42804', '"acted_at" of actions has type text');

\ir support/end.psql
