// What must hold for any bytes. libFuzzer searches for a counterexample, and the core's tests try a fixed sample.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "core/forecast/forecast.h"
#include "core/graph/id_set.h"
#include "core/model/codec.h"
#include "core/model/weights.h"

namespace influence::tests {

using Chunks = std::vector<std::string>;

inline Chunks encode(const ModelData& model) {
  Chunks chunks;
  encode_model(model, [&](std::string_view chunk) { chunks.emplace_back(chunk); });
  return chunks;
}

inline ModelData decode(const Chunks& chunks) {
  return decode_model(ArchiveReader(chunks.size(), [&](size_t chunk) { return std::string_view(chunks[chunk]); }));
}

inline std::vector<std::string> parse_set(std::string_view text) {
  std::vector<std::string> elements;
  parse_id_set(text, [&](std::string_view element) { elements.emplace_back(element); });
  return elements;
}

// Any text survives as an element, and a set that parses means the same once it is written again.
inline bool set_round_trips(std::string_view text) {
  const auto survives = [](const std::vector<std::string>& elements) {
    std::string list;
    for (const std::string& element : elements) append_to_id_set(list, {true, 0, element});
    return parse_set(list) == elements && parse_set('{' + list + '}') == elements;
  };
  std::vector<std::string> elements{std::string(text)};
  if (!survives(elements)) return false;
  try {
    elements = parse_set(text);
  } catch (const Error& error) {
    return error.fault() == Fault::kInvalidSyntax || error.fault() == Fault::kNullArgument;
  }
  return survives(elements);
}

// An edit is four bytes: the array, the kind of change with the high bits of the position, its low bits and the new
// byte.
template <class Bytes>
void apply_edit(std::string_view edit, Bytes& bytes) {
  const auto byte = [&](size_t index) { return static_cast<uint8_t>(edit[index]); };
  if (byte(1) % 4 == 0 || bytes.empty()) return bytes.resize(byte(2), edit[3]);
  const size_t position = (size_t{byte(1)} / 4 * 256 + byte(2)) % bytes.size();
  if (byte(1) % 4 == 3) return bytes.resize(bytes.size() - position);
  bytes[position] = edit[3];
}

// Applies `edits` to a model's arrays and stores them under valid checksums, as the table's owner could.
inline Chunks tamper(const Chunks& chunks, std::string_view edits) {
  const ArchiveReader reader(chunks.size(), [&](size_t chunk) { return std::string_view(chunks[chunk]); });
  std::vector<std::pair<std::string, Vec<char>>> arrays;
  for (size_t at = sizeof(ArchiveHeader); at + sizeof(uint64_t) < chunks[0].size();
       at += sizeof(ArchiveHeader::Section)) {
    auto& [name, bytes] = arrays.emplace_back(&chunks[0][at], Vec<char>());
    reader.read(name, bytes);
  }
  for (; edits.size() >= 4; edits.remove_prefix(4))
    apply_edit(edits, arrays[static_cast<uint8_t>(edits[0]) % arrays.size()].second);
  ArchiveWriter writer;
  for (const auto& [name, bytes] : arrays) writer.add(name, bytes);
  Chunks tampered;
  ArchiveHeader header{};
  std::memcpy(&header, chunks[0].data(), sizeof header);
  writer.write(header.version, [&](std::string_view chunk) { tampered.emplace_back(chunk); });
  return tampered;
}

inline bool is_sound_forecast(const Outcomes& further) {
  return further.low >= 0 && further.low <= further.median && further.median <= further.high && further.high < kNever &&
         further.mean >= 0 && further.mean < kNever;
}

// Asks about items before, during and after any log of the tests, each with an actor whom the model does not know.
inline bool forecasts_soundly(const Model& model) {
  const NodeId stranger = model.nodes.size();
  Message features(model.features.size());
  std::iota(features.begin(), features.end(), 0);
  Vec<Event> actions;
  for (const double start : {-1e15, 1e13, 1e15})
    actions.insert(actions.end(), {{start, 0, 0}, {start + 1e6, stranger, 0}, {start + 1e9, stranger - 1, 0}});
  Vec<LiveItem> items;
  for (size_t first = 0; first < actions.size(); first += 3)
    items.push_back({Span<Event>(actions).subspan(first, 1 + first / 3), features, actions[first].time + 2e9});
  const Precision rough{0.3};
  bool sound = std::ranges::all_of(forecast_sizes(model, items, kNever, 0.9, rough), is_sound_forecast);
  for (const std::optional<double> horizon : {std::optional<double>(), {1e10}}) {
    for (const Vec<Adopter>& listed :
         forecast_adopters(model, items, {5, horizon, actions, size_t{stranger} + 1}, rough)) {
      for (const auto& [node, probability] : listed)
        sound = sound && node <= stranger && probability >= 0 && probability <= 1;
    }
  }
  return sound;
}

// It has an edge, findable ids, weights that are probabilities, delays that are a distribution and forecasts that are
// numbers.
inline bool is_sound_model(const Model& model) {
  bool sound = model.graph.edge_count() > 0 && model.derived<OutEdges>().values.size() == model.graph.edge_count();
  for (NodeId node = 0; node < model.nodes.size(); ++node) sound = sound && model.nodes.find(model.nodes[node]) == node;
  for (Message message; message.size() <= model.features.size(); message.push_back(message.size())) {
    for (const double weight : effective_weights(model, message)) sound = sound && weight >= 0 && weight <= 1;
  }
  if (!model.delays.are_known()) return sound;
  for (const double share : {0.0, 0.5, 0.999}) {
    const double delay = model.delays.quantile(share);
    if (!(delay >= 0 && delay < kNever)) return false;
    const double chance = model.delays.chance_within(delay);
    sound = sound && chance >= 0 && chance <= 1;
  }
  return sound && forecasts_soundly(model);
}

// The decoder refuses the chunks, or else gives a model that passes the check.
inline bool refused_or_sound(const Chunks& chunks, bool (*check)(const Model&) = is_sound_model) {
  ModelData data;
  try {
    data = decode(chunks);
  } catch (const Error& error) {
    return error.fault() == Fault::kCorruptModel || error.fault() == Fault::kUnsupported;
  }
  return check(Model(std::move(data)));
}

}  // namespace influence::tests
