// Cancelling every function, ending its backend, and running it out of memory.
// bench/interrupts.py measures how soon they answer.
#include <cmath>
#include <csignal>
#include <future>
#include <random>

#include "tests/client/backend.h"

namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr int kTrials = 1000;
constexpr int kNodes = 20'000;
// How much of each call is tried.
constexpr double kHorizonMs = 125;

class Interrupts : public testing::Test {
 protected:
  static Session connect() { return Session("dbname=interrupts options='-cclient_min_messages=warning -cjit=off'"); }

  static void SetUpTestSuite() {
    Session("").run("CREATE DATABASE interrupts");
    Session session = connect();
    make_world(session, kNodes);
  }
  static void TearDownTestSuite() { Session("").run("DROP DATABASE interrupts WITH (FORCE)"); }

  void SetUp() override { ASSERT_FALSE(calls.empty()); }

  static std::string query(const std::string& call) { return "SELECT FROM " + call + " LIMIT 1"; }
  static bool ends_within(const std::future<std::string>& outcome, double ms) {
    return outcome.wait_for(Milliseconds(ms)) == std::future_status::ready;
  }

  // Returns once the call runs, or has ended. A signal that came earlier would be lost.
  std::future<std::string> start(const std::string& call) {
    auto outcome = std::async(std::launch::async, [this, call] { return db.failure(query(call)); });
    const std::string active = "SELECT FROM pg_stat_get_activity(" + backend.pid() + ") WHERE state = 'active'";
    wait_until(call, [&] { return ends_within(outcome, 0) || !admin.run(active).empty(); });
    return outcome;
  }

  void signal(const std::string& function) { admin.run("SELECT " + function + "(" + backend.pid() + ")"); }

  // Evenly on a logarithmic scale, so that short early phases are hit as well as long ones.
  double draw(double low, double high) { return low * std::pow(high / low, std::uniform_real_distribution()(random_)); }

  // False if the call ended first.
  bool cancel_after(const std::string& call, double delay_ms) {
    std::future<std::string> outcome = start(call);
    if (!ends_within(outcome, delay_ms)) signal("pg_cancel_backend");
    const std::string state = outcome.get();
    if (state.empty()) return false;
    EXPECT_EQ(state, "57014") << db.message();
    return true;
  }

  // With the limit at its lowest, the next call evicts every model. It fits only if no counted memory has leaked.
  void expect_nothing_left() {
    wait_until("the workers to end", [&] { return backend.threads() == 1; });
    EXPECT_EQ(
        db.failure("SET pg_influence.memory_limit = '1MB'; SELECT calt_define('TABLE edges LIMIT 9', model => 'tiny')"),
        "");
    db.run("RESET pg_influence.memory_limit");
    // The allocator keeps up to 64 MB of freed memory, and PostgreSQL's caches fill.
    EXPECT_LT(backend.private_megabytes(), megabytes_before_ + 100);
  }

  Session db = connect();
  Session admin = connect();
  Backend backend{db};
  std::vector<std::string> calls = admin.column("SELECT hard_call FROM calls");

 private:
  long megabytes_before_ = backend.private_megabytes();
  std::mt19937 random_{1};
};

// PostgreSQL itself would cancel a call on its return, but these would not return for hours.
TEST_F(Interrupts, EndlessCallsStop) {
  for (const std::string call : {
           "influence_reach(ARRAY(SELECT generate_series(1, 5000)), model => 'ic_model', runs => 1000000000)",
           "influence_spread(1, model => 'lt_model', eta => 0)",
           "imfs_select(1, 2, 0, 'lt_model')",
           "influence_adaptivity(50, worlds => 1000000, model => 'ic_model')",
       }) {
    const double began = backend.cpu_ms();
    std::future<std::string> outcome = start(call);
    wait_until(call, [&] { return ends_within(outcome, 0) || backend.cpu_ms() > began + 4 * kHorizonMs; });
    signal("pg_cancel_backend");
    // Only a kill ends a call that does not listen.
    if (!ends_within(outcome, 60'000)) kill(std::stoi(backend.pid()), SIGKILL);
    EXPECT_EQ(outcome.get(), "57014") << call << db.message();
  }
  expect_nothing_left();
}

TEST_F(Interrupts, AThousandCancelsLeaveNothingBehind) {
  const std::string question = "SELECT spread FROM influence_spread(1, model => 'lt_model')";
  const std::string answer = admin.value(question);
  std::vector<double> lasts_ms(calls.size(), kHorizonMs);
  for (int cancels = 0, trial = 0; cancels < kTrials; ++trial) {
    ASSERT_LT(trial, 20 * kTrials) << "the calls end before they can be cancelled";
    const size_t index = trial % calls.size();
    const double delay = draw(lasts_ms[index] / 1000, lasts_ms[index]);
    if (cancel_after(calls[index], delay)) {
      ++cancels;
    } else {
      lasts_ms[index] = delay;
    }
  }
  EXPECT_EQ(db.value(question), answer);
  expect_nothing_left();
}

TEST_F(Interrupts, AThousandRefusalsOfMemoryLeaveNothingBehind) {
  std::vector<double> needs_kb(calls.size(), 2.0 * kNodes);
  for (int refusals = 0, trial = 0; refusals < kTrials; ++trial) {
    ASSERT_LT(trial, 20 * kTrials) << "the calls never reach the limit";
    const size_t index = trial % calls.size();
    if (needs_kb[index] < 1100) continue;
    const double limit = draw(1024, needs_kb[index]);
    db.run("SET pg_influence.memory_limit = " + std::to_string(std::lround(limit)));
    const std::string state = db.failure("SET LOCAL statement_timeout = " + std::to_string(std::lround(kHorizonMs)) +
                                         "; " + query(calls[index]));
    if (state == "53200") {
      EXPECT_NE(db.message().find("pg_influence.memory_limit"), std::string::npos) << db.message();
      ++refusals;
    } else {
      EXPECT_TRUE(state.empty() || state == "57014") << calls[index] << db.message();
      needs_kb[index] = std::max(limit, 0.5 * needs_kb[index]);
    }
  }
  expect_nothing_left();
}

TEST_F(Interrupts, TerminatingABackendSparesTheCluster) {
  const Backend bystander(admin);
  size_t cut_short = 0;
  for (const std::string& call : calls) {
    std::future<std::string> outcome = start(call);
    wait_until(call, [&] { return backend.threads() > 1 || ends_within(outcome, 0) || backend.cpu_ms() > kHorizonMs; });
    ends_within(outcome, draw(0.1, 20));
    signal("pg_terminate_backend");
    try {
      EXPECT_EQ(outcome.get(), "") << call << db.message();
    } catch (const pqxx::broken_connection&) {
      ++cut_short;
    }
    wait_until("the backend to end", [&] { return !backend.is_alive(); });
    db.reconnect();
    backend = Backend(db);
  }
  EXPECT_GT(cut_short, 0);
  EXPECT_EQ(admin.value("SELECT pg_backend_pid()"), bystander.pid());
}

TEST_F(Interrupts, ASourceCannotTakeThreadsOrTheModelFromItsCaller) {
  const std::string call = "SELECT c::text FROM influence_compare('{1,2}', ";
  EXPECT_EQ(
      db.column(call + "$$SELECT item, feature FROM drafts, set_config('pg_influence.threads', '1', true) threads,"
                       "set_config('pg_influence.memory_limit', '1MB', true) memory,"
                       "calt_info(CASE WHEN threads || memory <> '' THEN 'ic_model'::regclass END)$$, 'lt_model') c"),
      admin.column(call + "'drafts', 'lt_model') c"));
}

}  // namespace
