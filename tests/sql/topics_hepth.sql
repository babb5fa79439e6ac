\ir support/begin_with_data.psql
\if :has_data

CREATE TABLE texts (item int, body text);
CREATE TABLE edges (source int, target int);
CREATE TABLE actions (node int, item int, acted_at timestamptz, held_out boolean);
CREATE TABLE supplied (item int, feature text);
\copy texts FROM PROGRAM 'gzip -dc "$INFLUENCE_DATA/hepth/texts.csv.gz"' CSV HEADER
\copy edges FROM PROGRAM 'gzip -dc "$INFLUENCE_DATA/hepth/edges.csv.gz"' CSV HEADER
\copy actions FROM PROGRAM 'gzip -dc "$INFLUENCE_DATA/hepth/actions.csv.gz"' CSV HEADER
\copy supplied FROM PROGRAM 'gzip -dc "$INFLUENCE_DATA/hepth/item_features.csv.gz"' CSV HEADER

CREATE FUNCTION held_out_auc(features text) RETURNS float8 LANGUAGE sql AS $$
  SELECT calt_train('SELECT * FROM actions WHERE NOT held_out', item_features => features, holdout => 0, replace => true);
  SELECT auc FROM calt_evaluate('SELECT * FROM actions WHERE held_out', features) $$;

CREATE TABLE fitted AS SELECT * FROM calt_topics('texts');
SELECT near(count(*)::float8 / count(DISTINCT item), 3.5, 1.5, 'a few features for each item') FROM fitted;
SELECT cmp_ok(held_out_auc('fitted'), '>=', held_out_auc('supplied'), 'they predict as well as those of scikit-learn');

\endif
\ir support/end.psql
