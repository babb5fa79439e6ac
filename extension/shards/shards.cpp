#include "extension/shards/shards.h"

#include "extension/postgres/encoding.h"
#include "extension/postgres/subtransaction.h"
#include "extension/storage/model_table.h"

namespace influence::pg {
namespace {

// For use inside pg_call. The privilege function is the one spelling that all versions share.
bool can_use_schema_of(Oid table) {
  return DatumGetBool(DirectFunctionCall2(has_schema_privilege_id, ObjectIdGetDatum(get_rel_namespace(table)),
                                          CStringGetTextDatum("USAGE")));
}

// The partitions that hold rows, if reading them directly gives the caller what reading `table` would. For use inside
// pg_call.
List* readable_partitions(Oid table) {
  if (table == InvalidOid || get_rel_relkind(table) != RELKIND_PARTITIONED_TABLE) return NIL;
  List* tables = find_all_inheritors(table, AccessShareLock, nullptr);
  List* leaves = NIL;
  for (int index = 0; index < list_length(tables); ++index) {
    const Oid member = list_nth_oid(tables, index);
    if (member != table && get_rel_relkind(member) == RELKIND_PARTITIONED_TABLE) continue;
    if (pg_class_aclcheck(member, GetUserId(), ACL_SELECT) != ACLCHECK_OK || !can_use_schema_of(member) ||
        check_enable_rls(member, InvalidOid, true) == RLS_ENABLED) {
      return NIL;
    }
    if (member != table) leaves = lappend_oid(leaves, member);
  }
  return leaves;
}

// Runs a query whose parameter is a bytea, and visits the first value of its result unless that is NULL.
void read_value(const std::string& query, const Bytes& parameter, const std::function<void(std::string_view)>& visit) {
  run_read_only([&] {
    Datum value = bytes_datum(parameter);
    const auto result = pg_call([&]() -> std::optional<std::string_view> {
      Oid type = BYTEAOID;
      bool is_null = true;
      set_config_option("jit", "off", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_LOCAL, true, 0, false);
      // Only a query that is not marked read-only may be an EXPLAIN, and only one that is keeps the call's snapshot.
      SPI_execute_with_args(server_cstring(query), 1, &type, &value, nullptr, query.starts_with("SELECT"), 0);
      if (SPI_processed > 0) value = SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &is_null);
      return is_null ? std::nullopt : std::optional(text_view(value));
    });
    if (result) visit(*result);
  });
}

bool runs_remotely(const std::string& query) {
  bool is_remote = false;
  read_value("EXPLAIN " + query, {}, [&](std::string_view top) { is_remote = top.starts_with("Foreign Scan"); });
  return is_remote;
}

void require_utf8(const IdDictionary& ids) {
  for (uint32_t index = 0; index < ids.texts.count(); ++index) {
    checkpoint();
    pg_call(
        [&] { pg_verify_mbstr(PG_UTF8, ids.texts[index].data(), static_cast<int>(ids.texts.length(index)), false); });
  }
}

// Thrown past a RemotePart by a partition without rows, for which an aggregate gives NULL.
struct NoRows {};

}  // namespace

Datum bytes_datum(const Bytes& bytes) {
  // Half of the largest value, since it travels in hexadecimal.
  if (bytes.size() > MaxAllocSize / 2 - 1024) {
    throw Error(Fault::kLimitExceeded, "a message to or from a shard exceeds 512 MB",
                "Use more partitions, or read the rows with actions => 'SELECT * FROM ...'.");
  }
  return pg_call([&] {
    return PointerGetDatum(cstring_to_text_with_len(bytes.empty() ? "" : bytes.data(), static_cast<int>(bytes.size())));
  });
}

Shards::Shards(const Call& call, const ActionSource& actions) {
  const List* leaves = pg_call([&] { return readable_partitions(actions.relation()); });
  const std::string aggregate = pg_string([&] {
    return quote_qualified_identifier(get_namespace_name(get_func_namespace(call.function())), "calt_shard_statistics");
  });
  std::vector<Partition> partitions;
  for (int index = 0; index < list_length(leaves); ++index) {
    const Oid leaf = list_nth_oid(leaves, index);
    const std::string name = table_name(leaf);
    const Partition& partition = partitions.emplace_back(Partition{
        name, "SELECT " + aggregate + "($1, node, item, acted_at) FROM (" + actions.select_from(name) + ") AS shard",
        pg_call([&] { return get_rel_relkind(leaf); }) == RELKIND_FOREIGN_TABLE});
    if (partition.is_foreign && !runs_remotely(partition.query)) {
      notify("reading every row of actions, since " + name +
             " does not compute its own statistics: install pg_influence "
             "on its server, and add the server option extensions 'pg_influence'");
      return;
    }
  }
  if (std::ranges::any_of(partitions, &Partition::is_foreign)) take_census(partitions);
}

void Shards::take_census(const std::vector<Partition>& partitions) {
  IdCollector items;
  for (const Partition& partition : partitions) {
    try {
      parts_.push_back(std::make_unique<RemotePart>(
          partition.name, [this, partition](const Bytes& request) { return ask(partition, request); }));
    } catch (const NoRows&) {
      continue;
    }
    const RemotePart& part = *parts_.back();
    require_utf8(part.nodes());
    require_utf8(part.items());
    const size_t if_disjoint = size_t{items.size()} + part.items().size();
    items.add_all(part.items());
    if (items.size() < if_disjoint) {
      notify("reading every row of actions, since its partitions share an item");
      parts_.clear();
      return;
    }
    rows_ += part.rows();
  }
  count_ = parts_.size();
}

Bytes Shards::ask(const Partition& partition, const Bytes& request) {
  report_progress("waiting for the shards");
  std::optional<Bytes> answer;
  read_value(partition.query, request, [&](std::string_view bytes) { answer.emplace(bytes.begin(), bytes.end()); });
  if (!answer && count_ == 0) throw NoRows{};
  if (!answer) answer.emplace();
  if (partition.is_foreign) bytes_ += request.size() + answer->size();
  return std::move(*answer);
}

void Shards::add_ids(IdCollector& nodes, IdCollector& items) const {
  for (const auto& part : parts_) {
    nodes.add_all(part->nodes());
    items.add_all(part->items());
  }
}

LogParts Shards::take_parts(const IdDictionary& nodes, const IdDictionary& items) {
  for (const auto& part : parts_) part->renumber(nodes, items);
  return {std::move_iterator(parts_.begin()), std::move_iterator(parts_.end())};
}

}  // namespace influence::pg
