\echo Use "CREATE EXTENSION pg_influence" to load this file. \quit

-- One type for every set argument. "any" would refuse untyped parameters, and overloads make literals ambiguous.
CREATE TYPE id_set;
CREATE FUNCTION id_set_in(cstring) RETURNS id_set AS 'textin' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION id_set_out(id_set) RETURNS cstring AS 'textout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION id_set_recv(internal) RETURNS id_set AS 'textrecv' LANGUAGE internal STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION id_set_send(id_set) RETURNS bytea AS 'textsend' LANGUAGE internal STABLE STRICT PARALLEL SAFE;
CREATE TYPE id_set (
  INPUT = id_set_in, OUTPUT = id_set_out, RECEIVE = id_set_recv, SEND = id_set_send,
  LIKE = pg_catalog.text, CATEGORY = 'S'
);
COMMENT ON TYPE id_set IS 'a set of nodes or features: an array, one id, or a string such as ''{1,2}'' or ''1, 2''';
COMMENT ON FUNCTION id_set_in(cstring) IS 'text input of id_set';
COMMENT ON FUNCTION id_set_out(id_set) IS 'text output of id_set';
COMMENT ON FUNCTION id_set_recv(internal) IS 'binary input of id_set';
COMMENT ON FUNCTION id_set_send(id_set) IS 'binary output of id_set';

CREATE CAST (pg_catalog.text AS id_set) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (pg_catalog.varchar AS id_set) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (pg_catalog.bpchar AS id_set) WITHOUT FUNCTION AS IMPLICIT;

DO $$
DECLARE
  id_type pg_catalog.text;
BEGIN
  FOREACH id_type IN ARRAY ARRAY[
    'int2', 'int4', 'int8', 'numeric', 'uuid',
    'int2[]', 'int4[]', 'int8[]', 'numeric[]', 'uuid[]', 'text[]', 'varchar[]', 'bpchar[]', 'name[]'
  ] LOOP
    EXECUTE pg_catalog.format($sql$
      CREATE FUNCTION to_id_set(pg_catalog.%1$s) RETURNS id_set
        AS 'MODULE_PATHNAME', 'id_set_cast' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
      COMMENT ON FUNCTION to_id_set(pg_catalog.%1$s) IS 'the implicit cast to id_set';
      CREATE CAST (pg_catalog.%1$s AS id_set) WITH FUNCTION to_id_set(pg_catalog.%1$s) AS IMPLICIT
    $sql$, id_type);
  END LOOP;
END
$$;

CREATE TYPE calt_summary AS (
  model text, trained_at timestamptz, method text, diffusion text,
  nodes bigint, edges bigint, features bigint, actions bigint, adoptions bigint, skipped_rows bigint,
  auc float8, auc_content_blind float8, held_out_items bigint, held_out_adoptions bigint, predicted_adoptions float8,
  items bigint, max_delay interval, interest_threshold float8, shards bigint, shard_bytes bigint,
  directed boolean, edges_source text, actions_source text, item_features_source text, node_features_source text
);

CREATE FUNCTION calt_define(
  edges text, node_features text DEFAULT NULL, model text DEFAULT 'calt_model', weights text DEFAULT NULL,
  diffusion text DEFAULT 'lt', directed boolean DEFAULT true, alpha float8 DEFAULT 0.2, c float8 DEFAULT 5,
  random_seed bigint DEFAULT 0, replace boolean DEFAULT false
) RETURNS SETOF calt_summary AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE ROWS 1;
COMMENT ON FUNCTION calt_define IS 'store a model whose weights are given or follow a rule';

CREATE FUNCTION calt_info(model regclass DEFAULT NULL)
RETURNS SETOF calt_summary AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 1;
COMMENT ON FUNCTION calt_info IS 'how and when a model was built, and how well it predicts';

CREATE TYPE calt_node AS (node text, in_degree bigint, out_degree bigint);
CREATE FUNCTION calt_nodes(model regclass DEFAULT NULL)
RETURNS SETOF calt_node AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_nodes IS 'the nodes of a model';

CREATE TYPE calt_feature AS (feature text, strength float8, audience bigint, adoptions bigint);
CREATE FUNCTION calt_features(model regclass DEFAULT NULL)
RETURNS SETOF calt_feature AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_features IS 'the features of a model';

CREATE TYPE calt_edge AS (source text, target text, base float8, boost float8, weight float8);
CREATE FUNCTION calt_edges(features id_set DEFAULT NULL, model regclass DEFAULT NULL, on_unknown text DEFAULT 'error')
RETURNS SETOF calt_edge AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_edges IS 'the edges of a model, with their effective weights for a message';

CREATE TYPE calt_node_feature AS (node text, feature text);
CREATE FUNCTION calt_node_features(model regclass DEFAULT NULL)
RETURNS SETOF calt_node_feature AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_node_features IS 'the interests of the nodes of a model';

