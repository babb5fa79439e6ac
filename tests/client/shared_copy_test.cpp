// Backends share one copy of a model, which is disposable, bounded, and never a way round a privilege or a snapshot.
#include <csignal>
#include <future>

#include "tests/client/backend.h"

namespace {

namespace fs = std::filesystem;

constexpr const char* kAnswer =
    "SELECT (spread, (SELECT sum(in_degree) FROM calt_nodes()))::text FROM influence_spread(7, tolerance => 0.1)";

class SharedCopy : public DatabaseTest {
 protected:
  SharedCopy() {
    db.run("CREATE TABLE edges AS SELECT source, target FROM calt_holme_kim(30000, 3)");
    define();
    expected = on_its_own();
  }
  void TearDown() override { shell("stop_server standby"); }

  void define(const std::string& more = "") { db.run(defining(more)); }
  static std::string defining(const std::string& more) {
    return "SELECT calt_define('edges', weights => 'trivalency', replace => true" + more + ")";
  }

  static std::string on_its_own() {
    Session alone = connect();
    alone.run("SET pg_influence.shared_limit = 0");
    return alone.value(kAnswer);
  }

  static std::vector<fs::path> files(const std::string& server = "main") {
    const fs::path folder = fs::path(std::getenv("server_root")) / server / "base/pgsql_tmp/pgsql_tmp_pg_influence";
    std::error_code missing;
    return {fs::directory_iterator(folder, missing), fs::directory_iterator()};
  }

  static uint64_t bytes_on_disk() {
    uint64_t total = 0;
    for (const fs::path& file : files()) total += fs::file_size(file);
    return total;
  }

