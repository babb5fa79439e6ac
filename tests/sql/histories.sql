-- What training makes of as_of, linked_at, referred_by, a log without edges, and tied times.
\ir support/begin.psql
\ir support/small_log.psql

CREATE FUNCTION pairs(model regclass) RETURNS text AS $$
  SELECT string_agg(source || '>' || target, ' ' ORDER BY source, target) FROM calt_edges(model => model)
$$ LANGUAGE sql;

-- as_of
\set cut '2026-04-01 00:00+00'
SELECT format('SELECT * FROM actions WHERE acted_at <= %L', :'cut') AS early \gset
SELECT learned(quote_literal(:'early')) AS until_cut \gset
SELECT is(learned(format($$'TABLE actions UNION ALL VALUES (999, 999, timestamptz ''2026-05-01''), (1, NULL, ''2026-05-01'')', as_of => %L$$, :'cut')),
  :'until_cut', 'later rows leave no trace');
SELECT is(skipped_rows, 0::bigint, 'and are not counted') FROM calt_info('learned');
SELECT isnt(learned(format($$%L, as_of => '2026-04-08'$$, :'early')), :'until_cut', 'a silence before as_of is evidence');
SELECT is(learned($$'actions', as_of => 'infinity'$$), learned($$'actions'$$), 'infinity is the latest action');
SELECT fails($$SELECT calt_train('actions', as_of => '2027-04-08 00:00+00')$$, '22023', 'as_of is 365 days after .* spans only 19');
SELECT fails(format($$SELECT calt_train('actions', as_of => %L)$$, as_of), '22000', 'no usable row at or before as_of')
FROM unnest('{2020-01-01,-infinity}'::text[]) as_of;

-- linked_at
SELECT learned($$'actions'$$) AS always \gset
SELECT is(learned(format($$'actions', %L$$, 'SELECT *, ' || moment || ' AS linked_at FROM edges')), :'always', moment || ' means always')
FROM unnest(ARRAY['NULL::date', $$'-infinity'::timestamptz$$]) moment;
CREATE TABLE links AS SELECT *, timestamptz '2026-03-20 00:00+00' + (source + target) % 15 * interval '24 hours' AS linked_at FROM edges;
SELECT learned($$'actions', 'links'$$) AS linked \gset
CREATE VIEW firsts AS SELECT node, item, min(acted_at) AS acted_at FROM actions GROUP BY node, item;
SELECT is(adoptions, (SELECT count(DISTINCT (t.node, item)) FROM firsts s JOIN firsts t USING (item)
                      JOIN links ON (source, target) = (s.node, t.node) WHERE s.acted_at >= linked_at AND s.acted_at < t.acted_at),
  'an edge carries only what its source did since it was linked') FROM calt_info('learned');
SELECT is(learned($$'actions', 'SELECT source, target, linked_at + ''2 days'' AS linked_at FROM links UNION ALL TABLE links'$$), :'linked', 'the earliest of two rows counts');
SELECT is(learned($$'actions', 'TABLE links UNION ALL SELECT *, NULL FROM edges'$$), :'always', 'and NULL is earlier than any time');
SELECT is(learned($$'actions', 'TABLE links UNION ALL SELECT target, source, ''2030-01-01'' FROM edges'$$), :'linked', 'an edge from after the log is none');
SELECT is(learned($$'actions', 'links', directed => false$$),
          learned($$'actions', 'TABLE links UNION SELECT target, source, linked_at FROM links'$$), 'a friendship is linked both ways');
SELECT is(learned(format($$'actions', 'TABLE links UNION ALL VALUES (998, 999, timestamptz ''2026-04-02'')', as_of => %L$$, :'cut')),
          learned(format($$%L, %L$$, :'early', format('SELECT * FROM links WHERE linked_at <= %L', :'cut'))), 'as_of cuts the edges too');
SELECT fails(format($$SELECT calt_train('actions', %L)$$, 'SELECT *, ' || moment || ' AS linked_at FROM edges'), state, pattern) FROM (VALUES
  ('1.7e12', '22000', 'linked_at seems to be in milliseconds'),
  ($$'NaN'::float8$$, '22000', 'linked_at of NaN'),
  ($$'infinity'::date$$, '22000', 'edges has no usable row'),
  ($$'2026-01-01'::text$$, '42804', 'linked_at')) cases (moment, state, pattern);

-- referred_by
CREATE FUNCTION invited(invitations text, edges text DEFAULT NULL) RETURNS text AS $$
DECLARE
  summary calt_summary := calt_train(format('SELECT *, 1 AS item FROM (VALUES %s) v (referred_by, node, acted_at)', invitations),
                                     edges, NULL, model => 'invited', replace => true);
BEGIN
  RETURN format('%s; %s actions, %s influenced, %s skipped', pairs('invited'), summary.actions,
                round(summary.influenced_share::numeric, 2), summary.skipped_rows);
