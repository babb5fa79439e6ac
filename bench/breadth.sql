-- The inputs and calls of breadth.cpp. Each input is a schema with the same tables.

CREATE TABLE inputs (
  position serial, name text, shape text, nodes int, edges int, id_type text, features int, diffusion text
);
INSERT INTO inputs (name, shape, nodes, edges, id_type, features, diffusion) VALUES
  ('tiny',       'skewed',      30,      100, 'int',      10, 'lt'),
  ('medium_lt',  'skewed',   20000,   200000, 'text',     10, 'lt'),
  ('medium_ic',  'skewed',   20000,   200000, 'uuid', 100000, 'ic'),
  ('tenth_lt',   'skewed',  100000,  1000000, 'int',  100000, 'lt'),
  ('large_lt',   'skewed', 1000000, 10000000, 'int',  100000, 'lt'),
  ('large_ic',   'skewed', 1000000, 10000000, 'text',     10, 'ic'),
  ('chain_lt',   'chain',  1000000,   999999, 'int',      10, 'lt'),
  ('chain_ic',   'chain',  1000000,   999999, 'int',      10, 'ic'),
  ('star_lt',    'star',   1000000,   999999, 'int',      10, 'lt'),
  ('star_ic',    'star',   1000000,   999999, 'int',      10, 'ic'),
  ('clique_lt',  'clique',    1000,   999000, 'int',      10, 'lt'),
  ('clique_ic',  'clique',    1000,   999000, 'int',      10, 'ic');

-- The model "quiet" has cascades that die at once. Those of "wide" reach a large part of the graph from many seeds.
CREATE PROCEDURE make_input(input_name text) LANGUAGE plpgsql AS $$
DECLARE
  input inputs := (SELECT inputs FROM inputs WHERE name = input_name);
  id text := CASE input.id_type WHEN 'int' THEN '(%s)::int' WHEN 'text' THEN $id$'user' || (%s)$id$ ELSE 'md5((%s)::text)::uuid' END;
  skewed text := format('floor(%s * random() ^ 2.5)::bigint * 7919 %% %1$s', input.nodes);
  pairs text := CASE input.shape
    WHEN 'skewed' THEN format('SELECT %s, floor(%s * random())::int FROM generate_series(1, %s)', skewed, input.nodes, input.edges)
    WHEN 'chain' THEN format('SELECT i - 1, i FROM generate_series(1, %s) i', input.edges)
    WHEN 'star' THEN format('SELECT 0, i FROM generate_series(1, %s) i', input.edges)
    ELSE format('SELECT i, j FROM generate_series(0, %s) i, generate_series(0, %1$s) j WHERE i <> j', input.nodes - 1) END;
  any_feature text := format('floor(%s * random() ^ 3)::int', input.features);
  items int := least(10000, input.nodes);
BEGIN
  PERFORM setseed(0.25);
  EXECUTE format('CREATE UNLOGGED TABLE edges AS SELECT %s source, %s target FROM (%s) p (s, t)', format(id, 's'), format(id, 't'), pairs);
  EXECUTE format('CREATE UNLOGGED TABLE node_features AS SELECT %s node, %s feature FROM generate_series(0, %s) n, generate_series(1, 3)',
                 format(id, 'n'), any_feature, input.nodes - 1);
  EXECUTE format('CREATE UNLOGGED TABLE item_features AS SELECT item, %s feature FROM generate_series(1, %s) item, generate_series(1, 3)', any_feature, items);
  EXECUTE format('CREATE TABLE sets AS WITH some_nodes AS (SELECT ARRAY(SELECT target FROM (SELECT * FROM edges LIMIT 100000) e'
                 ' GROUP BY 1 ORDER BY md5(target::text)) nodes) SELECT ARRAY[%s] AS one, nodes[:20] AS few, nodes[:%s] AS many FROM some_nodes',
                 format(id, '0'), least(10000, input.nodes / 3));
  CREATE UNLOGGED TABLE texts AS
  SELECT item, string_agg('word' || chr(97 + feature % 26) || chr(97 + floor(26 * random() ^ 2)::int), ' ') AS body
  FROM item_features, generate_series(1, 15) GROUP BY item;
  CREATE TABLE plays AS SELECT item % 5 AS arm, random() AS reward FROM item_features;

  PERFORM calt_define('SELECT *, 0.002 weight, 0.004 boost FROM edges', 'node_features', 'quiet', diffusion => input.diffusion);
  PERFORM calt_define('edges', 'node_features', 'wide', diffusion => input.diffusion, alpha => 0.8);
  PERFORM calt_define('edges', model => 'truth', diffusion => 'ic');
  CREATE TABLE drafts AS SELECT * FROM item_features WHERE item <= 8 AND feature::text IN (SELECT feature FROM calt_features('wide'));
  CREATE UNLOGGED TABLE trials AS SELECT p.* FROM sets, generate_series(1, 3) r, influence_play(few, r, model => 'truth') p;

  -- About as many actions as edges: some sources act on an item, and a sample of their followers does so later.
  -- The clique gets fewer, since all its nodes are neighbours and training holds the items that neighbours share.
  EXECUTE format($sql$
    CREATE UNLOGGED TABLE actions AS
    WITH passed AS (SELECT source, target, 1 + (hashtext(source::text) & 1048575) %% %s AS item FROM edges WHERE random() < %s)
    SELECT source AS node, item, 0 AS acted_at FROM passed UNION ALL SELECT target, item, 1 + floor(100 * random())::int FROM passed
  $sql$, items, CASE input.shape WHEN 'clique' THEN 0.1 ELSE 0.5 END);

  -- The first 100 actions of items, as if they came after the log.
  CREATE TABLE thousand_live AS
  SELECT node, item, 1000 + acted_at AS acted_at
  FROM (SELECT *, row_number() OVER (PARTITION BY item ORDER BY acted_at), dense_rank() OVER (ORDER BY item) FROM actions) a
  WHERE row_number <= 100 AND dense_rank <= 1000;
  CREATE TABLE live AS SELECT * FROM thousand_live WHERE item = (SELECT min(item) FROM thousand_live);
