#include "extension/input/log_sources.h"

#include <cmath>

#include "core/evidence/times.h"

namespace influence::pg {
namespace {

enum ActionColumn : uint8_t { kActor, kActedOn, kActedAt, kReferredBy };

std::vector<Column> action_columns(bool with_referrers) {
  std::vector<Column> columns{{"node"}, {"item"}, {"acted_at", ValueKind::kTime}};
  if (with_referrers) columns.push_back({"referred_by", ValueKind::kId, false});
  return columns;
}

enum FeatureColumn : uint8_t { kItem, kFeature, kShare };

std::vector<Column> feature_columns(bool with_shares) {
  std::vector<Column> columns{{"item"}, {"feature"}};
  if (with_shares) columns.push_back({"share", ValueKind::kNumber, false});
  return columns;
}

}  // namespace

ActionSource::ActionSource(const Call& call, bool with_referrers)
    : RowSource(call, "actions", action_columns(with_referrers)), has_referrers_(with_referrers && has(kReferredBy)) {}

void ActionSource::read_into(ActionCollector& collector, double until, const std::string& query) const {
  const auto add = [&](Row row) {
    if (is_after(row[kActedAt].number, until)) return;
    collector.add(row[kActor].id, row[kActedOn].id, row[kActedAt].number,
                  has_referrers_ ? row[kReferredBy].id : std::nullopt);
  };
  collector.in_batches([&] { read(query, add); });
}

double read_end_of_log(const Call& call) {
  if (call.is_null("as_of")) return HUGE_VAL;
  Value value;
  const ValueDecoder decoder(ValueKind::kTime, TIMESTAMPTZOID, "as_of");
  const Datum datum = call.datum("as_of");
  pg_call([&] { decoder.decode(datum, false, value); });
  return value.number.value_or(HUGE_VAL);
}

ItemFeatureSource::ItemFeatureSource(const Call& call, bool with_shares)
    : RowSource(call, "item_features", feature_columns(with_shares)), has_shares_(with_shares && has(kShare)) {}

std::optional<ItemFeatureSource> ItemFeatureSource::open(const Call& call, bool with_shares) {
  if (call.is_null("item_features")) return std::nullopt;
  try {
    return ItemFeatureSource(call, with_shares);
  } catch (const PostgresError& error) {
    if (error.data->sqlerrcode == ERRCODE_UNDEFINED_TABLE && call.text("item_features") == "item_features") {
      error.data->hint = pg_call([] {
        return pstrdup(
            "Say what each item is about with item_features => 'SELECT ... AS item, ... AS feature FROM ...', or "
            "pass item_features => NULL to ignore content.");
      });
    }
    throw;
  }
}

void ItemFeatureSource::read_into(CatalogCollector& collector) const {
  read([&](Row row) {
    collector.add(row[kItem].id, row[kFeature].id,
                  has_shares_ ? std::optional(row[kShare].number.value_or(NAN)) : std::nullopt);
  });
}

}  // namespace influence::pg
