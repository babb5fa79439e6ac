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

-- Written out, because a loop would need PL/pgSQL.
CREATE FUNCTION to_id_set(int2) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION to_id_set(int4) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION to_id_set(int8) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION to_id_set(numeric) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION to_id_set(uuid) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION to_id_set(int2[]) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION to_id_set(int4[]) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION to_id_set(int8[]) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION to_id_set(numeric[]) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION to_id_set(uuid[]) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION to_id_set(text[]) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION to_id_set(varchar[]) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION to_id_set(bpchar[]) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION to_id_set(name[]) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON FUNCTION to_id_set(int2) IS 'the implicit cast to id_set';
COMMENT ON FUNCTION to_id_set(int4) IS 'the implicit cast to id_set';
COMMENT ON FUNCTION to_id_set(int8) IS 'the implicit cast to id_set';
COMMENT ON FUNCTION to_id_set(numeric) IS 'the implicit cast to id_set';
COMMENT ON FUNCTION to_id_set(uuid) IS 'the implicit cast to id_set';
COMMENT ON FUNCTION to_id_set(int2[]) IS 'the implicit cast to id_set';
COMMENT ON FUNCTION to_id_set(int4[]) IS 'the implicit cast to id_set';
COMMENT ON FUNCTION to_id_set(int8[]) IS 'the implicit cast to id_set';
COMMENT ON FUNCTION to_id_set(numeric[]) IS 'the implicit cast to id_set';
COMMENT ON FUNCTION to_id_set(uuid[]) IS 'the implicit cast to id_set';
COMMENT ON FUNCTION to_id_set(text[]) IS 'the implicit cast to id_set';
COMMENT ON FUNCTION to_id_set(varchar[]) IS 'the implicit cast to id_set';
COMMENT ON FUNCTION to_id_set(bpchar[]) IS 'the implicit cast to id_set';
COMMENT ON FUNCTION to_id_set(name[]) IS 'the implicit cast to id_set';

CREATE CAST (int2 AS id_set) WITH FUNCTION to_id_set(int2) AS IMPLICIT;
CREATE CAST (int4 AS id_set) WITH FUNCTION to_id_set(int4) AS IMPLICIT;
CREATE CAST (int8 AS id_set) WITH FUNCTION to_id_set(int8) AS IMPLICIT;
CREATE CAST (numeric AS id_set) WITH FUNCTION to_id_set(numeric) AS IMPLICIT;
CREATE CAST (uuid AS id_set) WITH FUNCTION to_id_set(uuid) AS IMPLICIT;
CREATE CAST (int2[] AS id_set) WITH FUNCTION to_id_set(int2[]) AS IMPLICIT;
CREATE CAST (int4[] AS id_set) WITH FUNCTION to_id_set(int4[]) AS IMPLICIT;
CREATE CAST (int8[] AS id_set) WITH FUNCTION to_id_set(int8[]) AS IMPLICIT;
CREATE CAST (numeric[] AS id_set) WITH FUNCTION to_id_set(numeric[]) AS IMPLICIT;
CREATE CAST (uuid[] AS id_set) WITH FUNCTION to_id_set(uuid[]) AS IMPLICIT;
CREATE CAST (text[] AS id_set) WITH FUNCTION to_id_set(text[]) AS IMPLICIT;
CREATE CAST (varchar[] AS id_set) WITH FUNCTION to_id_set(varchar[]) AS IMPLICIT;
CREATE CAST (bpchar[] AS id_set) WITH FUNCTION to_id_set(bpchar[]) AS IMPLICIT;
CREATE CAST (name[] AS id_set) WITH FUNCTION to_id_set(name[]) AS IMPLICIT;

CREATE FUNCTION id_set_of(anyelement) RETURNS id_set AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION id_set_of(anyelement) IS 'one id or an array of ids, of any type that an id may have, as a set';
CREATE CAST (name AS id_set) WITH INOUT AS IMPLICIT;

CREATE FUNCTION id_set_follow_citext() RETURNS event_trigger AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION id_set_follow_citext() IS 'keeps casts from citext to id_set for as long as citext is installed';
CREATE EVENT TRIGGER pg_influence_follow_citext ON ddl_command_end
  WHEN TAG IN ('CREATE EXTENSION', 'DROP EXTENSION', 'DROP SCHEMA', 'DROP OWNED') EXECUTE FUNCTION id_set_follow_citext();
ALTER EVENT TRIGGER pg_influence_follow_citext ENABLE ALWAYS;
SELECT id_set_follow_citext();

