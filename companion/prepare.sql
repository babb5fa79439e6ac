-- In the companion, at every start. Its own objects and the models are in the schema "companion".
SET client_min_messages = warning;
BEGIN;
CREATE SCHEMA IF NOT EXISTS companion;
CREATE EXTENSION IF NOT EXISTS postgres_fdw;
CREATE EXTENSION IF NOT EXISTS pg_influence;
ALTER EXTENSION pg_influence UPDATE;

-- The address and the password come from the server's environment.
CREATE SERVER IF NOT EXISTS managed FOREIGN DATA WRAPPER postgres_fdw
  OPTIONS (updatable 'false', truncatable 'false', fetch_size '10000', keepalives_idle '60');
DROP USER MAPPING IF EXISTS FOR postgres SERVER managed;
CREATE USER MAPPING FOR postgres SERVER managed OPTIONS (user :'reader');

-- Stand-ins for types that only the other side has, such as enums. postgres_fdw sends no condition on a domain, so the
-- other side never compares its type with text.
SELECT format('CREATE DOMAIN %I AS %s', name, base)
FROM (VALUES ('foreign_text', 'text'), ('foreign_texts', 'text[]')) stand_in (name, base)
WHERE to_regtype(name) IS NULL \gexec
COMMIT;
