#include "core/evidence/wire.h"

namespace influence {

void WireWriter::ids(const IdDictionary& ids) {
  number(ids.numbers.size());
  for (uint64_t before = 0; const int64_t id : ids.numbers)
    number(static_cast<uint64_t>(id) - std::exchange(before, id));
  number(ids.texts.count());
  for (uint32_t index = 0; index < ids.texts.count(); ++index) {
    number(ids.texts.length(index));
    raw({ids.texts[index].data(), ids.texts.length(index)});
  }
}

void WireReader::fail() const {
  throw Error(
      Fault::kCorruptModel, what_ + " is malformed",
      "Only calt_train talks to calt_shard_statistics, and every server needs the same release of pg_influence.");
}

uint64_t WireReader::number() {
  checkpoint();
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(raw(1).front());
    value |= static_cast<uint64_t>(byte & 127) << shift;
    if (byte < 128) return value;
  }
  fail();
}

double WireReader::real() {
  double value = 0;
  std::memcpy(&value, raw(sizeof value).data(), sizeof value);
  return value;
}

std::string_view WireReader::raw(size_t length) {
  require(length <= rest_.size());
  return std::exchange(rest_, rest_.substr(length)).substr(0, length);
}

IdDictionary WireReader::ids() {
  IdAppender ids;
  std::optional<Id> before;
  const auto append = [&](const Id& id) {
    require(std::exchange(before, id) < id);
    ids.append(id);
  };
  uint64_t sum = 0;
  for (uint32_t left = count(); left > 0; --left) append(Id::of(static_cast<int64_t>(sum += number())));
  for (uint32_t left = count(); left > 0; --left) {
    const std::string_view text = raw(count());
    Id::Buffer buffer;
    require(Id::of(text, buffer) == Id{true, 0, text} && text.find('\0') == std::string_view::npos);
    append({true, 0, text});
  }
  return std::move(ids).finish();
}

}  // namespace influence
