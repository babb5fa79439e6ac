#include "core/topics/topic_model.h"

#include "core/topics/fit_topics.h"

namespace influence {
namespace {

constexpr int kLabellingRounds = 8;
constexpr double kDefaultThreshold = 0.1;

// Within these, no product of single-precision numbers overflows or vanishes.
constexpr double kLargestWeight = 1e12;
constexpr double kSmallestIdf = 1e-12;

[[noreturn]] void throw_bad_row(std::string_view stem, const std::string& problem, const char* hint) {
  throw Error(Fault::kInvalidData, "stem " + quote(stem) + " has " + problem + " in topic_words", hint);
}

void append_shares(Span<float> weights, std::optional<double> threshold, Bags& shares) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const double least = threshold ? *threshold : std::min(kDefaultThreshold, std::ranges::max(weights) / total / 2);
  const auto first = std::ssize(shares.values);
  for (FeatureId feature = 0; feature < weights.size(); ++feature) {
    const auto share = static_cast<float>(weights[feature] / total);
    if (share > least) shares.values.push_back({feature, share});
  }
  std::sort(shares.values.begin() + first, shares.values.end(), is_heavier);
}

}  // namespace

void TopicModelBuilder::add(const Id& feature, std::string_view stem, double weight, std::optional<double> idf) {
  if (!(weight >= 0 && weight <= kLargestWeight)) {
    throw_bad_row(stem, "weight " + format_number(weight), "Give weights from 0 to 1e12.");
  }
  if (idf && !(*idf >= kSmallestIdf && *idf <= kLargestWeight)) {
    throw_bad_row(stem, "idf " + format_number(*idf), "Give an idf from 1e-12 to 1e12, or NULL.");
  }
  const uint32_t number = weights_.number(word_id(stem));
  const auto own_idf = static_cast<float>(idf.value_or(0));
  if (number == idf_.size()) idf_.push_back(own_idf);
  if (idf_[number] != own_idf) throw_bad_row(stem, "two different idf", "Pass the rows of one fit.");
  weights_.add(feature, std::array{Term{number, static_cast<float>(weight)}});
}

std::optional<TopicModel> TopicModelBuilder::build() && {
  if (idf_.empty()) return std::nullopt;
  KeyedBags built = std::move(weights_).build();
  const uint32_t features = built.keys.size();
  const uint32_t terms = built.terms.size();
  if (features > kMostTopics) {
    throw Error(Fault::kLimitExceeded, "topic_words has " + std::to_string(features) + " features",
                "Keep at most " + std::to_string(kMostTopics) + ".");
  }
  merge_repeats(built.bags);
  TopicModel model{std::move(built.keys), {std::move(built.terms), Vec<float>(terms), {}}, {terms, features}};
  for (FeatureId feature = 0; feature < features; ++feature) {
    for (const auto& [term, weight] : built.bags[feature]) {
      checkpoint();
      model.probabilities[term][feature] = weight;
      model.vocabulary.frequency[term] += weight;
    }
  }
  estimate_probabilities(model.probabilities, model.probabilities);
  if (std::ranges::max(idf_) > 0) {
    model.vocabulary.idf.resize(terms);
    for (uint32_t stem = 0; stem < terms; ++stem) {
      model.vocabulary.idf[built.final_term[stem]] = idf_[stem] > 0 ? idf_[stem] : 1;
    }
  }
  return model;
}

void label_texts(const Corpus& corpus, const TopicModel& model, const Weighting& weighting,
                 std::optional<double> threshold, const std::function<void(ItemId, FeatureId, double share)>& visit) {
  // Items go in waves, so that a low threshold does not fill the memory with shares.
  constexpr size_t kItemsPerTask = 128;
  constexpr size_t kItemsPerWave = 64 * kItemsPerTask;
  const TermWeigher weigher(corpus, model.vocabulary, weighting);
  const size_t items = corpus.items.size();
  PerWorker<Mixer> mixers;
  for (size_t first = 0; first < items; first += kItemsPerWave) {
    report_progress("labelling texts", static_cast<double>(first), static_cast<double>(items));
    Vec<Bags> results(kItemsPerWave / kItemsPerTask);
    parallel_ranges(std::min(kItemsPerWave, items - first), kItemsPerTask, [&](size_t begin, size_t end) {
      Mixer& mixer = mixers.local(model.probabilities);
      Bags& shares = results[begin / kItemsPerTask];
      Vec<Term> terms;
      for (ItemId item = first + begin; item < first + end; ++item) {
        weigher.weigh(item, terms);
        if (!terms.empty()) append_shares(mixer.mix(terms, kLabellingRounds), threshold, shares);
        shares.close_list();
      }
    });
    ItemId item = first;
    for (const Bags& shares : results) {
      for (uint32_t index = 0; index < shares.count(); ++index, ++item) {
        for (const auto& [feature, share] : shares[index]) visit(item, feature, share);
      }
    }
  }
}

}  // namespace influence