  std::string expected;
};

TEST_F(SharedCopy, ANewConnectionReadsNoArrayAndBuildsNoTable) {
  EXPECT_TRUE(files().empty()) << "the copies of the database that was dropped have gone";
  EXPECT_EQ(db.value(kAnswer), expected);
  ASSERT_FALSE(files().empty());
  Session next = connect();
  next.run("SET pg_influence.memory_limit = '1MB'; SET pg_influence.threads = 1");
  const std::string small = "SELECT spread FROM influence_spread(29999, tolerance => 0.5)";
  EXPECT_EQ(next.value(small), db.value(small));
  next.reconnect();
  next.run("SET pg_influence.memory_limit = '1MB'; SET pg_influence.shared_limit = 0");
  EXPECT_EQ(next.failure(small), "53200") << "a copy of its own does not fit";
}

TEST_F(SharedCopy, EachSharedTableAnswersAsOneOfItsOwn) {
  db.run("ALTER TABLE edges RENAME TO many_edges; DROP TABLE calt_model");
  make_world(db, 40);
  db.run("SELECT calt_train('long_log', 'many_edges', replace => true)");
  Session alone = connect();
  alone.run("SET pg_influence.shared_limit = 0");
  for (const std::string call :
       {"calt_features()", "influence_spread(7, 'f1', tolerance => 0.1)", "influence_seeds(3, 'f1')",
        "influence_forecast('live_actions')", "influence_next_adopters('live_actions', 3)"}) {
    const std::string rows = "SELECT r::text FROM " + call + " r";
    const std::vector<std::string> own = alone.column(rows);
    EXPECT_EQ(db.column(rows), own) << call;
    EXPECT_EQ(connect().column(rows), own) << call;
  }
  for (const std::string table :
       {".model", ".audiences", ".out_edges", ".weights", ".proposals_", ".out_weights", ".regulars"}) {
    EXPECT_TRUE(std::ranges::any_of(files(), [&](const fs::path& file) {
      return file.extension().string().starts_with(table);
    })) << table;
  }
}

TEST_F(SharedCopy, AQuestionsOwnTablesAreSharedOnlyWhenItComesAgain) {
  define(", delay => '1 hour'");
  db.run(kAnswer);
  const uint64_t before = bytes_on_disk();
  const auto picks = [](int minutes) {
    return "SELECT r::text FROM influence_seeds(2, within => '" + std::to_string(minutes) + " minutes') r";
  };
  const std::vector<std::string> first = db.column(picks(60));
  for (int minutes = 1; minutes <= 3; ++minutes) db.run(picks(minutes));
  EXPECT_EQ(bytes_on_disk(), before);
  EXPECT_EQ(connect().column(picks(60)), first);
  EXPECT_GT(bytes_on_disk(), before);
  EXPECT_EQ(connect().column(picks(60)), first);
  EXPECT_NE(connect().column(picks(1)), first);
  for (int minutes = 61; minutes <= 90; ++minutes) db.run(picks(minutes));
  EXPECT_LT(files().size(), 32U);
}

TEST_F(SharedCopy, ConnectionsThatStartTogetherAgree) {
  std::vector<std::future<std::string>> answers(6);
  for (auto& answer : answers) answer = std::async(std::launch::async, [] { return connect().value(kAnswer); });
  for (auto& answer : answers) EXPECT_EQ(answer.get(), expected);
}

TEST_F(SharedCopy, AnOldSnapshotKeepsItsModelThroughARetrain) {
  Session warm = connect();
  Session cold = connect();
  warm.run("BEGIN ISOLATION LEVEL REPEATABLE READ");
  cold.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
  EXPECT_EQ(warm.value(kAnswer), expected);
  const size_t one_version = files().size();
  define(", directed => false, random_seed => 1");
  const std::string retrained = on_its_own();
  ASSERT_NE(retrained, expected);
  EXPECT_EQ(db.value(kAnswer), retrained);
  EXPECT_EQ(files().size(), one_version);
  EXPECT_EQ(warm.value(kAnswer), expected);
  EXPECT_EQ(cold.value(kAnswer), expected);
  EXPECT_EQ(connect().value(kAnswer), retrained);
  warm.run("COMMIT");
  EXPECT_EQ(warm.value(kAnswer), retrained);
}

TEST_F(SharedCopy, NobodyElseSeesAModelThatIsRolledBack) {
  db.run("BEGIN");
  define(", random_seed => 1");
  EXPECT_NE(db.value(kAnswer), expected);
  EXPECT_EQ(connect().value(kAnswer), expected);
  db.run("ROLLBACK");
  EXPECT_EQ(db.value(kAnswer), expected);
}

TEST_F(SharedCopy, PrivilegesAreCheckedOnEachCall) {
  create_role("visitor");
  db.run(kAnswer);
  Session visitor = connect("user=visitor");
  EXPECT_THROW(visitor.run(kAnswer), pqxx::insufficient_privilege);
  db.run("GRANT SELECT ON calt_model TO visitor");
  EXPECT_EQ(visitor.value(kAnswer), expected);
  EXPECT_THROW(visitor.run("SET pg_influence.shared_limit = '1TB'"), pqxx::insufficient_privilege);
  db.run("REVOKE SELECT ON calt_model FROM visitor");
  EXPECT_THROW(visitor.run(kAnswer), pqxx::insufficient_privilege);
  for (const fs::path& file : files())
    EXPECT_EQ(fs::status(file).permissions() & fs::perms::others_all, fs::perms::none);
}

TEST_F(SharedCopy, ADroppedModelGoesAtTheNextCall) {
  db.run(kAnswer);
  db.run("DROP TABLE calt_model; SELECT calt_define('TABLE edges LIMIT 5', model => 'tiny')");
  db.run("SELECT count(*) FROM calt_nodes('tiny')");
  EXPECT_TRUE(files().empty());
  EXPECT_EQ(shell("grep -c pgsql_tmp_pg_influence /proc/" + db.pid() + "/maps || true"), "0\n");
}

TEST_F(SharedCopy, TheLimitHoldsAndTheLeastUsedModelGoes) {
  db.run(kAnswer);
  const uint64_t one = bytes_on_disk();
  db.run("SET pg_influence.shared_limit = " + std::to_string(one * 5 / 2 / 1024));
  for (const std::string copy : {"second", "third", "fourth"}) {
    db.run("CREATE TABLE " + copy + " AS TABLE calt_model");
    db.run("SELECT influence_spread(7, model => '" + copy + "', tolerance => 0.1)");
    EXPECT_EQ(bytes_on_disk(), 2 * one);
  }
  const std::string first = "." + db.value("SELECT 'calt_model'::regclass::oid") + ".";
  for (const fs::path& file : files()) EXPECT_EQ(file.filename().string().find(first), std::string::npos);
  EXPECT_EQ(db.value(kAnswer), expected) << "a removed file stays mapped";
}

TEST_F(SharedCopy, ARemovedOrCutFileIsMadeAgain) {
  connect().run(kAnswer);
  const uint64_t whole = bytes_on_disk();
  for (const fs::path& file : files()) fs::resize_file(file, fs::file_size(file) / 2);
  EXPECT_EQ(connect().value(kAnswer), expected);
  EXPECT_EQ(bytes_on_disk(), whole);
  for (const fs::path& file : files()) fs::remove(file);
  EXPECT_EQ(connect().value(kAnswer), expected);
}

// A limit on the size of its files fails a backend's writes as a full disk would. PostgreSQL ignores the signal.
TEST_F(SharedCopy, WithoutRoomOnTheDiskABackendKeepsItsOwn) {
  db.run("CHECKPOINT");
  const uint64_t little = 256 << 10;
  Session cramped = connect();
  shell("as_server_user prlimit --pid " + cramped.pid() + " --fsize=" + std::to_string(little));
  EXPECT_EQ(cramped.value(kAnswer), expected);
  for (const fs::path& file : files()) EXPECT_LE(fs::file_size(file), little);
  EXPECT_EQ(connect().value(kAnswer), expected);
  EXPECT_GT(bytes_on_disk(), 4 * little);
}

TEST_F(SharedCopy, ACrashWhileItIsBuiltLeavesNothing) {
  db.run("SELECT calt_define('SELECT * FROM calt_holme_kim(300000, 5)', model => 'large', weights => 'trivalency')");
  Session builder = connect();
  const int pid = std::stoi(builder.pid());
  auto outcome = std::async(std::launch::async, [&] {
    return builder.failure("SELECT influence_spread(7, model => 'large'), pg_sleep(60)");
  });
  // The model's arrays come first, and its tables are then still to be built.
  wait_until("the first file", [] { return !files().empty(); });
  const std::string other = db.pid();
  kill(pid, SIGKILL);
  EXPECT_ANY_THROW(outcome.get());
  wait_until("the other backends to end", [&] { return kill(std::stoi(other), 0) != 0; });
  shell("until pg_isready -q; do sleep 0.05; done");
  EXPECT_TRUE(files().empty());
  EXPECT_EQ(connect().value(kAnswer), expected);
}

TEST_F(SharedCopy, AStandbyMakesItsOwn) {
  db.run(kAnswer);
  shell("start_standby");
  EXPECT_TRUE(files("standby").empty()) << "a base backup leaves the copy out";
  Session standby = connect("host=" + std::string(std::getenv("server_root")) + "/standby");
  EXPECT_EQ(standby.value(kAnswer), expected);
  EXPECT_EQ(files("standby").size(), files().size());
  define(", directed => false, random_seed => 1");
  standby.await("SELECT NOT directed FROM calt_info()");
  EXPECT_EQ(standby.value(kAnswer), on_its_own());
}

}  // namespace
