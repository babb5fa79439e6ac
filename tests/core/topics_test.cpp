#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>
#include <sstream>

#include "core/base/random.h"
#include "core/topics/fit_topics.h"
#include "core/topics/topic_model.h"

namespace influence::tests {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pair;
using Texts = std::vector<std::pair<int, std::string>>;

Corpus make_corpus(const Texts& texts) {
  CorpusBuilder builder([](std::string_view word) { return std::string(word); });
  for (const auto& [item, body] : texts) {
    std::istringstream words(body);
    for (std::string word; words >> word;) builder.add_word(word);
    builder.close_text(Id::of(item));
  }
  return std::move(builder).build();
}

std::vector<double> plain_mix(const TopicTable<float>& probabilities, Bag text, int rounds) {
  const uint32_t topics = probabilities.topics();
  std::vector parts(text.size(), std::vector<double>(topics));
  for (int round = 0; round < rounds; ++round) {
    const auto before = parts;
    for (size_t term = 0; term < text.size(); ++term) {
      for (uint32_t topic = 0; topic < topics; ++topic) {
        double others = kTopicPrior;
        for (size_t other = 0; other < text.size(); ++other) others += other == term ? 0 : before[other][topic];
        parts[term][topic] = probabilities[text[term].id][topic] * others;
      }
      const double total = std::accumulate(parts[term].begin(), parts[term].end(), 0.0);
      for (double& part : parts[term]) part *= text[term].weight / total;
    }
  }
  std::vector<double> sums(topics);
  for (const auto& part : parts) std::ranges::transform(sums, part, sums.begin(), std::plus());
  return sums;
}

TEST(Topics, TheMixerMatchesItsDefinition) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const uint32_t topics = 1 + random.below(30);
    TopicTable<float> probabilities(20, topics);
    Vec<Term> text{{0, 1}};
    for (uint32_t term = 0; term < 20; ++term) {
      for (float& weight : probabilities[term]) weight = static_cast<float>(10 * std::pow(random.uniform(), 4));
      if (term > 0 && random.uniform() < 0.4) text.push_back({term, static_cast<float>(3 * random.uniform())});
    }
    estimate_probabilities(probabilities, probabilities);
    Mixer mixer(probabilities);
    const Span<float> fast = mixer.mix(text, 5);
    const std::vector<double> plain = plain_mix(probabilities, text, 5);
    TopicCounts tally(20, topics);
    mixer.add_to(tally);
    for (uint32_t topic = 0; topic < topics; ++topic) {
      ASSERT_NEAR(fast[topic], plain[topic], 1e-3) << seed;
      double tallied = 0;
      for (const Term& term : text) tallied += tally[term.id][topic] / kTallyUnit;
      ASSERT_NEAR(tallied, plain[topic], 0.01) << seed;
    }
  }
}

TEST(Topics, OrthonormalRowsSpanWhatTheFirstRowsDid) {
  Random random(1);
  Matrix given(12, 20);
  std::ranges::generate(given.values, [&] { return static_cast<float>(random.uniform() - 0.5); });
  std::ranges::copy(given[1], given[6].begin());
  std::ranges::fill(given[8], 0);
  Matrix basis = given;
  for (const auto& [begin, end] : {std::pair(0, 5), std::pair(5, 6), std::pair(6, 12)})
    orthonormalize(basis, begin, end);
  for (size_t row = 0; row < given.rows(); ++row) {
    double within = 0;
    for (size_t other = 0; other <= row; ++other) {
      EXPECT_NEAR(inner_product(basis[row], basis[other]), row == other ? 1 : 0, 1e-5);
      within += std::pow(inner_product(given[row], basis[other]), 2);
    }
    EXPECT_NEAR(within, inner_product(given[row], given[row]), 1e-4) << row;
  }
}

constexpr int kPlanted = 15;

// Each text is 70% one topic and 30% another, and then a fifth is noise. The first topic is four times as common as the
// last. The words of topic 3 are "3.0" to "3.39", by falling frequency.
Texts planted_texts(uint64_t seed, std::vector<int>& main_topics) {
  Random random(seed);
  std::discrete_distribution<int> pick_topic(kPlanted, 0, kPlanted, [](double rank) { return 1 / (rank + 4); });
  std::discrete_distribution<int> pick_word(40, 0, 40, [](double rank) { return 1 / (rank + 2); });
  Texts texts;
  for (int item = 0; item < 1500; ++item) {
    const int main_topic = main_topics.emplace_back(pick_topic(random));
    const int side_topic = pick_topic(random);
    std::string body;
    for (int place = 0; place < 40; ++place) {
      const std::string topic = place < 8 ? "noise" : std::to_string(place < 30 ? main_topic : side_topic);
      body.append(topic).append(".").append(std::to_string(pick_word(random))).append(" ");
    }
    texts.emplace_back(item, body);
  }
  return texts;
}

struct Fitted {
  std::map<std::string, std::set<std::string>> planted_in;  // the planted topics among each feature's top words
  std::vector<std::tuple<ItemId, std::string, double>> labels;
};

