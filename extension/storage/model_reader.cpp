#include "extension/storage/model_reader.h"

#include <list>
#include <mutex>

#include "core/model/codec.h"
#include "extension/storage/model_table.h"

namespace influence::pg {
namespace {

// The last few decoded models. Any thread may evict, when it runs into the memory limit.
class ModelCache {
 public:
  static ModelCache& instance() {
    static auto* const cache = new ModelCache;  // never destroyed: nothing of ours may run at exit
    return *cache;
  }

  std::shared_ptr<const Model> find(Oid table, const std::string& key) {
    const std::lock_guard lock(mutex_);
    entries_.remove_if([&](const Entry& entry) { return entry.table == table && entry.key != key; });
    const auto found = std::ranges::find(entries_, table, &Entry::table);
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.end(), entries_, found);
    return found->model;
  }

  void insert(Oid table, std::string key, std::shared_ptr<const Model> model) {
    const std::lock_guard lock(mutex_);
    entries_.push_back({table, std::move(key), std::move(model)});
    if (entries_.size() > kCapacity) entries_.pop_front();
  }

 private:
  static constexpr size_t kCapacity = 8;

  struct Entry {
    Oid table;
    std::string key;
    std::shared_ptr<const Model> model;
  };

  ModelCache() {
    host.release_memory = [] { return instance().evict_unused(); };
  }

  bool evict_unused() {
    const std::lock_guard lock(mutex_);
    const auto unused = std::ranges::find_if(entries_, [](const Entry& entry) { return entry.model.use_count() == 1; });
    if (unused == entries_.end()) return false;
    entries_.erase(unused);
    return true;
  }

  std::mutex mutex_;
  std::list<Entry> entries_;  // least recently used first
};

constexpr const char* kBuildHint =
    "Build a model with calt_train or calt_define, or name one with model => 'my_model'.";

Oid lock_model_table(const Call& call) {
  if (call.is_null("model") && InSecurityRestrictedOperation()) {
    throw Error(Fault::kInvalidArgument, "the model must be named here",
                "A materialized view is refreshed and restored without your search_path. Add model => 'calt_model'.");
  }
  const Oid table = call.is_null("model") ? pg_call([] { return RelnameGetRelid(kDefaultModel); })
                                          : DatumGetObjectId(call.datum("model"));
  if (table == InvalidOid || pg_call([&] {
        LockRelationOid(table, AccessShareLock);
        return !SearchSysCacheExists1(RELOID, ObjectIdGetDatum(table));
      })) {
    throw Error(Fault::kMissingModel,
                "model " + (call.is_null("model") ? quote(kDefaultModel) : std::to_string(table)) + " does not exist",
                kBuildHint);
  }
  return table;
}

}  // namespace

OpenModel open_model(const Call& call) {
  const Oid oid = lock_model_table(call);
  ModelTable table(oid);
  if (table.empty()) throw Error(Fault::kMissingModel, table.name() + " holds no model", kBuildHint);

  ModelCache& cache = ModelCache::instance();
  require_memory(0);  // the limit may have been lowered
  std::string key = table.version_key();
  std::shared_ptr<const Model> model = cache.find(oid, key);
  if (!model) {
    model = std::make_shared<const Model>(decode_model(table.archive()));
    cache.insert(oid, std::move(key), model);
  }
  return {std::move(model), table.name()};
}

}  // namespace influence::pg
