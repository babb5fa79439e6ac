-- The commands of docs/loading.md, on two graphs as they are published.
\ir support/begin_with_data.psql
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
