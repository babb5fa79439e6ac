#include "extension/storage/model_reader.h"

#include <list>
#include <mutex>

#include "core/model/codec.h"
#include "extension/storage/copy_folder.h"
#include "extension/storage/model_table.h"
#include "extension/storage/shared_copy.h"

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

  // A mapping would keep a removed file on the disk. No worker runs now, so nothing else touches the entries.
  void forget_dropped() {
    entries_.remove_if([](const Entry& entry) {
      return !pg_call([&] { return SearchSysCacheExists1(RELOID, ObjectIdGetDatum(entry.table)); });
    });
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
  sweep_copies();
  cache.forget_dropped();
  require_memory(0);  // the limit may have been lowered
  std::string key = table.version_key();
  std::shared_ptr<const Model> model = cache.find(oid, key);
  if (!model) {
    // A small model is decoded in less time than a connection takes, and only one backend sees a temporary table.
    constexpr uint64_t kWorthSharing = 1 << 20;
    const ArchiveReader archive = table.archive();
    std::unique_ptr<Shelf> shelf;
    if (archive.bytes() >= kWorthSharing && pg_call([&] { return get_rel_persistence(oid); }) != RELPERSISTENCE_TEMP)
      shelf = std::make_unique<SharedCopy>(oid, key);
    ModelData data = decode_model(archive, shelf.get());
    model = std::make_shared<const Model>(std::move(data), std::move(shelf));
    cache.insert(oid, std::move(key), model);
  }
  return {std::move(model), table.name()};
}

}  // namespace influence::pg
