// Cancelling every function, ending its backend, and running it out of memory.
//
// INFLUENCE_NODES sets the size of the data, which has eight edges a node. Larger data gets longer runs.
// INFLUENCE_CALLS is a regular expression that picks some of the calls.
#include <cmath>
#include <future>
#include <random>
#include <thread>

#include "tests/client/backend.h"

namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr double kPromisedMs = 100;
constexpr int kTrials = 1000;
constexpr int kDefaultNodes = 20'000;

class Interrupts : public testing::Test {
 protected:
  static std::string setting(const char* name, const std::string& otherwise) {
    const char* value = std::getenv(name);
    return value == nullptr ? otherwise : value;
  }
  static int nodes() { return std::stoi(setting("INFLUENCE_NODES", std::to_string(kDefaultNodes))); }
  // How much of each call is watched.
  static double horizon_ms() { return 250.0 * nodes() / kDefaultNodes; }

  static Session connect() { return Session("dbname=interrupts options='-cclient_min_messages=warning -cjit=off'"); }

  static void SetUpTestSuite() {
    Session("").run("CREATE DATABASE interrupts");
    Session session = connect();
    make_world(session, nodes());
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

  // The CPU time that the call used after it was cancelled, or nothing if it ended first.
  std::optional<double> cancel_after(const std::string& call, double delay_ms) {
    std::future<std::string> outcome = start(call);
    if (!ends_within(outcome, delay_ms)) signal("pg_cancel_backend");
    const double cancelled_at = backend.cpu_ms();
    const std::string state = outcome.get();
    if (state.empty()) return std::nullopt;
    EXPECT_EQ(state, "57014") << db.message();
    return backend.cpu_ms() - cancelled_at;
  }

  // Sends one harmless interrupt after another, each of which the backend answers in the server's log. Returns the
  // most CPU time that it spent with one unanswered.
  double longest_deafness(const std::string& call) {
    const std::filesystem::path log = admin.value("SHOW data_directory") + "/log";
    const double began = backend.cpu_ms();
    std::future<std::string> outcome = start(call);
    double longest = 0;
    while (!ends_within(outcome, 2) && backend.cpu_ms() < began + 2 * horizon_ms()) {
      const uintmax_t size = file_size(log);
      signal("pg_log_backend_memory_contexts");
      const double sent = backend.cpu_ms();
      for (double now = sent; file_size(log) == size && !ends_within(outcome, 1); now = backend.cpu_ms()) {
        longest = std::max(longest, now - sent);
      }
    }
    signal("pg_cancel_backend");
    const std::string state = outcome.get();
    EXPECT_TRUE(state.empty() || state == "57014") << db.message();
    return longest;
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
  std::vector<std::string> calls = admin.column("SELECT hard_call FROM calls WHERE call ~ " +
                                                admin.connection().quote(setting("INFLUENCE_CALLS", "")));

 private:
  long megabytes_before_ = backend.private_megabytes();
  std::mt19937 random_{1};
};

// A virtual machine's own pause can count as CPU time. It does not come back, as a missing checkpoint does.
template <class Measure>
double confirmed(double ms, const Measure& measure) {
  for (int again = 0; again < 3 && ms > kPromisedMs; ++again) ms = measure();
  return ms;
}

TEST_F(Interrupts, EveryPhaseListens) {
  for (const std::string& call : calls) {
    const double ms = confirmed(longest_deafness(call), [&] { return longest_deafness(call); });
    EXPECT_LE(ms, kPromisedMs) << call;
    if (nodes() != kDefaultNodes) std::cout << std::lround(ms) << " ms: " << call << std::endl;
  }
}

TEST_F(Interrupts, AThousandCancelsLeaveNothingBehind) {
  const std::string question = "SELECT spread FROM influence_spread(1, model => 'lt_model')";
  const std::string answer = admin.value(question);
  std::vector<double> lasts_ms(calls.size(), horizon_ms() / 2);
  double worst = 0;
  for (int cancels = 0, trial = 0; cancels < kTrials; ++trial) {
    ASSERT_LT(trial, 20 * kTrials) << "the calls end before they can be cancelled";
    const size_t index = trial % calls.size();
    const double delay = draw(lasts_ms[index] / 1000, lasts_ms[index]);
    if (const std::optional<double> used = cancel_after(calls[index], delay)) {
      const double ms = confirmed(*used, [&] { return cancel_after(calls[index], delay).value_or(0); });
      EXPECT_LE(ms, kPromisedMs) << calls[index] << " after " << delay << " ms";
      worst = std::max(worst, ms);
      ++cancels;
    } else {
      lasts_ms[index] = delay;
    }
  }
  std::cout << "The slowest cancel took " << std::lround(worst) << " ms of CPU time.\n";
  EXPECT_EQ(db.value(question), answer);
  expect_nothing_left();
}

TEST_F(Interrupts, AThousandRefusalsOfMemoryLeaveNothingBehind) {
  std::vector<double> needs_kb(calls.size(), 2.0 * nodes());
  for (int refusals = 0, trial = 0; refusals < kTrials; ++trial) {
    ASSERT_LT(trial, 20 * kTrials) << "the calls never reach the limit";
    const size_t index = trial % calls.size();
    if (needs_kb[index] < 1100) continue;
    const double limit = draw(1024, needs_kb[index]);
    db.run("SET pg_influence.memory_limit = " + std::to_string(std::lround(limit)));
    const std::string state = db.failure(
        "SET LOCAL statement_timeout = " + std::to_string(std::lround(horizon_ms() / 2)) + "; " + query(calls[index]));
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
  for (const std::string& call : calls) {
    std::future<std::string> outcome = start(call);
    wait_until(call,
               [&] { return backend.threads() > 1 || ends_within(outcome, 0) || backend.cpu_ms() > horizon_ms(); });
    ends_within(outcome, draw(0.1, 20));
    signal("pg_terminate_backend");
    outcome.wait();
    wait_until("the backend to end", [&] { return !backend.is_alive(); });
    db.reconnect();
    backend = Backend(db);
  }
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
