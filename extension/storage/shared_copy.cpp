// A file holds the arrays' lengths and then the arrays, each from a cache line on. It gets its name only when it is
// whole, and never changes, so a mapping needs no check and no lock. Nothing is synced, since no file outlives a crash.
#include "extension/storage/shared_copy.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "core/base/parallel.h"
#include "extension/postgres/settings.h"
#include "extension/storage/copy_folder.h"

namespace influence::pg {
namespace {

using Bundle = Shelf::Bundle;

constexpr size_t kCacheLine = 64;
// Beside the writers' class, and apart from those of SQL's advisory locks.
constexpr uint16 kCopyLockClass = 0x1F2;

size_t whole_lines(size_t bytes) { return (bytes + kCacheLine - 1) / kCacheLine * kCacheLine; }

// Where each array starts, and then the length of the file.
std::vector<size_t> lay_out(Span<uint64_t> lengths) {
  std::vector<size_t> starts{whole_lines(lengths.size_bytes())};
  for (const uint64_t length : lengths) starts.push_back(starts.back() + whole_lines(length));
  return starts;
}

struct OpenFile {
  OpenFile(const std::filesystem::path& path, int flags)
      : descriptor(pg_call([&] { return BasicOpenFile(path.c_str(), flags); })) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (descriptor >= 0) close(descriptor);
  }

  const int descriptor;
};

std::optional<Bundle> map_bundle(const std::filesystem::path& path, size_t count) {
  const OpenFile file(path, O_RDONLY);
  const off_t end = lseek(file.descriptor, 0, SEEK_END);
  if (end < static_cast<off_t>(count * sizeof(uint64_t))) return std::nullopt;
  const auto size = static_cast<size_t>(end);
  void* address = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor, 0);
  if (address == MAP_FAILED) return std::nullopt;
  const std::shared_ptr<char> mapping(static_cast<char*>(address), [size](char* start) { munmap(start, size); });
  madvise(address, size, MADV_HUGEPAGE);
  const Span<uint64_t> lengths(static_cast<const uint64_t*>(address), count);
  const std::vector<size_t> starts = lay_out(lengths);
  if (starts.back() != size) return std::nullopt;
  futimens(file.descriptor, nullptr);  // marks it as used lately
  Bundle bundle;
  for (size_t array = 0; array < count; ++array)
    bundle.emplace_back(std::shared_ptr<const char>(mapping, mapping.get() + starts[array]), lengths[array]);
  return bundle;
}

bool write_at(const OpenFile& file, Span<char> bytes, size_t start) {
  constexpr size_t kBytesAtOnce = size_t{4} << 20;
  for (size_t done = 0; done < bytes.size();) {
    checkpoint();
    const ssize_t written = pwrite(file.descriptor, &bytes[done], std::min(kBytesAtOnce, bytes.size() - done),
                                   static_cast<off_t>(start + done));
    if (written <= 0) return false;
    done += static_cast<size_t>(written);
  }
  return true;
}

// The file has no name until it is whole, so a cancel, a kill or a full disk leaves nothing behind.
void store_bundle(const std::filesystem::path& path, const Bundle& bundle) {
  std::vector<uint64_t> lengths;
  for (const Frozen<char>& array : bundle) lengths.push_back(array.size());
  const std::vector<size_t> starts = lay_out(lengths);
  if (!make_room_for_copy(path, starts.back())) return;
  const OpenFile file(path.parent_path(), O_TMPFILE | O_WRONLY);
  // Reserved at once, so that reading the padding never needs a block that a full disk lacks.
  bool is_whole = file.descriptor >= 0 &&
                  (errno = posix_fallocate(file.descriptor, 0, static_cast<off_t>(starts.back()))) == 0 &&
                  write_at(file, {reinterpret_cast<const char*>(lengths.data()), lengths.size() * sizeof(uint64_t)}, 0);
  for (size_t array = 0; array < bundle.size(); ++array)
    is_whole = is_whole && write_at(file, bundle[array], starts[array]);
  const std::string handle = "/proc/self/fd/" + std::to_string(file.descriptor);
  if (is_whole && linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0) return;
  const int cause = errno;
  pg_call([&] {
    errno = cause;
    ereport(LOG, errcode_for_file_access(),
            errmsg("pg_influence could not share a model through \"%s\": %m", path.c_str()));
  });
}

}  // namespace

SharedCopy::SharedCopy(Oid table, std::string_view version_key)
    : table_(table), version_(XXH3_64bits(version_key.data(), version_key.size())) {}

Bundle SharedCopy::share(const std::string& name, size_t count, const std::function<Bundle()>& make) {
  if (shared_limit() == 0) return make();
  const std::filesystem::path path = copy_path(table_, version_, name);
  if (std::optional<Bundle> bundle = map_bundle(path, count)) return std::move(*bundle);
  if (name.starts_with(Shelf::kPassing) && access(path.c_str(), F_OK) != 0) {
    // An empty file says that they have been wanted.
    if (make_room_for_copy(path, 0)) {
      const OpenFile mark(path, O_CREAT | O_WRONLY);
    }
    return make();
  }

  // When a pool starts, one connection works and the others wait for it. An error ends the lock with its transaction.
  LOCKTAG tag;
  SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, table_,
                       static_cast<uint32>(XXH3_64bits_withSeed(name.data(), name.size(), version_)), kCopyLockClass);
  pg_call([&] { LockAcquire(&tag, ExclusiveLock, false, false); });
  std::optional<Bundle> bundle = map_bundle(path, count);
  if (!bundle) {
    const Bundle made = make();
    store_bundle(path, made);
    bundle = map_bundle(path, count).value_or(made);
  }
  pg_call([&] { LockRelease(&tag, ExclusiveLock, false); });
  return std::move(*bundle);
}

}  // namespace influence::pg
