-- The commands of docs/loading.md: its recipe for a log, and two graphs as they are published.
\ir support/begin_with_data.psql

\set recipe `sed -n '/^CREATE TABLE actions/,/^ALTER TABLE actions/p' docs/loading.md`
CREATE TABLE manual AS SELECT :'recipe' AS recipe;
CREATE FUNCTION loaded(written text, style text) RETURNS timestamptz LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('DateStyle', style, true), set_config('TimeZone', 'Asia/Tokyo', true);
  DROP TABLE IF EXISTS actions;
  EXECUTE (SELECT regexp_replace(recipe, '^\\copy.*', format('INSERT INTO actions VALUES (1, 1, %L);', written), 'n') FROM manual);
  RETURN (SELECT acted_at FROM actions);
END $$;
CREATE VIEW styles (style) AS VALUES ('YMD'), ('DMY'), ('MDY');
SELECT is(loaded(written, style), '2025-12-01 10:00+00', written || ' under ' || style)
FROM styles, unnest(ARRAY['2025-12-01 10:00', '2025-12-01T10:00:00.000Z', '2025-12-01 11:00:00+01', '2025-12-01T05:00:00-05:00']) written;
SELECT throws_ok(format('SELECT loaded(%L, %L)', written, style), '23514', NULL, written || ' is refused under ' || style)
FROM styles, unnest(ARRAY['12/1/25 10:00', '01/12/2025', '25-12-01', '01.12.2025', '251201', '2025-12-01 10:00 IST', 'today', '45992']) written;

\if :has_data

CREATE TABLE gnutella (source bigint, target bigint);
\copy gnutella FROM PROGRAM 'gzip -dc "$INFLUENCE_DATA/raw/p2p-Gnutella08.txt.gz" | grep -v "^#"'
SELECT is(ARRAY[nodes, edges, skipped_rows], '{6301,20777,0}', 'Gnutella08 has the counts in its own header')
FROM calt_define('gnutella', model => 'gnutella_model');

CREATE TABLE nethept (source bigint, target bigint);
\copy nethept FROM PROGRAM 'gzip -dc "$INFLUENCE_DATA/raw/NetHEPT-hep.txt.gz"' (FORMAT csv, DELIMITER ' ', HEADER)
SELECT is(ARRAY[nodes, edges, skipped_rows], '{15233,62752,27515}', 'NetHEPT has the documented counts')
FROM calt_define('nethept', model => 'nethept_model', directed => false);
SELECT set_eq($$SELECT source::bigint, target::bigint FROM calt_edges(model => 'nethept_model')$$,
  'SELECT * FROM (TABLE nethept UNION SELECT target, source FROM nethept) e WHERE source <> target',
  'and the edges that SQL finds');

\endif
\ir support/end.psql
