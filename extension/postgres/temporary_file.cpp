#include "extension/postgres/temporary_file.h"

namespace influence::pg {
namespace {

// For use inside pg_call.
void require_whole(ssize_t done, size_t wanted, const char* verb) {
  if (done == static_cast<ssize_t>(wanted)) return;
  if (done >= 0 && errno == 0) errno = EIO;
  ereport(ERROR, errcode_for_file_access(), errmsg("could not %s a temporary file: %m", verb),
          errhint("Free some disk space, or raise pg_influence.memory_limit to keep the log in memory."));
}

}  // namespace

void TemporaryFile::write(uint64_t offset, Span<std::byte> bytes) {
  pg_call([&] {
    if (file_ < 0) {
      PrepareTempTablespaces();
      ResourceOwner current = std::exchange(CurrentResourceOwner, owner_);
      file_ = OpenTemporaryFile(false);
      CurrentResourceOwner = current;
    }
    char* data = const_cast<char*>(reinterpret_cast<const char*>(bytes.data()));
    require_whole(FileWrite(file_, data, bytes.size(), offset, WAIT_EVENT_BUFFILE_WRITE), bytes.size(), "write");
  });
}

void TemporaryFile::read(uint64_t offset, std::span<std::byte> bytes) {
  pg_call([&] {
    char* data = reinterpret_cast<char*>(bytes.data());
    require_whole(FileRead(file_, data, bytes.size(), offset, WAIT_EVENT_BUFFILE_READ), bytes.size(), "read");
  });
}

void TemporaryFile::close() {
  if (file_ >= 0) pg_call([&] { FileClose(std::exchange(file_, -1)); });
}

}  // namespace influence::pg
