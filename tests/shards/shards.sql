-- Training on partitions that three other servers hold. scripts/test starts them, and passes :ports and :password.
\ir ../sql/support/begin.psql
\ir ../sql/support/small_log.psql
CREATE EXTENSION postgres_fdw;

CREATE TABLE by_item (node text, item int, acted_at timestamptz) PARTITION BY HASH (item);
CREATE TABLE by_node (LIKE by_item) PARTITION BY HASH (node);
SELECT format($$CREATE SERVER shard%1$s FOREIGN DATA WRAPPER postgres_fdw
                OPTIONS (host '127.0.0.1', port %2$L, dbname 'postgres', extensions 'pg_influence', async_capable 'true', batch_size '1000');
                CREATE USER MAPPING FOR PUBLIC SERVER shard%1$s OPTIONS (user 'trainer', password %3$L);
                CREATE FOREIGN TABLE by_item%1$s PARTITION OF by_item FOR VALUES WITH (MODULUS 4, REMAINDER %1$s)
                SERVER shard%1$s OPTIONS (table_name 'by_item');
                CREATE FOREIGN TABLE by_node%1$s PARTITION OF by_node FOR VALUES WITH (MODULUS 3, REMAINDER %4$s)
                SERVER shard%1$s OPTIONS (table_name 'by_node')$$, n, port, :'password', n - 1)
FROM unnest(string_to_array(:'ports', ' ')) WITH ORDINALITY p (port, n) \gexec
CREATE TABLE by_item0 PARTITION OF by_item FOR VALUES WITH (MODULUS 4, REMAINDER 0);
INSERT INTO by_item TABLE actions;
INSERT INTO by_item SELECT NULL::int, 1, now() UNION ALL (TABLE actions LIMIT 1);
INSERT INTO by_node TABLE actions;

\ir ../sql/support/agrees.psql

SELECT agrees('by_item', options, 4, 'three foreign partitions and a local one' || options) FROM unnest(ARRAY[
  '', $$, method => 'caca'$$, $$, diffusion => 'ic', max_delay => '3 days'$$, ', interest_threshold => 0.25',
  ', item_features => NULL', $$, as_of => '2026-04-01 00:00+00'$$]) options;
SELECT is(learned($$'by_item'$$), learned($$'actions'$$), 'the model is that of a single server');
SELECT results_eq($$SELECT skipped_rows, shard_bytes BETWEEN 1 AND (SELECT sum(length(a::text)) FROM actions a) / 2 FROM calt_train('by_item')$$,
  'VALUES (2::bigint, true)', 'shards count their skipped rows, and move less than their rows would');
SELECT agrees('by_node', '', 3, 'a log sharded by node');
SELECT is(learned($$'by_node'$$), learned($$'actions'$$), 'has the same model');

-- These views give no row until all three shards have begun.
CREATE TABLE together (LIKE by_item) PARTITION BY HASH (node);
SELECT format($$CREATE FOREIGN TABLE together%1$s PARTITION OF together FOR VALUES WITH (MODULUS 3, REMAINDER %2$s)
                SERVER shard%1$s OPTIONS (table_name 'together')$$, n, n - 1) FROM generate_series(1, 3) n \gexec
SELECT CASE WHEN current_setting('server_version_num')::int < 150000 THEN skip('PostgreSQL 14 asks the shards in turn')
  ELSE is(learned($$'together'$$), learned($$'actions'$$), 'the shards work at the same time') END;

CREATE TABLE referred (LIKE by_item, referred_by text) PARTITION BY LIST (node);
CREATE FOREIGN TABLE referred1 PARTITION OF referred DEFAULT SERVER shard1 OPTIONS (table_name 'by_item');
ALTER FOREIGN TABLE referred1 ALTER referred_by OPTIONS (column_name 'node');
SELECT agrees('referred', '', NULL, 'a log with referrers takes the ordinary path');

CREATE DOMAIN user_name AS text COLLATE "C";
CREATE DOMAIN post_number AS int;
CREATE DOMAIN moment AS timestamptz;
SELECT format('CREATE TYPE user_label AS ENUM (%s)', string_agg(DISTINCT quote_literal(node), ', ')) FROM actions \gexec
CREATE TABLE domains (node user_name, item post_number, acted_at moment) PARTITION BY HASH (item);
CREATE TABLE enums (node user_label, item int, acted_at timestamptz) PARTITION BY HASH (item);
SELECT format($$CREATE FOREIGN TABLE %1$s%2$s PARTITION OF %1$s FOR VALUES WITH (MODULUS 4, REMAINDER %2$s)
                SERVER shard%2$s OPTIONS (table_name 'by_item')$$, name, n)
FROM unnest('{domains,enums}'::text[]) name, generate_series(1, 3) n \gexec
CREATE TABLE domains0 PARTITION OF domains FOR VALUES WITH (MODULUS 4, REMAINDER 0);
INSERT INTO domains0 TABLE by_item0;
SELECT agrees('domains', '', 4, 'columns of a domain');
SELECT agrees('enums', '', 3, 'ids of an enum');

INSERT INTO by_item1 SELECT node, item, to_timestamp(1.7e12) FROM by_item1 LIMIT 1;
SELECT fails($$SELECT learned('''by_item''')$$, '22000', 'seems to be in milliseconds', 'a shard checks its times');
DELETE FROM by_item1 WHERE acted_at > '9999-01-01';

CREATE ROLE analyst;
GRANT ALL ON SCHEMA public TO analyst;
GRANT SELECT ON edges, item_features, by_item1 TO analyst;
DROP TABLE learned;
SET ROLE analyst;
SELECT fails($$SELECT learned('''by_item''')$$, '42501', 'by_item', 'a partition does not open its parent');
RESET ROLE;
GRANT SELECT ON by_item TO analyst;
SET ROLE analyst;
SELECT agrees('by_item', '', NULL, 'a role that may not read every partition directly takes the ordinary path');
RESET ROLE;
GRANT SELECT ON by_item0, by_item2, by_item3 TO analyst;
SET ROLE analyst;
SELECT agrees('by_item', '', 4, 'an ordinary role uses the shards');
RESET ROLE;
ALTER TABLE by_item ENABLE ROW LEVEL SECURITY;
CREATE POLICY some_items ON by_item USING (item < 100);
SET ROLE analyst;
SELECT agrees('by_item', '', NULL, 'row security holds');
SELECT fails(format($$SELECT calt_shard_statistics(%L, node, item, acted_at) FROM by_item1$$, request), '22P03', 'request to a shard')
FROM unnest(ARRAY['', '\x02', '\x010000000000000000', '\x02ffffffffffffffff', '\x02000000000000000000']) request;
RESET ROLE;
DROP TABLE learned;

DELETE FROM by_item2;
SELECT agrees('by_item', '', 3, 'an empty shard');
ALTER SERVER shard3 OPTIONS (DROP extensions);
SELECT agrees('by_item', '', NULL, 'a server that is not known to have the extension sends its rows');

\ir ../sql/support/end.psql
