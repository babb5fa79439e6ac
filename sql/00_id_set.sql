\echo Use "CREATE EXTENSION pg_influence" to load this file. \quit

-- One type for every set argument. "any" would refuse untyped parameters, and overloads make literals ambiguous.
CREATE TYPE id_set;
CREATE FUNCTION id_set_in(cstring) RETURNS id_set AS 'textin' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION id_set_out(id_set) RETURNS cstring AS 'textout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION id_set_recv(internal) RETURNS id_set AS 'textrecv' LANGUAGE internal STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION id_set_send(id_set) RETURNS bytea AS 'textsend' LANGUAGE internal STABLE STRICT PARALLEL SAFE;
CREATE TYPE id_set (
  INPUT = id_set_in, OUTPUT = id_set_out, RECEIVE = id_set_recv, SEND = id_set_send,
  LIKE = pg_catalog.text, CATEGORY = 'S'
);
COMMENT ON TYPE id_set IS 'a set of nodes or features: an array, one id, or a string such as ''{1,2}'' or ''1, 2''';
COMMENT ON FUNCTION id_set_in(cstring) IS 'text input of id_set';
COMMENT ON FUNCTION id_set_out(id_set) IS 'text output of id_set';
COMMENT ON FUNCTION id_set_recv(internal) IS 'binary input of id_set';
COMMENT ON FUNCTION id_set_send(id_set) IS 'binary output of id_set';

CREATE CAST (pg_catalog.text AS id_set) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (pg_catalog.varchar AS id_set) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (pg_catalog.bpchar AS id_set) WITHOUT FUNCTION AS IMPLICIT;

DO $$
DECLARE
  id_type pg_catalog.text;
BEGIN
  FOREACH id_type IN ARRAY ARRAY[
    'int2', 'int4', 'int8', 'numeric', 'uuid',
    'int2[]', 'int4[]', 'int8[]', 'numeric[]', 'uuid[]', 'text[]', 'varchar[]', 'bpchar[]', 'name[]'
  ] LOOP
    EXECUTE pg_catalog.format($sql$
      CREATE FUNCTION to_id_set(pg_catalog.%1$s) RETURNS id_set
        AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
      COMMENT ON FUNCTION to_id_set(pg_catalog.%1$s) IS 'the implicit cast to id_set';
      CREATE CAST (pg_catalog.%1$s AS id_set) WITH FUNCTION to_id_set(pg_catalog.%1$s) AS IMPLICIT
    $sql$, id_type);
  END LOOP;
END
$$;

