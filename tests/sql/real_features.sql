\ir support/begin_with_data.psql
\if :has_data

CREATE TABLE edges (source int, target int, weight float8);
CREATE TABLE node_features (node int, feature text);
CREATE TABLE seeds (seed_set text, node int);
CREATE VIEW seed_sets AS SELECT seed_set, array_agg(node) AS nodes FROM seeds GROUP BY 1;

\setenv INFLUENCE_SET gnutella
\set alpha 0.2
\ir support/load_network.psql
CREATE TABLE published (rank bigint, feature text, simpath_spread float8);
\copy published FROM PROGRAM 'cat "$INFLUENCE_DATA/gnutella/published_run.csv"' CSV HEADER
CREATE TABLE ours AS SELECT s.* FROM seed_sets, imfs_select(nodes, 50, 1e-5) s WHERE seed_set = 'paper';
SELECT results_eq('SELECT rank, feature FROM ours', 'SELECT rank, feature FROM published', 'gnutella: the published picks');
SELECT near(max(abs(o.simpath_spread - p.simpath_spread)), 0, 5.1e-5, 'gnutella: the published sums') FROM ours o JOIN published p USING (rank);

CREATE FUNCTION matches_reference(seeds text, k int, eta float8, pruned float8, simulated float8) RETURNS SETOF text AS $$
  SELECT unnest(ARRAY[near(simpath_spread, pruned, 1e-6, 'pruned sum ' || pruned),
                      near(spread, simulated, 2 * sampling_error + 0.001 * simulated, 'true spread ' || simulated)])
  FROM seed_sets, imfs_select(nodes, k, eta) WHERE seed_set = seeds AND rank = k
$$ LANGUAGE sql;
SELECT matches_reference('paper', 50, 1e-5, 43.937572, 43.95);

\setenv INFLUENCE_SET vk
\ir support/load_network.psql
SELECT matches_reference('paper', 50, 1e-4, 21.717367, 21.74);
SELECT matches_reference('top', 50, 1e-4, 40.030526, 40.30);

\setenv INFLUENCE_SET citation
\set alpha 0.19
\ir support/load_network.psql
SELECT matches_reference('top', 10, 1e-3, 185.884469, 213.5);
SELECT matches_reference('top', 50, 0.05, 306.734007, 1160);
SELECT cmp_ok(spread, '>=', 1155::float8, 'citation: the default method does as well')
FROM seed_sets, influence_spread(nodes, ARRAY(SELECT feature FROM imfs_select(nodes, 50)), tolerance => 0.002) WHERE seed_set = 'top';

\endif
\ir support/end.psql