END
$$;

-- `reads` lists the tables whose scan is part of the floor. Calls run in order, and may use the columns of `sets`.
CREATE TABLE calls (position serial, call text, reads text[]);
INSERT INTO calls (call, reads) VALUES
  ($$calt_define('edges', 'node_features', 'made')$$, '{edges,node_features}'),
  ($$calt_train('actions', method => 'caca', diffusion => :diffusion, holdout => 0)$$, '{edges,actions,item_features}'),
  ($$calt_train('actions', diffusion => :diffusion)$$, '{edges,actions,item_features}'),
  ($$calt_evaluate('actions')$$, '{actions,item_features}'),
  ($$calt_roc('actions')$$, '{actions,item_features}'),
  ($$calt_predict('actions')$$, '{actions,item_features}'),
  ($$calt_backtest('actions')$$, '{actions,item_features}'),
  ($$influence_credit('actions')$$, '{actions,item_features}'),
  ($$influence_forecast('live')$$, '{live,item_features}'),
  ($$influence_forecast('thousand_live')$$, '{thousand_live,item_features}'),
  ($$influence_next_adopters('live', 100)$$, '{live,item_features}'),
  ($$influence_next_adopters('thousand_live', 100)$$, '{thousand_live,item_features}'),
  ($$calt_diagnose('actions')$$, '{actions,item_features}'),
  ($$influence_trials('actions')$$, '{actions}'),
  ($$calt_info()$$, '{}'),
  ($$calt_nodes()$$, '{}'),
  ($$calt_features()$$, '{}'),
  ($$calt_node_features()$$, '{}'),
  ($$calt_edges()$$, '{}'),
  ($$influence_spread(few, '{0,1}', 'quiet', tolerance => 0.05)$$, '{}'),
  ($$influence_spread(one, '{0,1}', 'wide')$$, '{}'),
  ($$influence_spread(many, '{0,1}', 'wide')$$, '{}'),
  ($$influence_spread(few, '{0,1}')$$, '{}'),
  ($$influence_outcomes(few, '{0,1}', model => 'quiet')$$, '{}'),
  ($$influence_outcomes(one, '{0,1}', model => 'wide')$$, '{}'),
  ($$influence_outcomes(few, '{0,1}')$$, '{}'),
  ($$influence_compare(many, 'drafts', 'wide')$$, '{drafts}'),
  ($$imfs_gains(one, model => 'wide')$$, '{}'),
  ($$imfs_select(few, 10, model => 'quiet', tolerance => 0.05)$$, '{}'),
  ($$imfs_select(one, 5, model => 'wide')$$, '{}'),
  ($$imfs_select(many, 5, model => 'wide')$$, '{}'),
  ($$imfs_select(few, 5)$$, '{}'),
  ($$imfs_select(one, 5, :eta, 'wide')$$, '{}'),
  ($$influence_reach(one, '{0,1}', 'wide')$$, '{}'),
  ($$influence_simulate(many, '{0,1}', 'wide')$$, '{}'),
  ($$influence_seeds(50, '{0,1}', 'quiet')$$, '{}'),
  ($$influence_seeds(50, '{0,1}', 'wide')$$, '{}'),
  ($$influence_seeds(50, '{0,1}')$$, '{}'),
  ($$influence_block(few, 10, '{0,1}', model => 'quiet')$$, '{}'),
  ($$influence_block(few, 10, '{0,1}')$$, '{}'),
  ($$influence_seeds(50, '{0,1}', 'wide', groups => 'SELECT node, feature % 10 AS group FROM node_features')$$, '{node_features}'),
  ($$imfs_select(one, 1, model => 'wide', features => '{0,1}', goal => 'least')$$, '{}'),
  ($$influence_plan(10, 3, 'wide')$$, '{}'),
  ($$influence_next_seeds(few, few, model => 'wide')$$, '{}'),
  ($$influence_adaptivity(5, model => 'wide')$$, '{}'),
  ($$influence_play(few, model => 'truth')$$, '{}'),
  ($$influence_explore('trials', 10, 'truth')$$, '{trials}'),
  ($$influence_edge_estimates('trials', 'truth')$$, '{trials}'),
  ($$influence_ucb1('plays', '{0,1,2,3,4}')$$, '{plays}'),
  ($$calt_topics('texts', 10)$$, '{texts}'),
  ($$calt_topic_words('texts', 10)$$, '{texts}'),
  ($$calt_clusters('item_features')$$, '{item_features}'),
  ($$calt_holme_kim(:nodes, 10)$$, '{}');

CREATE VIEW cases AS
SELECT name AS input, reads,
       replace(replace(replace(call, ':diffusion', quote_literal(diffusion)), ':nodes', nodes::text), ':eta', '0.01') AS call
FROM inputs, calls
WHERE diffusion = 'lt' OR call NOT LIKE '%:eta%'
ORDER BY inputs.position, calls.position;
