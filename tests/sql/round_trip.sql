-- A model that is rebuilt from its own listings gives the same answers.
\ir support/begin.psql
\ir ../fixtures/world.sql
CALL make_world(200);

CREATE FUNCTION same_answers(original text, seeds text, features text) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT near(max(abs(a.weight - b.weight)), 0, 1e-12, format('%s: weights for {%s}', original, features))
  FROM calt_edges(features, original::regclass) a JOIN calt_edges(features, 'copy'::text::regclass) b USING (source, target)
  UNION ALL
  SELECT near(b.spread, a.spread, 1e-9, format('%s: spread for {%s}', original, features))
  FROM influence_spread(seeds, features, original::regclass) a, influence_spread(seeds, features, 'copy'::text::regclass) b
$$;

SELECT cmp_ok(count(DISTINCT strength), '>', 1::bigint, 'the learned strengths differ') FROM calt_features();
SELECT edges FROM calt_define($$SELECT source, target, base AS weight, boost FROM calt_edges()$$, $$SELECT * FROM calt_node_features()$$, 'copy') \gset
SELECT same_answers('calt_model', '1,2,3', 'f1,f2,f3');

CREATE VIEW effects AS SELECT * FROM (VALUES (2, 'liked', 1, 0.5), (NULL, 'dull', NULL, ln(0.5))) v (node, feature, strength, effect);
SELECT edges FROM calt_define('SELECT 1 source, 2 target, 0.1 weight, 0.2 boost', 'effects', 'with_effects') \gset
SELECT near(weight, 0.5 * (1.5 * 0.1 + 0.2), 1e-12, 'an attraction adds to a match, and a deterrent takes its share of both')
FROM calt_edges('liked,dull', 'with_effects');
SELECT is(array_agg(feature), '{dull}', 'an effect without an audience is listed') FROM calt_node_features('with_effects') WHERE node IS NULL;
SELECT throws_ok($$SELECT calt_define('edges', 'effects', 'refused', 'weighted_cascade')$$, '22000', NULL, 'a rule that has no use for effects refuses them');

-- The manual's recipe, on every kind of model. Each has a node without edges and a feature without an audience.
INSERT INTO edges VALUES (1000, NULL);
INSERT INTO weighted_edges VALUES (1000, NULL);
INSERT INTO node_features VALUES (NULL, 'unloved');
SELECT count(*) FROM (
  SELECT calt_train('actions', node_features => 'node_features', model => 'pooled_ic', diffusion => 'ic')
  UNION ALL SELECT calt_train('actions', node_features => 'node_features', model => 'caca', method => 'caca')
  UNION ALL SELECT calt_define('weighted_edges', 'node_features', rule, rule, alpha => 0.1, c => 3)
  FROM unnest('{given,weighted_cascade,trivalency,scaled_weighted_cascade}'::text[]) rule
  UNION ALL SELECT calt_define('edges', 'node_features', 'scaled_evenly', diffusion => 'ic', c => 3)) made \gset

CREATE FUNCTION survives(original text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM calt_define(
    format('SELECT source, target, base AS weight, boost FROM calt_edges(model => %L)', original),
    format('SELECT * FROM calt_node_features(%1$L)
            UNION ALL SELECT NULL, feature, strength, NULL FROM calt_features(%1$L)
            UNION ALL SELECT node, NULL, NULL, NULL FROM calt_nodes(%1$L)', original),
    'copy', CASE method WHEN 'scaled_weighted_cascade' THEN method END, diffusion, alpha => 1, c => 3, replace => true)
  FROM calt_info(original);
  RETURN QUERY SELECT results_eq(format('SELECT %s(%L)', listing, 'copy'), format('SELECT %s(%L)', listing, original), original || ': ' || listing)
  FROM unnest('{calt_nodes,calt_node_features}'::text[]) listing;
  RETURN QUERY SELECT same_answers(original, '1,2,1000', features)
  FROM unnest(ARRAY['', 'f1,unloved', (SELECT string_agg(DISTINCT feature, ',') FROM node_features)]) features;
END $$;
SELECT survives(original)
FROM unnest('{pooled_ic,caca,given,weighted_cascade,trivalency,scaled_weighted_cascade,scaled_evenly}'::text[]) original;

\ir support/end.psql