CREATE FUNCTION calt_train(
  actions text, edges text DEFAULT 'edges', item_features text DEFAULT 'item_features', node_features text DEFAULT NULL,
  model text DEFAULT 'calt_model', method text DEFAULT 'pooled', diffusion text DEFAULT 'lt',
  max_delay interval DEFAULT NULL, directed boolean DEFAULT true, holdout float8 DEFAULT 0.2,
  min_auc float8 DEFAULT NULL, interest_threshold float8 DEFAULT NULL, random_seed bigint DEFAULT 0,
  replace boolean DEFAULT false
) RETURNS SETOF calt_summary AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE ROWS 1;
COMMENT ON FUNCTION calt_train IS 'learn a model from an action log, check it on held-out items and store it';

CREATE FUNCTION calt_shard_add_row(internal, bytea, "any", "any", "any")
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE;
COMMENT ON FUNCTION calt_shard_add_row IS 'part of calt_shard_statistics';
CREATE FUNCTION calt_shard_finish(internal) RETURNS bytea AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE;
COMMENT ON FUNCTION calt_shard_finish IS 'part of calt_shard_statistics';
CREATE AGGREGATE calt_shard_statistics(request bytea, node "any", item "any", acted_at "any") (
  SFUNC = calt_shard_add_row, STYPE = internal, FINALFUNC = calt_shard_finish, FINALFUNC_MODIFY = READ_WRITE
);
COMMENT ON AGGREGATE calt_shard_statistics(bytea, "any", "any", "any")
  IS 'what calt_train asks of each foreign partition of a log';
CREATE TYPE calt_prediction AS (node text, item text, probability float8, adopted boolean);
CREATE FUNCTION calt_predict(
  actions text, item_features text DEFAULT 'item_features', model regclass DEFAULT NULL,
  as_of timestamptz DEFAULT NULL, settle_time interval DEFAULT NULL
) RETURNS SETOF calt_prediction AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 100000;
COMMENT ON FUNCTION calt_predict IS 'the probability and the outcome of every exposure in a log';

CREATE TYPE calt_evaluation AS (
  auc float8, log_loss float8, exposures bigint, adoptions bigint, predicted_adoptions float8,
  items bigint, trained_items bigint, skipped_rows bigint
);
CREATE FUNCTION calt_evaluate(
  actions text, item_features text DEFAULT 'item_features', model regclass DEFAULT NULL,
  as_of timestamptz DEFAULT NULL, settle_time interval DEFAULT NULL
) RETURNS SETOF calt_evaluation AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 1;
COMMENT ON FUNCTION calt_evaluate IS 'how well a model predicts the exposures in a log';

CREATE TYPE calt_roc_point AS (threshold float8, false_positive_rate float8, true_positive_rate float8);
CREATE FUNCTION calt_roc(
  actions text, item_features text DEFAULT 'item_features', model regclass DEFAULT NULL, points bigint DEFAULT 100,
  as_of timestamptz DEFAULT NULL, settle_time interval DEFAULT NULL
) RETURNS SETOF calt_roc_point AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 100;
COMMENT ON FUNCTION calt_roc IS 'the ROC curve of a model on the exposures in a log';

CREATE TYPE calt_cascade AS (
  item text, seeds bigint, predicted float8, actual bigint, sampling_error float8, trained boolean
);
CREATE FUNCTION calt_backtest(
  actions text, item_features text DEFAULT 'item_features', model regclass DEFAULT NULL,
  tolerance float8 DEFAULT 0.1, random_seed bigint DEFAULT 0
) RETURNS SETOF calt_cascade AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_backtest IS 'the predicted and the actual size of the cascade of each item in a log';

