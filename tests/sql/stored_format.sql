-- Models that an earlier release stored still mean the same.
\ir support/begin.psql
\ir ../fixtures/format_1.sql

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

\ir support/end.psql