END
$$ LANGUAGE plpgsql;
SELECT is(invited(invitations), expected, description) FROM (VALUES
  ('(1, 2, 10), (1, 3, 20), (3, 4, 30)', '1>2 1>3 3>4; 4 actions, 0.75 influenced, 0 skipped', 'a table of invitations'),
  ('(NULL, 1, 0), (1, 2, 10), (1, 2, 10)', '1>2; 2 actions, 0.50 influenced, 1 skipped', 'a referrer with a row of its own'),
  ('(1, 1, 0), (1, 2, 10)', '1>2; 2 actions, 0.50 influenced, 0 skipped', 'a node does not refer itself'),
  ('(1, 2, 10), (2, 3, 10), (3, 4, 10)', '1>2 2>3 3>4; 4 actions, 0.75 influenced, 0 skipped', 'a chain within one tick'),
  ('(1, 2, 10), (2, 1, 20)', '1>2; 3 actions, 0.50 influenced, 0 skipped', 'a cycle starts with its earliest referrer'),
  ('(1, 2, 10), (2, 3, 10), (3, 1, 10)', '1>2 2>3 3>1; 3 actions, 0.67 influenced, 0 skipped', 'a tied cycle loses one referral'),
  ('(NULL, 3, 0), (3, 2, 10), (NULL, 1, 0), (1, 2, 20)', '3>2; 4 actions, 0.33 influenced, 0 skipped', 'only a first action has a parent')
) cases (invitations, expected, description);
SELECT is(invited('(1, 2, 10), (2, 3, 20)', $$SELECT * FROM (VALUES (1, 2, 15), (1, 4, 0), (2, 3, 99), (4, 3, 99)) v (source, target, linked_at)$$),
  '1>2 1>4 2>3; 3 actions, 0.67 influenced, 0 skipped', 'referrals join the given edges, whenever those were linked');
SELECT is(regexp_replace(invited((SELECT string_agg(format('(%s, %s, 10)', i, i + 1), ', ') FROM generate_series(1, 40) i),
                                 'SELECT i + 1 AS source, i AS target FROM generate_series(1, 40) i'), '.*; ', ''),
  '41 actions, 0.98 influenced, 0 skipped', 'a tied referral outranks the edge that runs against it');

-- edges => NULL. Each of the nodes up to 100 passes a third of its items on to one follower, among as much noise.
CREATE TABLE chain AS SELECT i AS source, i + 100 AS target FROM generate_series(1, 100) i;
CREATE TABLE noise AS SELECT node, item, item * 86400 + abs(hashint4(-node * 1000 - item)) % 864000 AS acted_at
FROM generate_series(1, 200) node, generate_series(1, 900) item WHERE hashint4(node * 1000 + item) % 15 = 0;
CREATE TABLE passes AS TABLE noise UNION ALL
SELECT target, item, acted_at + 1 + abs(hashint4(-acted_at)) % 7200 FROM noise JOIN chain ON source = node WHERE hashint4(acted_at) % 3 = 0;
SELECT is(edges_source, NULL, 'a model from a log alone') FROM calt_train('passes', NULL, NULL, model => 'inferred');
CREATE VIEW inferred_edges AS SELECT weight, target::int = source::int + 100 AS is_true FROM calt_edges(model => 'inferred');
SELECT cmp_ok(count(*), '>=', 90::bigint, 'most true edges are found') FROM inferred_edges WHERE is_true;
SELECT near(avg(weight), 1 / 3.0, 0.07, 'with their weight') FROM inferred_edges WHERE is_true;
SELECT near(sum(weight) FILTER (WHERE is_true) / sum(weight), 1, 0.1, 'and the others carry little') FROM inferred_edges;
SELECT near(influenced_share, 0, 0.02, 'edges that chance made show no influence') FROM calt_train('noise', NULL, NULL, model => 'of_noise');
SELECT fails($$SELECT calt_train('SELECT i AS node, 1 AS item, i AS acted_at FROM generate_series(1, 200000) i', NULL, NULL)$$,
  '22000', 'no edge can be inferred', 'one viral item shows no edge');
SELECT fails($$SELECT calt_train('passes', NULL, NULL, directed => false)$$, '22023', 'directed');

-- Dates
CREATE VIEW dated AS SELECT node, item, date '1970-01-01' + acted_at / 86400 AS acted_at FROM passes;
CREATE TABLE days AS SELECT node, item, min(acted_at) AS acted_at FROM dated GROUP BY node, item;
SELECT is(tied_actions, (SELECT count(*) FROM days s JOIN days t USING (item, acted_at) JOIN chain ON (source, target) = (s.node, t.node)),
  'dates are accepted, and their ties counted') FROM calt_train('dated', 'chain', NULL, model => 'by_day');
SELECT near(avg(weight), 1 / 3.0, 0.07, 'ties are no evidence against influence') FROM calt_edges(model => 'by_day');
SELECT ok(tied_actions = 0 AND influenced_low < influenced_share AND influenced_share < influenced_high
          AND median_delay BETWEEN '45 minutes' AND '75 minutes', 'exact times show the delay')
FROM calt_train('passes', 'chain', NULL, model => 'by_second');

DROP TABLE edges, actions, item_features CASCADE;
\ir ../../sql/examples/demo.sql
SELECT near(by_day.influenced_share, exact.influenced_share, 0.05, 'dates show the influence in the demo')
FROM calt_train('actions', model => 'exact', holdout => 0) exact,
     calt_train('SELECT node, item, (acted_at AT TIME ZONE ''UTC'')::date AS acted_at FROM actions', model => 'dated_demo', holdout => 0) by_day;
SELECT near((SELECT avg(weight) FROM calt_edges(model => 'dated_demo')) / avg(weight), 1, 0.1, 'and its weights')
FROM calt_edges(model => 'exact');

\ir support/end.psql
