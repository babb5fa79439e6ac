-- Names, ids and types that need care, in a schema of their own and under row security.
CREATE SCHEMA "it's $a";
SET search_path = "it's $a";
CREATE TYPE kind AS ENUM ('friend', 'blocked');
CREATE DOMAIN handle AS varchar(40);
CREATE DOMAIN known_handle AS handle NOT NULL;

CREATE TABLE "who ""follows"" $1" ("from :a" known_handle, "to `b`" text, kind kind, kinds kind[], code char(3), hidden text);
INSERT INTO "who ""follows"" $1"
SELECT id, 'fan of ' || id, 'friend', '{friend,blocked}', 'abc'
FROM unnest(ARRAY['o''brien', '"quoted", too', '$HOME $$ `id`', E'back\\slash\n\\.\n', ':rows', 'żółć 💡']) id;
INSERT INTO "who ""follows"" $1" VALUES ('troll', 'victim', 'blocked');
CREATE TABLE private (secret text);

CREATE TABLE ":rows ""b"" $$" ("the ""node"" :x" text, kinds kind[], code text, serial int GENERATED ALWAYS AS IDENTITY);
COMMENT ON TABLE ":rows ""b"" $$" IS 'pg_influence advice, for the test';

GRANT USAGE ON SCHEMA "it's $a" TO influence_reader, influence_writer;
GRANT SELECT ("from :a", "to `b`", kind, kinds, code) ON "who ""follows"" $1" TO influence_reader;
GRANT INSERT, DELETE ON ":rows ""b"" $$" TO influence_writer;
ALTER TABLE "who ""follows"" $1" ENABLE ROW LEVEL SECURITY;
ALTER TABLE ":rows ""b"" $$" ENABLE ROW LEVEL SECURITY;
CREATE POLICY companion ON "who ""follows"" $1" FOR SELECT TO influence_reader USING (true);
CREATE POLICY companion ON ":rows ""b"" $$" TO influence_writer USING (true);
