#include "core/model/archive.h"

#include <xxhash.h>

#include "core/base/parallel.h"

namespace influence {
namespace {

using Section = ArchiveHeader::Section;
constexpr std::string_view kMagic = "pg_influence";

size_t chunks_for(uint64_t bytes) { return bytes / kChunkBytes + (bytes % kChunkBytes != 0 ? 1 : 0); }

// Each chunk's hash seeds the next one's.
uint64_t extend_checksum(uint64_t checksum, std::string_view chunk) {
  checkpoint();
  return XXH3_64bits_withSeed(chunk.data(), chunk.size(), checksum);
}

template <class T>
void append(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
T take(std::string_view& bytes) {
  if (bytes.size() < sizeof(T)) throw_corrupt("its header is cut short");
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

}  // namespace

void throw_corrupt(const std::string& problem) {
  throw Error(Fault::kCorruptModel, "the stored model is damaged: " + problem,
              "Restore the table from a backup, or build the model again with replace => true.");
}

void ArchiveWriter::write(uint32_t version, const std::function<void(std::string_view)>& store) const {
  std::string header(kMagic);
  append(header, version);
  for (const auto& [name, bytes] : sections_) {
    Section section{{}, bytes.size(), 0};
    name.copy(section.name.data(), section.name.size() - 1);
    for (size_t at = 0; at < bytes.size(); at += kChunkBytes) {
      section.checksum = extend_checksum(section.checksum, bytes.substr(at, kChunkBytes));
    }
    append(header, section);
  }
  append(header, extend_checksum(0, header));
  store(header);
  for (const auto& [name, bytes] : sections_) {
    for (size_t at = 0; at < bytes.size(); at += kChunkBytes) store(bytes.substr(at, kChunkBytes));
  }
}

ArchiveReader::ArchiveReader(size_t chunks, Fetch fetch) : fetch_(std::move(fetch)) {
  if (chunks == 0) throw_corrupt("it has no header");
  const std::string_view whole = fetch_(0);
  std::string_view rest = whole;
  const auto header = take<ArchiveHeader>(rest);
  if (!whole.starts_with(kMagic)) throw_corrupt("its header is not that of a model");
  if (header.version > kFormatVersion) {
    throw Error(Fault::kUnsupported, "the stored model has format " + std::to_string(header.version),
                "A later release of pg_influence wrote it. Upgrade the extension.");
  }
  size_t next_chunk = 1;
  while (rest.size() > sizeof(uint64_t)) {
    sections_.push_back({take<Section>(rest), next_chunk});
    next_chunk += chunks_for(sections_.back().bytes);
    if (next_chunk > chunks) throw_corrupt("a chunk is missing");
  }
  const uint64_t checksum = extend_checksum(0, whole.substr(0, whole.size() - rest.size()));
  if (take<uint64_t>(rest) != checksum || header.version == 0) throw_corrupt("its header fails the checksum");
  if (next_chunk != chunks) throw_corrupt("it has chunks that its header does not list");
}

uint64_t ArchiveReader::bytes() const {
  uint64_t total = 0;
  for (const Located& section : sections_) total += section.bytes;
  return total;
}

const ArchiveReader::Located* ArchiveReader::find(std::string_view name) const {
  for (const Located& section : sections_) {
    if (name == std::string_view(section.name.data(), strnlen(section.name.data(), section.name.size())))
      return &section;
  }
  return nullptr;
}

ArchiveReader::Located ArchiveReader::locate(std::string_view name) const {
  if (!has(name)) throw_corrupt("array " + quote(name) + " is missing");
  return *find(name);
}

void ArchiveReader::copy(const Located& section, char* destination) const {
  uint64_t checksum = 0;
  for (size_t at = 0; at < section.bytes; at += kChunkBytes) {
    const std::string_view chunk = fetch_(section.first_chunk + at / kChunkBytes);
    if (chunk.size() != std::min<size_t>(kChunkBytes, section.bytes - at)) throw_corrupt("a chunk has the wrong size");
    checksum = extend_checksum(checksum, chunk);
    chunk.copy(destination + at, chunk.size());
  }
  if (checksum != section.checksum) throw_corrupt("an array fails its checksum");
}

}  // namespace influence
