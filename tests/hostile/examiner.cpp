#include "tests/hostile/examiner.h"

#include <sstream>

namespace hostile {
namespace {

// A table with a column for each array.
class Columns {
 public:
  explicit Columns(size_t count) : arrays_(count) {}

  void add(std::initializer_list<double> row) {
    for (auto array = arrays_.begin(); const double cell : row) {
      array->precision(17);
      *array << (array->tellp() > 0 ? "," : "") << cell;
      ++array;
    }
  }

  void store(Session& db, const std::string& table, const std::string& columns) const {
    std::string arrays;
    for (const auto& array : arrays_) arrays += (arrays.empty() ? "'{" : ", '{") + array.str() + "}'::float8[]";
    db.run("DROP TABLE IF EXISTS " + table + "; CREATE UNLOGGED TABLE " + table + " (" + columns + "); INSERT INTO " +
           table + " SELECT * FROM unnest(" + arrays + ")");
  }

 private:
  std::vector<std::ostringstream> arrays_;
};

void define(Session& db, const Network& network) {
  Columns edges(4), interests(2), values(2);
  for (double id = 0; const Network::Node& node : network.nodes) {
    for (const auto& [target, weight, boost] : node.edges) edges.add({id, 1.0 * target, weight, boost});
    for (const int feature : node.interests) interests.add({id, 1.0 * feature});
    values.add({id++, node.value});
  }
  edges.store(db, "edges", "source int, target int, weight float8, boost float8");
  interests.store(db, "interests", "node int, feature int");
  values.store(db, "worth", "node int, value float8");
  db.run(std::string("SELECT calt_define('edges', 'interests', replace => true, diffusion => ") +
         (network.is_threshold ? "'lt')" : "'ic')"));
}

}  // namespace

Examiner::Examiner(Session& db, const Case& subject, Tallies& tallies)
    : pqxx::errorhandler(db.connection()), db_(db), case_(subject), tallies_(tallies) {
  db.run("SET client_min_messages = notice");
  define(db, subject.network);
}

pqxx::result Examiner::call(const std::string& function, const std::string& arguments) {
  sql_ = "SELECT * FROM " + function + "(" + arguments + (case_.has_values ? ", node_values => 'worth'" : "") +
         ", random_seed => " + std::to_string(random_seed_) + ")";
  tally_ = &tallies_[function];
  has_notice_ = false;
  const auto start = std::chrono::steady_clock::now();
  const pqxx::result rows = db_.run(sql_);
  tally_->seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  tally_->calls_with_notice += has_notice_ ? 1 : 0;
  return rows;
}

// Three half-widths are six standard errors. This also refuses an error of 0 on anything but the truth.
void Examiner::record(const pqxx::row& row, const char* estimate, const char* half_width, const Truth& truth) {
  const Answer answer{row[estimate].as<double>(), row[half_width].as<double>(), truth,
                      std::max(truth.mean, case_.spread({}).mean)};
  EXPECT_LE(answer.distance(), 3) << sql_ << " gave " << estimate << " " << answer.estimate << " +- "
                                  << answer.half_width << ", and the truth is " << truth.mean << " +- "
                                  << 1.96 * truth.error;
  tally_->answers.push_back(answer);
}

void Examiner::ask_for_gains() {
  const pqxx::result rows = call("imfs_gains", "0");
  ASSERT_EQ(rows.size(), case_.features) << sql_;
  int unseen = 0;
  for (const auto& row : rows) {
    const int feature = row["feature"].as<int>();
    unseen += row["gain"].as<double>() == 0 && row["sampling_error"].as<double>(0) == 0 ? 1 : 0;
    if (feature == case_.best[0]) {
      ASSERT_FALSE(row["sampling_error"].is_null()) << sql_ << " did not sample the best feature, " << feature;
    }
    // Hundreds of easy rows would drown the one that matters.
    if ((feature == case_.best[0] || feature == 0) && !row["sampling_error"].is_null()) {
      record(row, "gain", "sampling_error", case_.gain({feature}));
    }
  }
  EXPECT_EQ(unseen, 0) << sql_ << " gave 0, with no error, to features that have a gain";
}

void Examiner::ask_for_a_blocker() {
  if (case_.cuts.empty()) return;
  const pqxx::result rows = call("influence_block", "0, 1, " + std::to_string(case_.best[0]));
  ASSERT_EQ(rows.size(), 1) << sql_;
  const auto cut = case_.cuts.find(rows[0]["node"].as<int>());
  ASSERT_NE(cut, case_.cuts.end()) << sql_ << " picked " << rows[0]["node"];
  const Truth open = case_.spread({case_.best[0]});
  const Truth saved = cut->second;
  record(rows[0], "spread", "sampling_error", open - saved);
  double most = 0;
  for (const auto& [node, saving] : case_.cuts) most = std::max(most, saving.mean - 2 * saving.error);
  EXPECT_LE(most - saved.mean - 2 * saved.error, 0.05 * (open.mean - most)) << sql_ << " picked " << cut->first;
  tally_->shares.push_back(std::min(saved.mean / most, 1.0));
}

void Examiner::judge_picks(const pqxx::result& rows, const char* column, int first_row) {
  Message picks;
  for (auto row = rows.begin() + first_row; row != rows.end(); ++row) picks.insert(row[column].as<int>());
  ASSERT_EQ(picks.size(), case_.best.size()) << sql_;
  record(rows.back(), "spread", "sampling_error", case_.spread(picks));
  const Truth best = case_.gain({case_.best.begin(), case_.best.end()});
  const Truth gain = case_.gain(picks);
  EXPECT_GE(gain.mean + 2 * gain.error, 0.98 * best.mean)
      << sql_ << " picked " << testing::PrintToString(picks) << " and not " << testing::PrintToString(case_.best);
  tally_->shares.push_back(gain.mean / best.mean);
}

void Examiner::ask_everything(unsigned random_seed) {
  random_seed_ = random_seed;
  const std::string best = std::to_string(case_.best[0]);
  const std::string k = std::to_string(case_.best.size());
  const std::string launch = "candidates => 0, features => " + best;
  const Truth truth = case_.spread({case_.best[0]});

  record(call("influence_spread", "0").at(0), "spread", "sampling_error", case_.spread({}));
  record(call("influence_spread", "0, " + best).at(0), "spread", "sampling_error", truth);
  const std::string drafts = "SELECT * FROM (VALUES (0, NULL), (1, " + best + ")) drafts (item, feature)";
  for (const auto& row : call("influence_compare", "0, '" + drafts + "'")) {
    record(row, "spread", "sampling_error", row["item"].as<int>() == 0 ? case_.spread({}) : truth);
  }
  ask_for_gains();
  ask_for_a_blocker();
  judge_picks(call("imfs_select", "0, " + k), "feature", 0);
  judge_picks(call("influence_plan", "1, " + k + ", candidates => 0"), "id", 1);
  record(call("influence_seeds", "1, " + launch).at(0), "spread", "sampling_error", truth);
  record(call("influence_next_seeds", "1, 1, " + launch).at(0), "total_gain", "sampling_error", truth);
  const pqxx::result gap = call("influence_adaptivity", "1, " + launch);
  record(gap.at(0), "adaptive_spread", "adaptive_error", truth);
  record(gap.at(0), "nonadaptive_spread", "nonadaptive_error", truth);
}

}  // namespace hostile
