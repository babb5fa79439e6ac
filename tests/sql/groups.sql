\ir support/begin.psql

-- Hubs 1 and 2 surely reach eight each of group a. Hub 3 reaches two of the four of b, and with jazz hub 4 reaches all
-- four. Nobody reaches 99.
CREATE TABLE stars AS
SELECT fan / 10 AS source, fan AS target, 1 AS weight, 0 AS boost FROM generate_series(10, 31) fan WHERE fan % 10 < 8
UNION ALL SELECT 4, 32, 0, 1 UNION ALL SELECT 4, 33, 0, 1 UNION ALL SELECT 4, 3, 0, 1;
CREATE TABLE interests AS SELECT unnest(ARRAY[3, 32, 33]) AS node, 'jazz' AS feature UNION VALUES (99, 'folk');
SELECT edges FROM calt_define('stars', 'interests', delay => '1 hour') \gset
SELECT edges FROM calt_define('stars', 'interests', 'ic', diffusion => 'ic', delay => '1 hour') \gset
CREATE TABLE ab AS SELECT target AS node, CASE WHEN target < 30 THEN 'a' ELSE 'b' END AS group FROM stars WHERE target > 9;
CREATE VIEW lost AS TABLE ab UNION VALUES (99, 'c');
CREATE VIEW overlapping AS TABLE ab UNION SELECT node, 'twenties' FROM ab WHERE node / 10 = 2;
CREATE VIEW many AS SELECT node, node AS group_id FROM ab;
CREATE FUNCTION picks(arguments text) RETURNS text AS $$
DECLARE
  nodes text;
BEGIN
  EXECUTE format($q$SELECT coalesce(string_agg(node, ' ' ORDER BY node), '') FROM influence_seeds(%s)$q$, arguments) INTO nodes;
  RETURN nodes;
END
$$ LANGUAGE plpgsql;

SELECT is(picks(arguments || ', model => ' || quote_literal(model)), nodes, model || ': ' || arguments) FROM (VALUES
  ($$2$$, '1 2'),
  ($$2, groups => 'ab', exclude => 2$$, '1 3'),
  ($$2, 'jazz', groups => 'ab', exclude => 1$$, '2 4'),
  ($$2, groups => 'overlapping'$$, '2 3'),
  ($$2, groups => 'lost', exclude => '99, 1'$$, '2 3'),
  ($$2, groups => 'lost', removed => '99, 1'$$, '2 3'),
  ($$3, groups => 'lost', exclude => 1$$, '2 3 99'),
  ($$2, groups => 'many'$$, '1 2'),
  ($$1, groups => 'ab', seeds => 1$$, '3'),
  ($$2, groups => 'SELECT 30 AS node, 1 AS "GROUP"', candidates => '1, 3, 4'$$, '1 3'),
  ($$1, groups => 'ab', seeds => 1, node_values => 'SELECT node, CASE node WHEN 33 THEN 9 ELSE 1 END AS value FROM ab'$$, '33'),
  ($$NULL, groups => 'ab', budget => 3, node_costs => 'SELECT * FROM (VALUES (1, 1), (2, 2), (3, 3), (32, 2)) c (node, cost)'$$, '1 32'),
  ($$2, groups => 'ab', seeds => 10, candidates => '1, 3, 32, 11', within => '1 microsecond'$$, '11 32'),
  ($$9, groups => 'ab', candidates => '1, 99'$$, '1 99'),
  ($$0, groups => 'ab'$$, '')
) cases (arguments, nodes), unnest(ARRAY['calt_model', 'ic']) model;

CREATE TABLE fair AS SELECT * FROM influence_seeds(2, exclude => 99,
  groups => $$TABLE lost UNION VALUES (12345, 'say "é"'), (NULL, 'x'), (1, NULL)$$);
SELECT near((shares ->> name)::float8, 0.5, 2 * (share_errors ->> name)::float8, 'the share of ' || name)
FROM fair, unnest(ARRAY['a', 'b']) name WHERE rank = 2;
SELECT is(shares - 'a' - 'b', '{"c": 0, "say \"é\"": null}', 'a group outside the model has no share') FROM fair WHERE rank = 2;
SELECT is(least_share, 0::float8, 'the least share is that of the group that nobody reaches') FROM fair WHERE rank = 2;
SELECT near(plain_spread - spread, 6, 0.5, 'fairness costs six nodes') FROM fair WHERE rank = 2;
SELECT is(num_nonnulls(guarantee, least_share, shares, share_errors, plain_spread), 0, 'only the last row has the shares')
FROM fair WHERE rank = 1;
SELECT is(num_nonnulls(least_share, shares, share_errors, plain_spread), 0, 'plain seeds have none') FROM influence_seeds(1);
SELECT is(count(DISTINCT node), (SELECT count(*) FROM calt_nodes()) - 1, 'seeds that no group needs are still chosen')
FROM influence_seeds((SELECT count(*) FROM calt_nodes()) - 1, groups => 'ab');

SELECT fails(format('SELECT influence_seeds(2, %s)', arguments), state, pattern) FROM (VALUES
  ($$groups => 'ab', draws => 5$$, '22023', 'takes no draws'),
  ($$groups => 'stars'$$, '42703', 'no column'),
  ($$groups => 'TABLE ab LIMIT 0'$$, '22000', 'no row'),
  ($$groups => 'SELECT 12345 AS node, 1 AS group'$$, '22000', 'no row'),
  ($$groups => 'ab', node_values => 'SELECT 1 AS node, 1 AS value'$$, '22000', 'worth 0'),
  ($$groups => 'SELECT 1 AS node, generate_series(0, 1000) AS group'$$, '54000', '1,000 groups')
) cases (arguments, state, pattern);

\ir support/end.psql
