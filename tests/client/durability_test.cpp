// Nothing is lost: dumps, crashes, and writers that overlap.
#include <csignal>
#include <future>

#include "tests/client/database.h"

namespace {

constexpr const char* kFingerprint = "SELECT md5(string_agg(e::text, '')) FROM calt_edges() e";

class Durability : public DatabaseTest {
 protected:
  Durability() {
    db.run("CREATE TABLE chain AS SELECT i AS source, i + 1 AS target FROM generate_series(1, 5000) i");
    // Reading the view waits for whoever holds advisory lock 1.
    db.run("CREATE VIEW gated AS SELECT * FROM chain WHERE (SELECT pg_advisory_xact_lock_shared(1)) IS NOT NULL");
  }

  // Starts a statement and returns once it waits for a lock.
  std::future<std::string> start_blocked(Session& session, const std::string& sql) {
    const std::string blocked = "SELECT pg_blocking_pids(" + session.pid() + ") <> '{}'";
    auto outcome = std::async(std::launch::async, [&session, sql] { return session.failure(sql); });
    db.await(blocked);
    return outcome;
  }
};

TEST_F(Durability, AnOrdinaryRoleDumpsAndRestoresModelsAndViews) {
  db.run("DROP DATABASE IF EXISTS restored");
  create_role("analyst");
  db.run("DROP EXTENSION pg_influence; DROP TABLE chain CASCADE; ALTER DATABASE client_test OWNER TO analyst");
  Session analyst = connect("user=analyst");
  analyst.run("CREATE EXTENSION pg_influence");
  make_world(analyst, 40);
  std::vector<std::string> views;
  for (const std::string& call : analyst.column("SELECT call FROM calls WHERE NOT writes")) {
    views.push_back("advice_" + std::to_string(views.size()));
    analyst.run("CREATE MATERIALIZED VIEW " + views.back() + " AS SELECT * FROM " + call);
  }

  for (const char* restore : {"pg_dump client_test | psql -Xq -v ON_ERROR_STOP=1 restored",
                              "pg_dump -Fc client_test | pg_restore --exit-on-error -d restored"}) {
    db.run("CREATE DATABASE restored OWNER analyst TEMPLATE template0");
    shell(std::string("export PGUSER=analyst; ") + restore);
    Session restored = connect("user=analyst dbname=restored");
    restored.run("REFRESH MATERIALIZED VIEW " + views.back());
    for (const std::string& view : views) {
      const std::string rows = "SELECT v::text FROM " + view + " v";
      EXPECT_EQ(restored.column(rows), analyst.column(rows)) << view;
    }
    EXPECT_EQ(restored.failure("SELECT calt_train('actions')"), "") << "its provenance still matches";
    db.run("DROP DATABASE restored WITH (FORCE)");
  }
}

TEST_F(Durability, ACrashInARetrainLeavesTheOldModel) {
  db.run("SELECT calt_define('gated')");
  const std::string before = db.value(kFingerprint);
  for (const char* moment : {"SELECT calt_define('gated', directed => false)",
                             // An index's expression runs for each chunk, so this one stops half-way through the write.
                             "CREATE FUNCTION gate(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN "
                             "IF $1 = 5 AND current_setting('application_name') = 'armed' THEN "
                             "PERFORM pg_advisory_lock(1); END IF; RETURN $1; END $$;"
                             "CREATE INDEX ON calt_model (gate(influence_chunk)); SET application_name = armed;"
                             "SELECT calt_define('chain', directed => false, replace => true)"}) {
    Session gate = connect();
    Session writer = connect();
    gate.run("SELECT pg_advisory_lock(1)");
    const int pid = std::stoi(writer.pid());
    auto outcome = start_blocked(writer, moment);
    gate.run("CHECKPOINT");
    kill(pid, SIGKILL);
    EXPECT_ANY_THROW(outcome.get());
    wait_until("the other backends to end", [&] { return kill(std::stoi(gate.pid()), 0) != 0; });
    shell("until pg_isready -q; do sleep 0.05; done");
    db.reconnect();
    EXPECT_EQ(db.value(kFingerprint), before);
  }
}

TEST_F(Durability, ASecondWriterWaitsAndThenReadsNewerRows) {
  for (const int edges : {5001, 5002}) {  // the first round also creates the table
    Session slow = connect();
    Session next = connect();
    db.run("SELECT pg_advisory_lock(1)");
    auto first = start_blocked(slow, "SELECT calt_define('gated', replace => true)");
    auto second = start_blocked(next, "SELECT calt_define('chain', replace => true)");
    db.run("INSERT INTO chain VALUES (0, " + std::to_string(edges) + ")");
    db.run("SELECT pg_advisory_unlock(1)");
    EXPECT_EQ(first.get() + second.get(), "");
    EXPECT_EQ(db.value<int>("SELECT count(*) FROM calt_edges()"), edges);
  }
}

TEST_F(Durability, AWriterWithAnOldSnapshotMustRetry) {
  for (int round = 0; round < 2; ++round) {  // the first round also creates the table
    Session late = connect();
    late.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    db.run("SELECT calt_define('chain')");
    EXPECT_THROW(late.run("SELECT calt_define('chain', directed => false)"), pqxx::serialization_failure);
    EXPECT_EQ(db.value<int>("SELECT count(*) FROM calt_edges()"), 5000);
  }
}

TEST_F(Durability, ReadersAlwaysSeeAWholeModel) {
  db.run("SELECT calt_define('chain')");
  const auto retrain = [](const std::string& directed) {
    Session writer = connect();
    for (int round = 0; round < 15; ++round) {
      writer.run("SELECT calt_define('chain', directed => " + directed + ")");
      writer.run(round % 5 == 0 ? "VACUUM FULL calt_model" : "VACUUM calt_model");
    }
  };
  auto one = std::async(std::launch::async, retrain, "true");
  auto other = std::async(std::launch::async, retrain, "false");
  do {
    EXPECT_TRUE(
        db.value<bool>("SELECT (SELECT sum(in_degree) FROM calt_nodes()) = CASE WHEN directed THEN 5000 ELSE 10000 END "
                       "FROM calt_info()"));
  } while (other.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready);
  one.get();
  other.get();
}

}  // namespace
