// Intervals cover the truth, estimates have no bias and picks are near the best, on graphs that are made to mislead.
//
// HOSTILE_GRAPHS is the number of graphs of each family, and HOSTILE_FIRST the number of the first. Without them this
// is a quick sample. HOSTILE_FAMILY leaves only the families whose names have that text.
#include <cstdlib>

#include "tests/hostile/examiner.h"

namespace hostile {
namespace {

std::string text_of(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? "" : text;
}

unsigned setting(const char* name, unsigned otherwise) {
  return text_of(name).empty() ? otherwise : std::stoul(text_of(name));
}

bool is_sweep() { return setting("HOSTILE_GRAPHS", 0) > 0; }

// A part of the sample is too small to be held to 93% itself, so it fails if it makes that implausible.
void judge(const Tally& tally, const std::string& family, const std::string& function) {
  tally.print(family, function);
  EXPECT_GT(tally.chance_of_misses(0.93), 0.001) << family << ", " << function;
  EXPECT_LE(std::abs(tally.bias().mean), 4 * tally.bias().error) << family << ", " << function;
}

using Hostile = DatabaseTest;

TEST_F(Hostile, EveryFunctionIsRightOnEveryFamily) {
  const unsigned first = setting("HOSTILE_FIRST", 0);
  const unsigned random_seeds = is_sweep() ? 2 : 1;
  Tally::print_header();
  Tallies totals;
  for (const Family& family : families()) {
    if (family.name.find(text_of("HOSTILE_FAMILY")) == std::string::npos) continue;
    Tallies tallies;
    for (unsigned number = first; number < first + setting("HOSTILE_GRAPHS", 2); ++number) {
      SCOPED_TRACE(family.name + " " + std::to_string(number));
      const Case subject = family.make(number);
      Examiner examiner(db, subject, tallies);
      for (unsigned seed = 0; seed < random_seeds; ++seed) examiner.ask_everything(number * random_seeds + seed);
    }
    for (const auto& [function, tally] : tallies) {
      judge(tally, family.name, function);
      totals[function].add(tally);
    }
  }
  ASSERT_FALSE(totals.empty()) << "no such family";
  Tally all;
  for (const auto& [function, tally] : totals) {
    judge(tally, "all", function);
    all.add(tally);
  }
  judge(all, "all", "all");
  EXPECT_GE(all.coverage(), 0.93);
}

// A few seeds with a large share of twelve million edges, too many for forward samples. A plain simulation would be
// slower still, so the answer is compared with that of influence_seeds.
TEST_F(Hostile, SeedsWithAHugeFollowingAreMeasuredToTheTolerance) {
  if (!is_sweep() || !text_of("HOSTILE_FAMILY").empty()) GTEST_SKIP() << "only in the full sweep";
  db.run(R"(SELECT calt_define($$
    SELECT (4e6::float8 * ((hashint4(i) & 2147483647) / 2147483648.0::float8) ^ 3)::int source, i % 4000000 target
    FROM generate_series(1, 12000000) i$$, diffusion => 'ic'))");
  const pqxx::result rows = db.run(R"(
    SELECT spread, sampling_error FROM influence_spread('1,2,3') UNION ALL
    SELECT spread, sampling_error FROM influence_seeds(3, candidates => '1,2,3', random_seed => 1) WHERE rank = 3)");
  const auto spread = rows.at(0)[0].as<double>();
  const auto error = rows.at(0)[1].as<double>();
  EXPECT_LE(error, 0.01 * spread);
  EXPECT_NEAR(spread, rows.at(1)[0].as<double>(), 2 * std::hypot(error, rows.at(1)[1].as<double>()));
}

}  // namespace
}  // namespace hostile