Fitted fit_and_label(const Texts& texts, uint64_t seed) {
  const Corpus corpus = make_corpus(texts);
  Fitted fitted;
  TopicModelBuilder builder;
  fit_topics(corpus, {}, {kPlanted, false, seed}, [&](const TopicWord& row) {
    builder.add(word_id(row.feature), row.stem, row.weight, row.idf);
    const std::string planted(row.stem.substr(0, row.stem.find('.')));
    if (row.rank <= 15 && planted != "noise") fitted.planted_in[std::string(row.feature)].insert(planted);
  });
  if (const std::optional<TopicModel> model = std::move(builder).build()) {
    label_texts(corpus, *model, {}, 0.5, [&](ItemId item, FeatureId feature, double share) {
      fitted.labels.emplace_back(item, model->features[feature].text, share);
    });
  }
  return fitted;
}

TEST(Topics, PlantedTopicsAreRecovered) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    std::vector<int> main_topics;
    Fitted fitted = fit_and_label(planted_texts(seed, main_topics), seed);
    std::set<std::string> recovered;
    for (const auto& [feature, planted] : fitted.planted_in) {
      ASSERT_EQ(planted.size(), 1) << feature << ", seed " << seed;
      recovered.insert(*planted.begin());
    }
    EXPECT_EQ(recovered.size(), kPlanted) << seed;
    size_t right = 0;
    for (const auto& [item, feature, share] : fitted.labels) {
      right += fitted.planted_in[feature].count(std::to_string(main_topics[item]));
    }
    EXPECT_GT(right, 0.99 * main_topics.size()) << seed;
  }
}

TEST(Topics, NeitherThreadsNorTheOrderOfTextsChangeAShare) {
  std::vector<int> main_topics;
  Texts texts = planted_texts(7, main_topics);
  const Fitted alone = fit_and_label(texts, 0);
  std::ranges::shuffle(texts, Random(1));
  const unsigned threads = std::exchange(host.threads, 3);
  const Fitted together = fit_and_label(texts, 0);
  host.threads = threads;
  EXPECT_FALSE(alone.labels.empty());
  EXPECT_EQ(alone.labels, together.labels);
}

std::map<std::string, float> weigh_first(const Texts& texts, bool with_idf, const Weighting& weighting) {
  const Corpus corpus = make_corpus(texts);
  const Vocabulary vocabulary = choose_vocabulary(corpus, with_idf);
  Vec<Term> terms;
  TermWeigher(corpus, vocabulary, weighting).weigh(0, terms);
  std::map<std::string, float> weights;
  for (const Term& term : terms) weights[vocabulary.stems[term.id].to_string()] = term.weight;
  return weights;
}

auto weighs(const char* stem, double weight) { return Pair(stem, FloatNear(static_cast<float>(weight), 1e-4F)); }

TEST(Topics, TermsAreWeighted) {
  const Texts texts{{1, "cat dog"}, {2, "dog"}, {3, "dog kitten"}, {1, "dog"}};
  EXPECT_THAT(weigh_first(texts, false, {}), ElementsAre(weighs("cat", 1), weighs("dog", 2)));
  const double cat = std::log(4.0);
  const double dog = 2 * std::log(4.0 / 3);
  EXPECT_THAT(weigh_first(texts, true, {}),
              ElementsAre(weighs("cat", 3 * cat / (cat + dog)), weighs("dog", 3 * dog / (cat + dog))));
  EXPECT_THAT(weigh_first(texts, false, {1, {}}), ElementsAre(weighs("dog", 3)));
  EXPECT_THAT(weigh_first(texts, true, {1, {}}), ElementsAre(weighs("cat", 3)));

  Weighting enriched;
  enriched.vectors.add("cat", std::array{1.0F, 0.0F});
  enriched.vectors.add("kitten", std::array{9.0F, -4.358899F});  // a cosine of 0.9
  enriched.vectors.add("dog", std::array{0.6F, 0.8F});
  EXPECT_THAT(weigh_first(texts, false, enriched),
              ElementsAre(weighs("cat", 1), weighs("dog", 2), weighs("kitten", 0.3)));
}

TEST(Topics, SimilarTermsAreTheClosestByCosine) {
  Random random(3);
  std::string all;
  for (int word = 0; word < 150; ++word) all.append(std::to_string(word)).append(" ");
  const Corpus corpus = make_corpus({{1, all}});
  WordVectors vectors;
  std::vector<std::array<float, 9>> plain(corpus.stems.size());
  for (uint32_t stem = 0; stem < plain.size(); ++stem) {
    std::ranges::generate(plain[stem], [&] { return static_cast<float>(random.uniform() - 0.5); });
    vectors.add(corpus.stems[stem].text, plain[stem]);
  }
  const auto dot = [&](size_t a, size_t b) {
    return std::inner_product(plain[a].begin(), plain[a].end(), plain[b].begin(), 0.0);
  };
  const Bags similar = vectors.similar_terms(corpus.stems, corpus.stems, {});
  for (uint32_t stem = 0; stem < plain.size(); ++stem) {
    Vec<Term> closest;
    for (uint32_t other = 0; other < plain.size(); ++other) {
      const double cosine = dot(stem, other) / std::sqrt(dot(stem, stem) * dot(other, other));
      if (other != stem && cosine >= 0.5) closest.push_back({other, static_cast<float>(cosine)});
    }
    keep_heaviest(closest, 3);
    ASSERT_TRUE(std::ranges::equal(similar[stem], closest, {}, &Term::id, &Term::id)) << stem;
  }
}

}  // namespace
}  // namespace influence::tests
