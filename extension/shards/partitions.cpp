#include "extension/shards/partitions.h"

#include "extension/postgres/encoding.h"
#include "extension/shards/bytea_query.h"
#include "extension/storage/model_table.h"

namespace influence::pg {
namespace {

// Whether the caller may read every row. For use inside pg_call. The schema is checked through the SQL function, which
// is the same in all versions of PostgreSQL.
bool is_open(Oid table) {
  return pg_class_aclcheck(table, GetUserId(), ACL_SELECT) == ACLCHECK_OK &&
         DatumGetBool(DirectFunctionCall2(has_schema_privilege_id, ObjectIdGetDatum(get_rel_namespace(table)),
                                          CStringGetTextDatum("USAGE"))) &&
         check_enable_rls(table, InvalidOid, true) != RLS_ENABLED;
}

// The partitions that hold rows, if reading them directly gives the caller what reading `table` would. For use inside
// pg_call.
List* readable_partitions(Oid table) {
  if (get_rel_relkind(table) != RELKIND_PARTITIONED_TABLE) return NIL;
  List* tables = find_all_inheritors(table, AccessShareLock, nullptr);
  List* leaves = NIL;
  for (int index = 0; index < list_length(tables); ++index) {
    const Oid member = list_nth_oid(tables, index);
    if (member != table && get_rel_relkind(member) == RELKIND_PARTITIONED_TABLE) continue;
    if (!is_open(member)) return NIL;
    if (member != table) leaves = lappend_oid(leaves, member);
  }
  return leaves;
}

bool runs_remotely(const std::string& query) {
  const Bytes top = read_column("EXPLAIN " + query, {}, ColumnTypes::kRemote).front();
  return std::string_view(top.data(), top.size()).starts_with("Foreign Scan");
}

// One UNION ALL, whose foreign scans PostgreSQL runs at the same time on servers that are async_capable.
std::optional<Partitions> foreign_partitions(const ActionSource& actions, const std::string& aggregate) {
  const List* leaves = pg_call([&] { return readable_partitions(actions.relation()); });
  Partitions partitions;
  for (int index = 0; index < list_length(leaves); ++index) {
    const Oid leaf = list_nth_oid(leaves, index);
    const std::string name = table_name(leaf);
    if (pg_call([&] { return get_rel_relkind(leaf); }) != RELKIND_FOREIGN_TABLE) {
      partitions.local_tables.push_back(name);
      continue;
    }
    const std::string query =
        "SELECT " + aggregate + "($1, node, item, acted_at) FROM (" + actions.select_from(name) + ") AS shard";
    if (!runs_remotely(query)) {
      notify_unsharded(name +
                       " does not pack its own rows: install pg_influence "
                       "on its server, and add the server option extensions 'pg_influence'");
      return std::nullopt;
    }
    partitions.query += (partitions.query.empty() ? "" : " UNION ALL ") + query;
  }
  return partitions.query.empty() ? std::nullopt : std::optional(partitions);
}

// Writes one query that asks all workers at once, each about all its shards, so that a worker names an id once.
// run_command_on_shards could only send the same command to every shard, so this calls what it calls. The worker's
// connection would not see what this transaction wrote, so a lock that allows writing rules the workers out. The
// shard_name that every version has leaves out the schema public, which need not be on the worker's search_path.
constexpr const char* kWriteCitusQuery = R"sql(
SELECT convert_to(format(
  $q$SELECT CASE WHEN success THEN decode(result, 'hex') ELSE decode('00', 'hex') || convert_to(result, 'UTF8') END
     FROM master_run_on_worker(ARRAY[%s], ARRAY[%s], ARRAY[%s], true)$q$,
  string_agg(quote_literal(nodename), ', '), string_agg(nodeport::text, ', '), string_agg(command, ', ')), 'UTF8')
FROM (
  SELECT nodename, nodeport, format($q$%L || encode($1, 'hex') || %L$q$,
    'SELECT pg_catalog.encode(' || aggregate || $q$(pg_catalog.decode('$q$,
    $q$', 'hex'), node, item, acted_at), 'hex') FROM ($q$
      || string_agg(select_from || CASE cardinality(parse_ident(shard)) WHEN 1 THEN 'public.' ELSE '' END || shard,
                    ' UNION ALL ' ORDER BY shardid) || ') AS shard') AS command
  FROM given, LATERAL (
    SELECT DISTINCT ON (shardid) shardid, shard_name(log, shardid) AS shard, nodename, nodeport
    FROM pg_dist_partition JOIN pg_dist_shard USING (logicalrelid) LEFT JOIN pg_dist_shard_placement USING (shardid)
    WHERE logicalrelid = log AND partmethod = 'h' ORDER BY shardid, nodename, nodeport) shards
  WHERE NOT EXISTS (
    SELECT FROM pg_locks JOIN pg_dist_partition ON relation = logicalrelid WHERE pid = pg_backend_pid() AND mode <> 'AccessShareLock')
  GROUP BY aggregate, nodename, nodeport) workers
HAVING count(*) > 0)sql";

std::optional<Partitions> citus_workers(const ActionSource& actions, const std::string& aggregate) {
  if (pg_call([&] { return get_extension_oid("citus", true) == InvalidOid || !is_open(actions.relation()); }))
    return std::nullopt;
  const auto literal = [](const std::string& text) {
    return pg_string([&] { return quote_literal_cstr(server_cstring(text)); });
  };
  const std::string given = std::to_string(actions.relation()) + "::regclass, " + literal(aggregate) + ", " +
                            literal(actions.select_from(""));
  const std::vector<Bytes> query = read_column("SELECT * FROM (WITH given (log, aggregate, select_from) AS (VALUES (" +
                                               given + "))" + kWriteCitusQuery + ") written");
  if (query.empty()) return std::nullopt;
  return Partitions{{query.front().begin(), query.front().end()}, true, {}};
}

}  // namespace

std::optional<Partitions> find_partitions(const Call& call, const ActionSource& actions) {
  // The aggregate takes no referrer.
  if (actions.relation() == InvalidOid || actions.has_referrers()) return std::nullopt;
  const std::string aggregate = pg_string([&] {
    return quote_qualified_identifier(get_namespace_name(get_func_namespace(call.function())), "calt_shard_statistics");
  });
  const std::optional<Partitions> workers = citus_workers(actions, aggregate);
  return workers ? workers : foreign_partitions(actions, aggregate);
}

void notify_unsharded(const std::string& reason) { notify("reading every row of actions, since " + reason); }

}  // namespace influence::pg
