#include "extension/shards/shards.h"

#include "core/evidence/shard_rows.h"
#include "extension/postgres/encoding.h"
#include "extension/shards/bytea_query.h"
#include "extension/shards/partitions.h"

namespace influence::pg {
namespace {

void require_utf8(const IdDictionary& ids) {
  for (uint32_t index = 0; index < ids.texts.count(); ++index) {
    checkpoint();
    pg_call(
        [&] { pg_verify_mbstr(PG_UTF8, ids.texts[index].data(), static_cast<int>(ids.texts.length(index)), false); });
  }
}

// The server lacks the aggregate, its schema or its library, or does not let this role use them.
bool lacks_extension(int sqlstate) {
  return sqlstate == ERRCODE_UNDEFINED_FUNCTION || sqlstate == ERRCODE_UNDEFINED_SCHEMA ||
         sqlstate == ERRCODE_UNDEFINED_FILE || sqlstate == ERRCODE_INSUFFICIENT_PRIVILEGE;
}

// None if a server lets us down, where reading the rows in the ordinary way may still succeed.
std::optional<std::vector<Bytes>> ask_shards(const Partitions& partitions, const Bytes& request) {
  report_progress("waiting for the shards");
  std::string cause;
  try {
    std::vector<Bytes> answers =
        read_column(partitions.query, request, partitions.is_citus ? ColumnTypes::kLocal : ColumnTypes::kRemote);
    std::erase_if(answers, [](const Bytes& answer) { return answer.empty(); });
    const auto failure = std::ranges::find_if(answers, [](const Bytes& answer) { return answer.front() == 0; });
    if (!partitions.is_citus || failure == answers.end()) return answers;
    cause.assign(failure->begin() + 1, failure->end());
  } catch (const PostgresError& error) {
    if (partitions.is_citus || !lacks_extension(error.data->sqlerrcode)) throw;
    cause = pg_string([&] { return error.data->message; });
  }
  notify_unsharded("a shard could not pack its rows: " + cause);
  return std::nullopt;
}

}  // namespace

std::optional<ShardTraffic> read_shards(const Call& call, const ActionSource& actions, double as_of,
                                        ActionCollector& collector) {
  const std::optional<Partitions> partitions = find_partitions(call, actions);
  if (!partitions) return std::nullopt;
  std::optional<std::vector<Bytes>> answers = ask_shards(*partitions, make_shard_request(as_of));
  if (!answers) return std::nullopt;

  ShardTraffic traffic;
  for (Bytes& answer : *answers) {
    const CollectedRows collected = read_shard_answer({answer.data(), answer.size()});
    traffic.shards += collected.rows > 0 ? 1 : 0;
    traffic.bytes += std::exchange(answer, {}).size();
    require_utf8(collected.nodes);
    require_utf8(collected.items);
    collector.add_all(collected);
  }
  for (const std::string& table : partitions->local_tables) {
    const size_t before = collector.rows();
    actions.read_into(collector, as_of, actions.select_from(table));
    traffic.shards += collector.rows() > before ? 1 : 0;
  }
  return traffic;
}

}  // namespace influence::pg
