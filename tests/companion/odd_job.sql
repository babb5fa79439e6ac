-- A view that outlives the run. "*" would fail if it took in the column that the reader may not read.
CREATE OR REPLACE VIEW friends AS SELECT * FROM "it's $a"."who ""follows"" $1" WHERE kind LIKE 'fr%';
CREATE TEMP TABLE copied AS TABLE friends;
SELECT edges FROM calt_define('SELECT "from :a" AS source, "to `b`" AS target FROM friends', model => 'odd');

CREATE TEMP VIEW advice AS
SELECT node AS "the ""node"" :x", kinds, code FROM influence_seeds(6, model => 'odd') JOIN copied ON node = "from :a"
WHERE to_regclass('"it''s $a".private') IS NULL;
