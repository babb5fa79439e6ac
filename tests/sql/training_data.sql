\ir support/begin_with_data.psql
\if :has_data
CREATE TABLE edges (source int, target int);
CREATE TABLE log (node int, item int, acted_at timestamptz, held_out boolean);
CREATE TABLE item_features (item int, feature text);
CREATE VIEW actions AS SELECT * FROM log WHERE NOT held_out;

CREATE FUNCTION predicts(method text, diffusion text, least_auc float8, most_auc float8) RETURNS text AS $$
  SELECT calt_train('actions', method => method, diffusion => diffusion, holdout => 0);
  SELECT ok(auc BETWEEN least_auc AND most_auc AND predicted_adoptions / adoptions BETWEEN 0.88 AND 1.12 AND trained_items = 0,
            format('%s, %s: AUC %s, %s adoptions predicted of %s', method, diffusion, auc, predicted_adoptions, adoptions))
  FROM calt_evaluate('SELECT * FROM log WHERE held_out')
$$ LANGUAGE sql;

\copy edges FROM PROGRAM 'gzip -dc "$INFLUENCE_DATA/hepth/edges.csv.gz"' CSV HEADER
\copy log FROM PROGRAM 'gzip -dc "$INFLUENCE_DATA/hepth/actions.csv.gz"' CSV HEADER
\copy item_features FROM PROGRAM 'gzip -dc "$INFLUENCE_DATA/hepth/item_features.csv.gz"' CSV HEADER
SELECT predicts('caca', 'lt', 0.793, 0.813);
SELECT predicts('pooled', 'ic', 0.815, 1);
SELECT predicts('pooled', 'lt', 0.815, 1);

DROP TABLE calt_model;
TRUNCATE edges, log, item_features;
\copy edges FROM PROGRAM 'gzip -dc "$INFLUENCE_DATA/lastfm/edges.csv.gz"' CSV HEADER
\copy log FROM PROGRAM 'gzip -dc "$INFLUENCE_DATA/lastfm/actions.csv.gz"' CSV HEADER
\copy item_features FROM PROGRAM 'gzip -dc "$INFLUENCE_DATA/lastfm/item_features.csv.gz"' CSV HEADER
SELECT predicts('caca', 'lt', 0.869, 0.889);
SELECT predicts('pooled', 'ic', 0.92, 1);
SELECT predicts('pooled', 'lt', 0.92, 1);
SELECT is(count(*), 3::bigint, 'imfs_select answers in tag names')
FROM imfs_select(ARRAY[2, 275, 428], 3, 1e-4) WHERE feature IN (SELECT feature FROM item_features);
\endif
\ir support/end.psql
