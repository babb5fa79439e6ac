\ir support/begin.psql

-- Node 1 reaches 10 to 13 only with jazz, 20 and 21 only with folk, 30 only with rock, and 40 to 48 only with pop.
CREATE TABLE interests AS
SELECT node, (ARRAY['jazz', 'folk', 'rock', 'pop'])[node / 10] AS feature FROM generate_series(10, 48) node
WHERE node % 10 < (ARRAY[4, 2, 1, 9])[node / 10];
CREATE TABLE star AS SELECT 1 AS source, node AS target, 0 AS weight, 1 AS boost FROM interests;
SELECT edges FROM calt_define('star', 'interests', delay => '1 hour') \gset
SELECT edges FROM calt_define('star', 'interests', 'ic', diffusion => 'ic', delay => '1 hour') \gset
CREATE FUNCTION removals(arguments text) RETURNS text AS $$
DECLARE
  picks text;
BEGIN
  EXECUTE format($q$SELECT coalesce(string_agg(feature || ' ' || round(spread), ', ' ORDER BY rank), '')
    FROM imfs_select(1, %s, features => 'rock, folk, jazz', goal => 'least')$q$, arguments) INTO picks;
  RETURN picks;
END
$$ LANGUAGE plpgsql;

SELECT is(removals(arguments || ', model => ' || quote_literal(model)), picks, model || ': ' || arguments) FROM (VALUES
  ('1', 'jazz 4'),
  ('9', 'jazz 4, folk 2, rock 1'),
  ('0', ''),
  ($$1, exclude => 'jazz'$$, 'folk 6'),
  ($$2, candidates => 'pop, rock'$$, 'rock 7'),
  ($$1, removed => '10, 11, 12'$$, 'folk 3'),
  ($$1, node_values => 'SELECT 30 AS node, 9 AS value UNION SELECT 10, 2'$$, 'rock 2'),
  ($$1, within => '24 minutes'$$, 'jazz 2')
) cases (arguments, picks), unnest(ARRAY['calt_model', 'ic']) model;

SELECT results_eq($$SELECT feature, round(gain), round(simpath_spread), round(7 * lift), audience
  FROM imfs_select(1, 2, 0.01, features => 'rock, folk, jazz', goal => 'least')$$,
  $$VALUES ('jazz', -4::float8, 4::float8, 3::float8, 4::bigint), ('folk', -2, 2, 1, 2)$$, 'with eta');
SELECT is(feature, 'pop', 'the goal ''most'' is the default') FROM imfs_select(1, 1, features => 'jazz', goal => 'most');
SELECT is_empty($$SELECT * FROM imfs_select(1, 1, features => '{}', goal => 'least')$$, 'an empty message has nothing to take');

SELECT fails(format('SELECT imfs_select(1, 1, %s)', arguments), '22023', pattern) FROM (VALUES
  ($$goal => 'least'$$, 'needs features'),
  ($$goal => 'fewest'$$, 'goal'),
  ($$goal => 'least', features => 'jazz', method => 'monte_carlo'$$, 'only adds')
) cases (arguments, pattern);

\ir support/end.psql
