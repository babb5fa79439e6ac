// Named arrays as a sequence of checksummed chunks. docs/storage.md describes the format.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>

#include "core/base/error.h"
#include "core/base/frozen.h"

namespace influence {

static_assert(std::endian::native == std::endian::little, "stored models are little-endian");

inline constexpr uint32_t kFormatVersion = 2;  // the latest
inline constexpr size_t kChunkBytes = size_t{8} << 20;

[[noreturn]] void throw_corrupt(const std::string& problem);

struct ArchiveHeader {
  struct Section {
    std::array<char, 32> name;
    uint64_t bytes;
    uint64_t checksum;
  };
  std::array<char, 12> magic;
  uint32_t version;
};

class ArchiveWriter {
 public:
  // Keeps a view: the array must outlive the writer.
  template <class Array>
  void add(std::string_view name, const Array& values) {
    sections_.emplace_back(
        name, std::string_view(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()));
  }

  // Hands over chunk 0, the header, and then the others in order.
  void write(uint32_t version, const std::function<void(std::string_view chunk)>& store) const;

 private:
  std::vector<std::pair<std::string, std::string_view>> sections_;
};

class ArchiveReader {
 public:
  // The bytes of a chunk, valid until the next fetch.
  using Fetch = std::function<std::string_view(size_t chunk)>;

  ArchiveReader(size_t chunks, Fetch fetch);

  uint64_t bytes() const;
  bool has(std::string_view name) const { return find(name) != nullptr; }

  template <class T>
  void read(std::string_view name, Vec<T>& values) const {
    const Located section = locate(name);
    if (section.bytes % sizeof(T) != 0) throw_corrupt("array " + quote(name) + " has a broken length");
    values.resize(section.bytes / sizeof(T));
    copy(section, reinterpret_cast<char*>(values.data()));
  }

  template <class T>
  void read(std::string_view name, Frozen<T>& frozen) const {
    Vec<T> values;
    read(name, values);
    frozen = std::move(values);
  }

 private:
  struct Located : ArchiveHeader::Section {
    size_t first_chunk;
  };

  const Located* find(std::string_view name) const;
  Located locate(std::string_view name) const;
  void copy(const Located& section, char* destination) const;

  Fetch fetch_;
  Vec<Located> sections_;
};

}  // namespace influence