CREATE TYPE calt_check AS (check_name text, figure float8, reference float8, verdict text, explanation text);
CREATE FUNCTION calt_diagnose(
  actions text, item_features text DEFAULT 'item_features', model regclass DEFAULT NULL, random_seed bigint DEFAULT 0
) RETURNS SETOF calt_check AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 5;
COMMENT ON FUNCTION calt_diagnose IS 'checks of whether a log supports a model of influence and of content';
CREATE TYPE influence_estimate AS (spread float8, sampling_error float8, simpath_spread float8);
CREATE FUNCTION influence_spread(
  seeds id_set, features id_set DEFAULT NULL, model regclass DEFAULT NULL, eta float8 DEFAULT NULL,
  node_values text DEFAULT NULL, tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0,
  on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_estimate AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 1;
COMMENT ON FUNCTION influence_spread IS 'how many nodes a message reaches from these seeds';

CREATE TYPE influence_draft AS (item text, features text, spread float8, sampling_error float8, gap_to_best float8);
CREATE FUNCTION influence_compare(
  seeds id_set, item_features text, model regclass DEFAULT NULL,
  node_values text DEFAULT NULL, tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0,
  on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_draft AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION influence_compare IS 'the spread of each draft message from these seeds, best first';

CREATE TYPE imfs_gain AS (feature text, gain float8, sampling_error float8);
CREATE FUNCTION imfs_gains(
  seeds id_set, features id_set DEFAULT NULL, eta float8 DEFAULT NULL, model regclass DEFAULT NULL,
  candidates id_set DEFAULT NULL, exclude id_set DEFAULT NULL,
  node_values text DEFAULT NULL, tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0,
  on_unknown text DEFAULT 'error'
) RETURNS SETOF imfs_gain AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION imfs_gains IS 'what each feature would add to the spread of a message';

CREATE TYPE imfs_pick AS (
  rank bigint, feature text, gain float8, spread float8, sampling_error float8, simpath_spread float8, lift float8,
  audience bigint
);
CREATE FUNCTION imfs_select(
  seeds id_set, k bigint, eta float8 DEFAULT NULL, model regclass DEFAULT NULL, method text DEFAULT 'auto',
  candidates id_set DEFAULT NULL, features id_set DEFAULT NULL, exclude id_set DEFAULT NULL,
  node_values text DEFAULT NULL, tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0,
  on_unknown text DEFAULT 'error'
) RETURNS SETOF imfs_pick AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION imfs_select IS 'the k features that carry a message furthest from these seeds';

CREATE TYPE influence_seed AS (
  rank bigint, node text, gain float8, spread float8, sampling_error float8, guarantee float8
);
CREATE FUNCTION influence_seeds(
  k bigint, features id_set DEFAULT NULL, model regclass DEFAULT NULL, epsilon float8 DEFAULT 0.01,
  candidates id_set DEFAULT NULL, seeds id_set DEFAULT NULL, exclude id_set DEFAULT NULL,
  node_values text DEFAULT NULL, node_costs text DEFAULT NULL, budget float8 DEFAULT NULL,
  tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_seed AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 50;
COMMENT ON FUNCTION influence_seeds IS 'the nodes that should get a message first';

CREATE TYPE influence_reached_node AS (node text, probability float8, sampling_error float8);
CREATE FUNCTION influence_reach(
  seeds id_set, features id_set DEFAULT NULL, model regclass DEFAULT NULL, runs bigint DEFAULT NULL,
  tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_reached_node AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION influence_reach IS 'the probability that a message reaches each node';

CREATE TYPE influence_activation AS (run bigint, step bigint, node text, parent text);
CREATE FUNCTION influence_simulate(
  seeds id_set, features id_set DEFAULT NULL, model regclass DEFAULT NULL, runs bigint DEFAULT 1,
  random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_activation AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION influence_simulate IS 'simulated cascades: who was activated, when and by whom';

CREATE TYPE influence_plan_pick AS (kind text, rank bigint, id text, spread float8, sampling_error float8);
CREATE FUNCTION influence_plan(
  k_seeds bigint, k_features bigint, model regclass DEFAULT NULL, candidates id_set DEFAULT NULL,
  exclude id_set DEFAULT NULL, feature_candidates id_set DEFAULT NULL, feature_exclude id_set DEFAULT NULL,
  seeds id_set DEFAULT NULL, features id_set DEFAULT NULL, node_values text DEFAULT NULL, node_costs text DEFAULT NULL,
  budget float8 DEFAULT NULL, epsilon float8 DEFAULT 0.01, tolerance float8 DEFAULT 0.01, random_seed bigint DEFAULT 0,
  on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_plan_pick AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 20;
COMMENT ON FUNCTION influence_plan IS 'seeds and features chosen together';

CREATE TYPE influence_wave_seed AS (rank bigint, node text, gain float8, total_gain float8, sampling_error float8);

CREATE FUNCTION influence_next_seeds(
  seeded id_set, active id_set, k bigint DEFAULT 1, feedback text DEFAULT 'full', features id_set DEFAULT NULL,
  model regclass DEFAULT NULL, epsilon float8 DEFAULT 0.01, candidates id_set DEFAULT NULL, exclude id_set DEFAULT NULL,
  node_values text DEFAULT NULL, node_costs text DEFAULT NULL, budget float8 DEFAULT NULL,
  tolerance float8 DEFAULT NULL, random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_wave_seed AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION influence_next_seeds IS 'the next wave of seeds, given who was seeded and who is active';

CREATE TYPE influence_adaptivity_gap AS (
  adaptive_spread float8, adaptive_error float8, nonadaptive_spread float8, nonadaptive_error float8,
  ratio float8, ratio_error float8, worlds bigint
);
CREATE FUNCTION influence_adaptivity(
  k bigint, feedback text DEFAULT 'full', worlds bigint DEFAULT NULL, features id_set DEFAULT NULL,
  model regclass DEFAULT NULL, batch bigint DEFAULT 1, epsilon float8 DEFAULT 0.01, candidates id_set DEFAULT NULL,
  exclude id_set DEFAULT NULL, node_values text DEFAULT NULL, random_seed bigint DEFAULT 0,
  on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_adaptivity_gap AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 1;
COMMENT ON FUNCTION influence_adaptivity IS 'how much further seeds reach when they wait for feedback';

CREATE FUNCTION influence_explore(
  trials text, k bigint, model regclass DEFAULT NULL, method text DEFAULT 'thompson', prior text DEFAULT 'none',
  features id_set DEFAULT NULL, epsilon float8 DEFAULT 0.01, candidates id_set DEFAULT NULL,
  exclude id_set DEFAULT NULL, node_values text DEFAULT NULL, node_costs text DEFAULT NULL, budget float8 DEFAULT NULL,
  tolerance float8 DEFAULT NULL, random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_wave_seed AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION influence_explore IS 'the seeds of the next round, while the weights are being learned from trials';

CREATE TYPE influence_edge_estimate AS (
  source text, target text, trials bigint, successes bigint, estimate float8, lower_bound float8, upper_bound float8
);
CREATE FUNCTION influence_edge_estimates(
  trials text, model regclass DEFAULT NULL, method text DEFAULT 'thompson', prior text DEFAULT 'none',
  features id_set DEFAULT NULL, on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_edge_estimate AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION influence_edge_estimates IS 'what the trials say about the weight of each edge';

CREATE TYPE influence_trial AS (round bigint, source text, target text, succeeded boolean);
CREATE FUNCTION influence_play(
  seeds id_set, round bigint DEFAULT 1, features id_set DEFAULT NULL, model regclass DEFAULT NULL,
  random_seed bigint DEFAULT 0, on_unknown text DEFAULT 'error'
) RETURNS SETOF influence_trial AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION influence_play IS 'the trials of one round, simulated in a known model';

CREATE TYPE influence_logged_trial AS (round bigint, source text, target text, succeeded boolean, item text);
CREATE FUNCTION influence_trials(actions text, model regclass DEFAULT NULL, max_delay interval DEFAULT NULL)
RETURNS SETOF influence_logged_trial AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION influence_trials IS 'the trials that an action log implies, with one round for each item';

CREATE TYPE influence_arm AS (rank bigint, arm text, plays bigint, mean_reward float8, upper_bound float8);
CREATE FUNCTION influence_ucb1(plays text, arms id_set, on_unknown text DEFAULT 'error')
RETURNS SETOF influence_arm AS 'MODULE_PATHNAME' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION influence_ucb1 IS 'the arms of a bandit, with the one to play next first';

CREATE TYPE calt_generated_edge AS (source bigint, target bigint);
CREATE FUNCTION calt_holme_kim(
  nodes bigint, links bigint DEFAULT 15, triangle_probability float8 DEFAULT 0.2, random_seed bigint DEFAULT 0
) RETURNS SETOF calt_generated_edge AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_holme_kim IS 'the edges, in both directions, of a random graph that resembles a social network';

CREATE TYPE calt_item_topic AS (item text, feature text, share float8);
CREATE FUNCTION calt_topics(
  texts text, topics bigint DEFAULT NULL, language text DEFAULT NULL, threshold float8 DEFAULT NULL,
  topic_words text DEFAULT NULL, weighting text DEFAULT NULL, top_terms bigint DEFAULT NULL,
  word_vectors text DEFAULT NULL, random_seed bigint DEFAULT 0
) RETURNS SETOF calt_item_topic AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_topics IS 'the topics of each text, fitted now or earlier, as item features';

CREATE TYPE calt_topic_word AS (
  feature text, rank bigint, word text, probability float8, stem text, weight float8, idf float8, language text
);
CREATE FUNCTION calt_topic_words(
  texts text, topics bigint DEFAULT NULL, language text DEFAULT NULL, weighting text DEFAULT NULL,
  top_terms bigint DEFAULT NULL, word_vectors text DEFAULT NULL, random_seed bigint DEFAULT 0
) RETURNS SETOF calt_topic_word AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_topic_words IS 'fit topics to texts and list their words, to read or to keep for calt_topics';

CREATE TYPE calt_item_cluster AS (item text, cluster text, distance float8, silhouette float8);
CREATE FUNCTION calt_clusters(
  item_features text, clusters bigint DEFAULT NULL, max_clusters bigint DEFAULT 200, random_seed bigint DEFAULT 0
) RETURNS SETOF calt_item_cluster AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_clusters IS 'group items with similar features, to find reposts that are not tagged';

