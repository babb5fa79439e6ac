-- As the reader: every column that it may read, as JSON. A domain is listed as the type beneath it.
WITH RECURSIVE readable AS (
  SELECT nspname, relname, attname, attnum, atttypid AS type
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^(pg_|information_schema$)' AND attnum > 0 AND NOT attisdropped
    AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, attnum, 'SELECT')
  UNION ALL
  SELECT nspname, relname, attname, attnum, typbasetype FROM readable JOIN pg_type t ON t.oid = type WHERE typtype = 'd'
)
SELECT coalesce(json_agg(listed), '[]') FROM (
  SELECT nspname, relname, attname, attnum, typcategory = 'A' AS is_array,
         CASE WHEN typnamespace = 'pg_catalog'::regnamespace THEN typname END AS built_in_type
  FROM readable JOIN pg_type t ON t.oid = type WHERE typtype <> 'd') listed;
