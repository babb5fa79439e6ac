-- Models that an earlier release stored still mean the same.
\ir support/begin.psql
\ir ../fixtures/format_1.sql
\ir ../fixtures/format_2.sql
\ir ../fixtures/forecaster.sql

SELECT results_eq($$SELECT * FROM calt_edges('jazz', 'given_model')$$,
  $$VALUES ('1', '2', 0.5::float8, 0.75::float8, 1::float8), ('1', 'Zoë', 0.25, 0.125, 0.375 * (1 / 1.375::float8)),
           ('2', 'Zoë', 0.5, 0.5, 1 / 1.375::float8)$$, 'given weights under LT');
SELECT results_eq($$SELECT round(weight::numeric, 9) FROM calt_edges('jazz', 'sigmoid_model')$$,
  'VALUES (0.5), (0.125), (0.125)', 'the sigmoid');
SELECT results_eq($$SELECT round(weight::numeric, 9) FROM calt_edges('jazz', 'trained_model')$$,
  'VALUES (0.610232073), (0.500963359), (0.306308549)', 'learned weights and strengths');
SELECT results_eq($$SELECT feature, audience, adoptions FROM calt_features('trained_model')$$,
  $$VALUES ('7', 1::bigint, 1::bigint), ('jazz', 2, 4)$$, 'features');
SELECT results_eq($$SELECT method, diffusion, actions, max_delay, actions_source FROM calt_info('trained_model')$$,
  $$VALUES ('pooled', 'ic', 11::bigint, interval '1 hour', 'public.actions')$$, 'the summary');

SELECT results_eq($$SELECT round(base::numeric, 9), round(weight::numeric, 9) FROM calt_edges('jazz', 'pooled_model') LIMIT 2$$,
  'VALUES (0.512765756, 0.729716413), (0.384005551, 0.546477900)', 'format 2: weights with a general effect');
SELECT results_eq($$SELECT feature, round(effect::numeric, 9) FROM calt_node_features('pooled_model')$$,
  $$VALUES ('jazz', 0.423098957), ('news', -0.787992208)$$, 'effects');
SELECT near(spread, 2.906, 0.05, 'delays') FROM influence_spread(1, 'jazz', 'pooled_model', within => '1 hour');
SELECT results_eq($$SELECT actions, median_delay, round(influenced_share::numeric, 9) FROM calt_info('pooled_model')$$,
  $$VALUES (161::bigint, interval '00:57:13.23', 0.627328779)$$, 'the summary of the background');

-- The perceptrons' inputs are part of the format.
CREATE TABLE live AS SELECT node, 'new' AS item, timestamptz '2026-06-14 00:00+00' + hours * interval '1 hour' AS acted_at
FROM (VALUES (0, 0), (5, 1), (9, 3)) v (node, hours);
SELECT results_eq($$SELECT round(mean::numeric, 3), median, low, high
                    FROM influence_forecast('live', item_features => NULL, within => '6 hours', model => 'forecasting_model')$$,
  'VALUES (4.232, 4::float8, 3::float8, 6::float8)', 'a forecaster: the size');
SELECT results_eq($$SELECT node, round(probability::numeric, 3)
                    FROM influence_next_adopters('live', 3, item_features => NULL, model => 'forecasting_model')$$,
  $$VALUES ('1', 0.125), ('3', 0.095), ('14', 0.095)$$, 'the very next');
SELECT results_eq($$SELECT node, round(probability::numeric, 2)
                    FROM influence_next_adopters('live', 3, item_features => NULL, within => '6 hours', model => 'forecasting_model')$$,
  $$VALUES ('1', 0.13), ('3', 0.11), ('14', 0.11)$$, 'those within a time');

\ir support/end.psql
