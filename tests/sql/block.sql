\ir support/begin.psql

-- Source 0 surely reaches hubs 1 to 3. Hub 1 reaches 10 to 15, hub 2 reaches 20 to 23, and hub 3 reaches 30 to 38 only
-- with jazz. Node 99 is isolated.
CREATE TABLE stars AS
SELECT fan / 10 AS source, fan AS target, (fan < 30)::int AS weight, 1 AS boost
FROM generate_series(1, 38) fan WHERE fan <= 3 OR fan BETWEEN 10 AND 15 OR fan BETWEEN 20 AND 23 OR fan >= 30;
CREATE TABLE interests AS SELECT generate_series(30, 38) AS node, 'jazz' AS feature UNION VALUES (99, 'folk');
SELECT edges FROM calt_define('stars', 'interests', 'lt', delay => '1 hour') \gset
SELECT edges FROM calt_define('stars', 'interests', 'ic', diffusion => 'ic', delay => '1 hour') \gset
CREATE TABLE prices (node, cost) AS VALUES (1, 10), (2, 2), (3, 1), (10, 0);
CREATE TABLE tenths (node, cost) AS VALUES (1, 0.1), (2, 0.2);
CREATE FUNCTION blocked(arguments text) RETURNS text AS $$
DECLARE
  picks text;
BEGIN
  EXECUTE format($q$SELECT coalesce(string_agg(concat_ws(':', node, round(saved), round(spread)), ' ' ORDER BY rank), '')
                    FROM influence_block(%s)$q$, arguments) INTO picks;
  RETURN picks;
END
$$ LANGUAGE plpgsql;

SELECT is(blocked(format('%s, model => %L', arguments, model)), picks, model || ': ' || arguments) FROM (VALUES
  ('0, 2', '1:7:7 2:5:2'),
  ('0, 0', ''),
  ('0, 1000000000000', '1:7:7 2:5:2 3:1:1'),
  ('99, 3', ''),
  ($$'{}', 3$$, ''),
  ($$0, 1, 'jazz'$$, '3:10:13'),
  ($$0, 2, candidates => '0,2,99'$$, '2:5:9'),
  ($$'0,1', 1$$, '2:5:9'),
  ('0, 1, exclude => 1', '2:5:9'),
  ('0, 1, removed => 1', '2:5:2'),
  ('0, 1, removed => 0', ''),
  ($$0, 1, within => '1 year'$$, '1:7:7'),
  ($$0, 3, node_values => 'SELECT 21 AS node, 50 AS value', exclude => 21$$, '2:50:0'),
  ($$0, NULL, node_costs => 'prices', budget => 3$$, '2:5:9 3:1:8 10:1:7'),
  ($$0, NULL, node_costs => 'tenths', budget => 0.3$$, '1:7:7 2:5:2'),
  ($$0, NULL, node_costs => 'tenths', budget => 0.2999$$, '1:7:7'),
  ($$0, 1, node_costs => 'prices', budget => 10$$, '1:7:7'),
  ($$'0,nobody', 1, on_unknown => 'ignore'$$, '1:7:8')
) cases (arguments, picks), unnest('{lt,ic}'::text[]) model;

SELECT near(b.spread, s.spread, 2 * (b.sampling_error + s.sampling_error) + 1e-6, model || ': within agrees with influence_spread')
FROM unnest('{lt,ic}'::regclass[]) model, influence_block(0, 1, model => model, within => '1 hour') b,
     influence_spread(0, model => model, within => '1 hour', removed => b.node) s;

SELECT fails(format($$SELECT influence_block(%s, model => 'ic')$$, arguments), state, pattern) FROM (VALUES
  ('NULL, 1', '22004', 'sources'),
  ('0, NULL', '22004', 'k'),
  ('0, -1', '22023', 'k'),
  ($$'nobody', 1$$, '22023', 'in sources is not in the model'),
  ($$0, 1, candidates => 'nobody'$$, '22023', 'in candidates'),
  ('0, 1, epsilon => 0', '22023', 'epsilon'),
  ('0, 1, budget => 1', '22023', 'go together')
) cases (arguments, state, pattern);

\ir support/end.psql
