#include "extension/input/log_sources.h"

#include <cmath>

namespace influence::pg {
namespace {

enum FeatureColumn : uint8_t { kItem, kFeature, kShare };

std::vector<Column> feature_columns(bool with_shares) {
  std::vector<Column> columns{{"item"}, {"feature"}};
  if (with_shares) columns.push_back({"share", ValueKind::kNumber, false});
  return columns;
}

}  // namespace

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
