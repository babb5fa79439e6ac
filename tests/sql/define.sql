\ir support/begin.psql

CREATE TABLE plain (source int, target int);
INSERT INTO plain VALUES (1, 3), (2, 3), (3, 4), (3, 4), (4, 4), (5, NULL);
CREATE TABLE likes (node text, feature text);
INSERT INTO likes VALUES ('3', 'jazz'), ('3', 'rock'), ('4', 'jazz'), ('6', 'folk');

SELECT results_eq(
  $$SELECT model, method, diffusion, nodes, edges, features, skipped_rows FROM calt_define('plain')$$,
  $$VALUES ('public.calt_model', 'weighted_cascade', 'lt', 5::bigint, 3::bigint, 0::bigint, 3::bigint)$$,
  'a repeat, a self-loop and a NULL are skipped and counted');
SELECT results_eq('SELECT source, target, weight FROM calt_edges()',
  $$VALUES ('1', '3', 0.5::float8), ('2', '3', 0.5), ('3', '4', 1)$$, 'weighted cascade is 1 / in-degree');
SELECT results_eq($$SELECT in_degree, out_degree FROM calt_nodes() WHERE node = '3'$$, 'VALUES (2::bigint, 1::bigint)', 'degrees');
SELECT is((SELECT edges FROM calt_define('plain', directed => false)), 6::bigint, 'undirected edges count both ways');

SELECT is((SELECT method FROM calt_define('plain', 'likes', 'scaled', alpha => 0.1)), 'scaled_weighted_cascade',
  'interests make the scaled cascade the default');
SELECT near(weight, 0.05, 1e-12, 'no match gives x / d') FROM calt_edges(model => 'scaled') WHERE source = '1';
SELECT near(weight, 0.125, 1e-12, 'half a match is halfway on the logit scale') FROM calt_edges('jazz', 'scaled') WHERE source = '1';
SELECT near(weight, 0.25, 1e-12, 'a full match gives c x / d') FROM calt_edges('jazz, rock', 'scaled') WHERE source = '1';
SELECT edges FROM calt_define('plain', 'likes', 'scaled') \gset
SELECT near(weight, 0.5, 0, 'at c x = 1 any match gives 1 / d') FROM calt_edges('rock', 'scaled') WHERE source = '1';
SELECT results_eq($$SELECT feature, strength, audience FROM calt_features('scaled')$$,
  $$VALUES ('folk', 1::float8, 1::bigint), ('jazz', 1, 2), ('rock', 1, 1)$$, 'features');
SELECT set_eq($$SELECT node, feature FROM calt_node_features('scaled')$$, 'TABLE likes', 'interests come back');

CREATE TABLE given (source int, target int, weight float8, boost float8);
INSERT INTO given VALUES (1, 3, 0.5, 0.75), (2, 3, 0.25, NULL);
SELECT edges FROM calt_define('given', 'likes', 'lt') \gset
SELECT edges FROM calt_define('given', 'likes', 'ic', diffusion => 'IC') \gset
SELECT results_eq($$SELECT weight FROM calt_edges('jazz', 'lt')$$, 'VALUES (0.8::float8), (0.2)', 'LT caps, then rescales');
SELECT results_eq($$SELECT weight FROM calt_edges('jazz', 'ic')$$, 'VALUES (1::float8), (0.25)', 'IC only caps');

CREATE TABLE strong (node int, feature text, strength numeric);
INSERT INTO strong VALUES (3, 'rock', NULL), (1, 'jazz', 0.5), (3, 'jazz', NULL), (2, 'jazz', 0.5), (NULL, 'folk', 1e12), (3, 'pop', 0);
SELECT is((SELECT skipped_rows FROM calt_define('given', 'strong', 'strengths', diffusion => 'ic')), 0::bigint,
  'a row that only gives a strength is not skipped');
SELECT results_eq($$SELECT feature, strength, audience FROM calt_features('strengths')$$,
  $$VALUES ('folk', 1e12::float8, 0::bigint), ('jazz', 0.5, 3), ('pop', 0, 1), ('rock', 1, 1)$$, 'a strength is 1 unless a row gives it');
SELECT results_eq($$SELECT weight FROM calt_edges('jazz, pop', 'strengths')$$, 'VALUES (0.875::float8), (0.25)', 'a strength scales the boost');
SELECT fails(format($$SELECT calt_define('given', %L, 'bad')$$, format($$SELECT 3 node, 'jazz' feature, %L::float8 strength$$, strength)),
             '22000', 'feature "jazz" has strength') FROM unnest(ARRAY['-1', '1.1e12', 'NaN', 'Infinity']) strength;
SELECT fails($$SELECT calt_define('given', 'TABLE strong UNION ALL SELECT 4, ''jazz'', 2', 'bad')$$, '22000', 'strength 2 and also 0.5');
SELECT fails($$SELECT calt_define('given', 'SELECT *, ''high'' strength FROM likes', 'bad')$$, '42804', 'strength');
SELECT fails($$SELECT calt_define('plain', 'strong', 'bad')$$, '22000', 'scaled_weighted_cascade takes no strengths');

CREATE VIEW ring AS SELECT i AS source, i + 1 AS target FROM generate_series(1, 300) i;
SELECT edges FROM calt_define('ring', model => 'tri', weights => 'trivalency') \gset
SELECT edges FROM calt_define('SELECT * FROM ring WHERE source > 100 ORDER BY 1 DESC', model => 'part', weights => 'trivalency') \gset
SELECT edges FROM calt_define('ring', model => 'other', weights => 'trivalency', random_seed => 1) \gset
SELECT is((SELECT count(DISTINCT (base, boost)) FROM calt_edges(model => 'tri')), 9::bigint, 'trivalency draws all nine pairs');
SELECT set_has($$SELECT * FROM calt_edges(model => 'tri')$$, $$SELECT * FROM calt_edges(model => 'part')$$, 'an edge keeps its draw');
SELECT set_ne($$SELECT * FROM calt_edges(model => 'tri')$$, $$SELECT * FROM calt_edges(model => 'other')$$, 'the seed changes the draws');

SELECT fails(format($$SELECT calt_define('SELECT 1 source, 2 target, %s::float8 weight', model => 'bad')$$, weight), '22000', 'edge "1" -> "2"')
FROM unnest(ARRAY['1.5', '-0.1', $$''NaN''$$, 'NULL']) weight;
SELECT fails($$SELECT calt_define('TABLE given UNION SELECT 1, 3, 0.1, 0', model => 'bad')$$, '22000', 'edge "1" -> "3" is given twice');
SELECT fails($$SELECT calt_define('plain', weights => 'given')$$, '42703', 'weight');
SELECT fails($$SELECT calt_define('plain', weights => 'other')$$, '22023', 'weights');
SELECT fails($$SELECT calt_define('plain', alpha => 0)$$, '22023', 'alpha');
SELECT fails($$SELECT calt_define('plain', c => 'NaN')$$, '22023', 'c cannot');
SELECT fails($$SELECT calt_define('SELECT * FROM plain WHERE false', replace => true)$$, '22000', 'no usable row');

\ir support/end.psql
