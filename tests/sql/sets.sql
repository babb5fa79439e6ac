-- Ids of every type, and the ways to write a set of them.
\ir support/begin.psql

CREATE EXTENSION citext;
CREATE DOMAIN account AS bigint;
CREATE DOMAIN email AS citext;
CREATE TYPE digit AS ENUM ('1', '2', '7');
CREATE FUNCTION id_of(expression text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM calt_define(format('SELECT %s AS source, ''t'' AS target', expression), model => 'one', replace => true);
  RETURN (SELECT source FROM calt_edges(model => 'one'));
END $$;
SELECT is(id_of(expression), id, expression) FROM (VALUES
  ('7::int2', '7'), ('7::int8', '7'), ('7.00', '7'), ('7::account', '7'), ($$'7'::digit$$, '7'), ($$'7'::char(5)$$, '7'),
  ($$'7'::name$$, '7'), ($$'Ann'::citext$$, 'Ann'), ('7.50', '7.5'), ('1e20', '100000000000000000000'), ($$'007'$$, '007'), ($$'Ünï 😀'$$, 'Ünï 😀'),
  ('-9223372036854775808', '-9223372036854775808'), ($$repeat('x', 100000)$$, repeat('x', 100000)),
  ($$'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'$$, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11')) cases (expression, id);

-- Nothing spreads, so the nodes of a cascade are its seeds.
CREATE TABLE ids AS SELECT unnest(ARRAY[
  '1', '2', '10', 'a', 'b', 'a, b', ' a', 'NULL', '', '{a}', '"', '\', 'it''s', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11']) AS id;
SELECT edges FROM calt_define($$SELECT id AS source, 'sink' AS target, 0 AS weight FROM ids$$) \gset
CREATE FUNCTION seeds(expression text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE nodes text[];
BEGIN
  EXECUTE format('SELECT array(SELECT node FROM influence_simulate(%s) ORDER BY node COLLATE "C")', expression) INTO nodes;
  RETURN nodes;
END $$;
SELECT is(seeds(expression), '{1,2}', expression) FROM unnest(ARRAY[
  'ARRAY[1, 2]', 'ARRAY[2, 1, 2]::int2[]', 'ARRAY[1, 2]::int8[]', 'ARRAY[1.0, 2.00]', 'ARRAY[[1], [2]]', $$ARRAY['1', '2']$$,
  $$ARRAY['1', '2']::char(4)[]$$, $$ARRAY['1', '2']::varchar[]$$, $$'{1,2}'$$, $$'1, 2'$$, $$'1, 2'::varchar$$,
  $$'[1, 2]'::jsonb::text$$, $$'[0:1]={1,2}'::int[]$$, 'ARRAY[1, 2]::account[]::text[]', '(SELECT array_agg(i) FROM generate_series(1, 2) i)',
  $$ARRAY[['1'], ['2']]::citext[]$$, $$'1, 2'::citext$$, $$id_set_of('{1,2}'::digit[])$$, $$id_set_of('{1,2}'::email[])$$,
  'id_set_of(ARRAY[1, 2]::account[])'
]) expression;
SELECT is(seeds(expression), '{1}', expression) FROM unnest(ARRAY['1', '1::int8', '1.0', '1::account', $$'1'::char(3)$$,
  $$'1'::name$$, $$'1'::email$$, $$id_set_of('1'::digit)$$, 'id_set_of(1::account)']) expression;
SELECT is(seeds(expression), '{}', expression) FROM unnest(ARRAY[$$''$$, $$'{}'$$, 'ARRAY[]::int[]']) expression;
SELECT is(seeds(format('ARRAY[%L]', id)), ARRAY[id], format('the element %L is never split', id)) FROM ids;
SELECT is(seeds(format('ARRAY[%L]::citext[]', id)), ARRAY[id], format('nor is %L as citext', id)) FROM ids;
SELECT is(seeds(format('%L', ARRAY[id])), ARRAY[id], format('nor is %L in an array sent as text', id)) FROM ids;
SELECT is(seeds($$'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'$$ || type), '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}', 'a uuid' || type)
FROM unnest(ARRAY['', '::uuid']) type;

PREPARE untyped AS SELECT spread FROM influence_spread($1);
SELECT results_eq($$EXECUTE untyped('{1,2,10}')$$, 'VALUES (3::float8)', 'an untyped parameter is a set');

SELECT fails('SELECT id_set_of(point(1, 2))', '42804', 'has type point');
SELECT fails('SELECT influence_spread(NULL)', '22004', 'seeds cannot be NULL');
SELECT fails('SELECT influence_spread(ARRAY[1, NULL])', '22004', 'contains NULL');
SELECT fails($$SELECT influence_spread('{1, 2')$$, '22P02', 'stray brace');
SELECT fails($$SELECT influence_spread('1, 01')$$, '22023', 'node "01" in seeds is not in the model');
SELECT fails($$SELECT influence_spread(1, 'jazz')$$, '22023', 'feature "jazz" in features is not in the model');
SELECT is((SELECT spread FROM influence_spread('1, 98, 99, 99', 'jazz', on_unknown => 'ignore')), 3::float8,
  'an ignored node has no edges, and an ignored feature no audience');

\ir support/end.psql
