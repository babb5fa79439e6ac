// Stores a case as a model, and puts it to every function that reports a spread, with default settings.
#pragma once

#include <map>

#include "tests/client/database.h"
#include "tests/hostile/families.h"
#include "tests/hostile/tally.h"

namespace hostile {

// By function.
using Tallies = std::map<std::string, Tally>;

// What is wrong in a single answer fails the test at once. The rest is for the tallies to show.
class Examiner : pqxx::errorhandler {
 public:
  Examiner(Session& db, const Case& subject, Tallies& tallies);

  void ask_everything(unsigned random_seed);

 private:
  bool operator()(const char* /*notice*/) noexcept override { return has_notice_ = true, false; }

  pqxx::result call(const std::string& function, const std::string& arguments);
  void record(const pqxx::row& row, const char* estimate, const char* half_width, const Truth& truth);
  void ask_for_gains();
  void ask_for_a_blocker();
  void judge_picks(const pqxx::result& rows, const char* column, int first_row);

  Session& db_;
  const Case& case_;
  Tallies& tallies_;
  unsigned random_seed_ = 0;
  // Of the latest call.
  Tally* tally_ = nullptr;
  std::string sql_;
  bool has_notice_ = false;
};

}  // namespace hostile
