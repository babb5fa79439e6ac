#include "tests/hostile/tally.h"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <cstdio>

namespace hostile {
namespace {

double misses(const std::vector<Answer>& answers) {
  return static_cast<double>(std::ranges::count_if(answers, [](const Answer& one) { return one.distance() > 1; }));
}

}  // namespace

void Tally::add(const Tally& other) {
  answers.insert(answers.end(), other.answers.begin(), other.answers.end());
  seconds.insert(seconds.end(), other.seconds.begin(), other.seconds.end());
  shares.insert(shares.end(), other.shares.begin(), other.shares.end());
  calls_with_notice += other.calls_with_notice;
}

double Tally::coverage() const { return 1 - misses(answers) / static_cast<double>(answers.size()); }

double Tally::chance_of_misses(double coverage) const {
  const auto count = static_cast<double>(answers.size());
  return cdf(boost::math::binomial(count, coverage), count - misses(answers));
}

// Answers share their truths, so the truths' errors do not average out.
Truth Tally::bias() const {
  double deviations = 0, variances = 0, truth_errors = 0;
  for (const auto& [estimate, half_width, truth, spread] : answers) {
    deviations += (estimate - truth.mean) / spread;
    variances += std::pow(half_width / 1.96 / spread, 2);
    truth_errors += truth.error / spread + 1e-6;
  }
  const auto count = static_cast<double>(answers.size());
  return {deviations / count, std::hypot(std::sqrt(variances), truth_errors) / count};
}

void Tally::print_header() {
  std::printf("%-20s %-21s %6s %8s %17s %7s %8s %8s %11s\n", "family", "function", "calls", "coverage",
              "bias +- its s.e.", "NOTICE", "median s", "worst s", "worst pick");
}

void Tally::print(const std::string& family, const std::string& function) const {
  std::vector<double> sorted = seconds;
  std::ranges::sort(sorted);
  std::printf("%-20s %-21s %6zu %7.1f%% %+7.2f%% +- %5.2f %6.0f%% %8.3f %8.3f", family.c_str(), function.c_str(),
              sorted.size(), 100 * coverage(), 100 * bias().mean, 100 * bias().error,
              100.0 * calls_with_notice / static_cast<double>(sorted.size()), sorted[sorted.size() / 2], sorted.back());
  if (!shares.empty()) std::printf(" %10.1f%%", 100 * std::ranges::min(shares));
  std::printf("\n");
  std::fflush(stdout);
}

}  // namespace hostile
