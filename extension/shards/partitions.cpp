#include "extension/shards/partitions.h"

#include "extension/postgres/encoding.h"
#include "extension/shards/bytea_query.h"
#include "extension/storage/model_table.h"

namespace influence::pg {
namespace {

// The caller may read every row. For use inside pg_call. The privilege function is the one spelling that all versions
// share.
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

std::vector<Partition> foreign_partitions(const ActionSource& actions, const std::string& aggregate) {
  const List* leaves = pg_call([&] { return readable_partitions(actions.relation()); });
  std::vector<Partition> partitions;
  for (int index = 0; index < list_length(leaves); ++index) {
    const Oid leaf = list_nth_oid(leaves, index);
    const std::string name = table_name(leaf);
    const bool is_foreign = pg_call([&] { return get_rel_relkind(leaf); }) == RELKIND_FOREIGN_TABLE;
    const Partition& partition = partitions.emplace_back(Partition{
        name, "SELECT " + aggregate + "($1, node, item, acted_at) FROM (" + actions.select_from(name) + ") AS shard",
        is_foreign ? Partition::kForeign : Partition::kLocal});
    if (is_foreign && !runs_remotely(partition.query)) {
      notify_unsharded(name +
                       " does not compute its own statistics: install pg_influence "
                       "on its server, and add the server option extensions 'pg_influence'");
      return {};
    }
  }
  if (std::ranges::count(partitions, Partition::kForeign, &Partition::kind) == 0) return {};
  return partitions;
}

// Lists a query for each worker, over all its shards, so that the graph travels to a worker once. run_command_on_shards
// could only send the same command to every shard, so this calls what it calls. The worker's connection would not see
// what this transaction wrote, so a lock that allows writing rules the workers out. The shard_name that every
// version has leaves out the schema public, which need not be on the worker's search_path.
constexpr const char* kListCitusWorkers = R"sql(
SELECT convert_to(format(
  $q$SELECT unnest(CASE WHEN success THEN ARRAY[decode(result, 'hex')] ELSE ARRAY['', convert_to(result, 'UTF8')] END)
     FROM master_run_on_worker(ARRAY[%L], ARRAY[%s], ARRAY[%L || encode($1, 'hex') || %L], false)$q$,
  nodename, nodeport,
  $q$SELECT pg_catalog.encode(pg_catalog.byteacat(pg_catalog.sha256(pg_catalog.numeric_send(pg_catalog.sum(pg_catalog.hash_record_extended(shard, 0)))), $q$
    || aggregate || $q$(pg_catalog.decode('$q$,
  $q$', 'hex'), node, item, acted_at)), 'hex') FROM ($q$
    || string_agg(select_from || CASE cardinality(parse_ident(shard)) WHEN 1 THEN 'public.' ELSE '' END || shard,
                  ' UNION ALL ' ORDER BY shardid) || ') AS shard'), 'UTF8')
FROM given, LATERAL (
  SELECT DISTINCT ON (shardid) shardid, shard_name(log, shardid) AS shard, nodename, nodeport
  FROM pg_dist_partition JOIN pg_dist_shard USING (logicalrelid) LEFT JOIN pg_dist_shard_placement USING (shardid)
  WHERE logicalrelid = log AND partmethod = 'h' ORDER BY shardid, nodename, nodeport) shards
WHERE NOT EXISTS (
  SELECT FROM pg_locks JOIN pg_dist_partition ON relation = logicalrelid WHERE pid = pg_backend_pid() AND mode <> 'AccessShareLock')
GROUP BY aggregate, nodename, nodeport ORDER BY nodename, nodeport)sql";

std::vector<Partition> citus_workers(const ActionSource& actions, const std::string& aggregate) {
  if (pg_call([&] { return get_extension_oid("citus", true) == InvalidOid || !is_open(actions.relation()); }))
    return {};
  const auto literal = [](const std::string& text) {
    return pg_string([&] { return quote_literal_cstr(server_cstring(text)); });
  };
  const std::string given = std::to_string(actions.relation()) + "::regclass, " + literal(aggregate) + ", " +
                            literal(actions.select_from(""));
  std::vector<Partition> workers;
  for (const Bytes& query : read_column("SELECT * FROM (WITH given (log, aggregate, select_from) AS (VALUES (" + given +
                                        "))" + kListCitusWorkers + ") workers")) {
    workers.push_back(
        {"Citus worker " + std::to_string(workers.size() + 1), {query.begin(), query.end()}, Partition::kCitusWorker});
  }
  return workers;
}

}  // namespace

std::vector<Partition> find_partitions(const Call& call, const ActionSource& actions) {
  if (actions.relation() == InvalidOid) return {};
  const std::string aggregate = pg_string([&] {
    return quote_qualified_identifier(get_namespace_name(get_func_namespace(call.function())), "calt_shard_statistics");
  });
  std::vector<Partition> workers = citus_workers(actions, aggregate);
  return workers.empty() ? foreign_partitions(actions, aggregate) : workers;
}

void notify_unsharded(const std::string& reason) { notify("reading every row of actions, since " + reason); }

}  // namespace influence::pg
