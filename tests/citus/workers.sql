-- Training on a table that Citus distributes. scripts/test-citus starts the servers, whose sockets are under :root.
-- Workers see only committed rows, so this runs outside a transaction.
\set ON_ERROR_STOP on
SET client_min_messages = warning;
CREATE EXTENSION pgtap;
CREATE EXTENSION dblink;
CREATE EXTENSION citus;
SELECT citus_set_coordinator_host(:'root' || '/main', 5432) \gset
SELECT count(citus_add_node(:'root' || '/worker' || n, 5432)) FROM generate_series(1, 2) n \gset
CREATE EXTENSION pg_influence;
\ir ../sql/support/small_log.psql
SELECT * FROM no_plan();

CREATE TABLE "by 'item' %s" (node text, "ITEM" int, acted_at timestamptz);
CREATE TABLE by_item (node text, item int, acted_at timestamptz);
CREATE TABLE by_node (LIKE by_item);
SELECT create_distributed_table($$"by 'item' %s"$$, 'ITEM'), create_distributed_table('by_item', 'item') AS item,
       create_distributed_table('by_node', 'node') AS node \gset
INSERT INTO "by 'item' %s" TABLE actions;
INSERT INTO by_item TABLE actions;
INSERT INTO by_node TABLE actions;

\ir ../sql/support/agrees.psql

SELECT agrees('by_item', options, 2, 'two workers' || options) FROM unnest(ARRAY[
  '', $$, method => 'caca'$$, $$, diffusion => 'ic', max_delay => '3 days'$$, ', item_features => NULL']) options;
SELECT is(learned($$'by_item'$$), learned($$'actions'$$), 'the model is that of a single server');
SELECT agrees($$"by 'item' %s"$$, '', 2, 'odd names stay names');
SELECT agrees('by_node', '', 2, 'a log distributed by node');

BEGIN;
DELETE FROM by_item WHERE item < 20;
SELECT agrees('by_item', '', NULL, 'what the transaction wrote counts');
COMMIT;

CREATE ROLE analyst LOGIN;
GRANT ALL ON SCHEMA public TO analyst;
GRANT SELECT ON edges, item_features TO analyst;
DROP TABLE learned;
SET ROLE analyst;
SELECT throws_ok($$SELECT learned('''by_item''')$$, '42501', NULL, 'the workers do not open a table');
RESET ROLE;
GRANT SELECT ON by_item TO analyst;
SET ROLE analyst;
SELECT agrees('by_item', '', 2, 'an ordinary role uses the workers');
RESET ROLE;
ALTER TABLE by_item ENABLE ROW LEVEL SECURITY;
CREATE POLICY some_items ON by_item USING (item < 100);
SET ROLE analyst;
SELECT agrees('by_item', '', NULL, 'row security holds');
RESET ROLE;
DROP TABLE learned;

ALTER TABLE by_item DISABLE ROW LEVEL SECURITY;
SELECT array_agg(item) AS gone FROM generate_series(0, 149) item
JOIN citus_shards ON shardid = get_shard_id_for_distribution_column('by_item', item) AND nodename LIKE '%worker1' \gset
DELETE FROM by_item WHERE item = ANY (:'gone');
SELECT agrees('by_item', '', 1, 'a worker without rows');
SELECT dblink_exec(format('host=%s/worker2 user=postgres', :'root'),
  'SET citus.enable_ddl_propagation = off; DROP EXTENSION pg_influence') \gset
SELECT agrees('by_item', '', NULL, 'a worker without the extension sends its rows');
SELECT * FROM finish();
