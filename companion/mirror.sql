-- In the companion: makes the foreign tables match columns.json, under the names that they have on the other side.
--
-- IMPORT FOREIGN SCHEMA would fail on any table with a type that is missing here, even one that the reader cannot read.
-- Only differences are applied, and never with CASCADE, so views on the tables stay.
SET client_min_messages = warning;
SET synchronous_commit = off;
\set columns `cat columns.json`

CREATE TEMP TABLE wanted AS
SELECT nspname, format('%I.%I', nspname, relname) AS relation, attname, attnum,
       coalesce(to_regtype('pg_catalog.' || quote_ident(built_in_type)),
                CASE WHEN is_array THEN 'foreign_texts' ELSE 'foreign_text' END::regtype) AS type
FROM json_to_recordset(:'columns')
  AS (nspname name, relname name, attname name, attnum int, is_array boolean, built_in_type text);
ANALYZE wanted;

CREATE TEMP VIEW declared AS
SELECT format('%I.%I', nspname, relname) AS relation, attname, atttypid::regtype AS type
FROM pg_foreign_table JOIN pg_foreign_server s ON s.oid = ftserver
  JOIN pg_class c ON c.oid = ftrelid JOIN pg_namespace n ON n.oid = relnamespace
  LEFT JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
WHERE srvname = 'managed';

SELECT 'DROP FOREIGN TABLE ' || relation FROM (SELECT relation FROM declared EXCEPT SELECT relation FROM wanted) gone \gexec

SELECT format('ALTER FOREIGN TABLE %s DROP %I', relation, attname)
FROM (TABLE declared EXCEPT SELECT relation, attname, type FROM wanted) gone WHERE attname IS NOT NULL \gexec

SELECT DISTINCT format('CREATE SCHEMA IF NOT EXISTS %I', nspname) FROM wanted \gexec

SELECT format('CREATE FOREIGN TABLE %s () SERVER managed', relation)
FROM (SELECT relation FROM wanted EXCEPT SELECT relation FROM declared) added \gexec

-- A type's name without -1 would mean a length of 1 for char and bit.
SELECT format('ALTER FOREIGN TABLE %s %s', relation,
              string_agg(format('ADD %I %s', attname, format_type(type, -1)), ', ' ORDER BY attnum))
FROM wanted JOIN (SELECT relation, attname FROM wanted EXCEPT SELECT relation, attname FROM declared) added
  USING (relation, attname)
GROUP BY relation \gexec
