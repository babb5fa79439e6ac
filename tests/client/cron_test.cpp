// The manual's recipe for scheduled retraining, with pg_cron in another database than the model.
#include "tests/client/database.h"

namespace {

// The parameter is cron.use_background_workers. When it is off, pg_cron connects as a client.
class Cron : public DatabaseTest, public testing::WithParamInterface<const char*> {
 protected:
  void TearDown() override { shell("stop_server cron; rm -rf \"${server_root:?}/cron\""); }

  static Session connect_as(const std::string& user, const std::string& database) {
    return connect("dbname=" + database + " user=" + user + " host=" + std::getenv("server_root") + "/cron");
  }

  static std::string example(const std::string& text) {
    return shell("example_from docs/operations.md '" + text + "'");
  }

  static void restart(int most_jobs) {
    shell(
        "stop_server cron; start_server cron shared_preload_libraries=pg_cron \"cron.host='$server_root/cron'\" "
        "cron.max_running_jobs=" +
        std::to_string(most_jobs) + " cron.use_background_workers=" + GetParam());
  }

  // Fires the job, reads the view and the model until it has ended, and returns how it did.
  static std::string run_job_beside_a_reader() {
    connect_as("postgres", "postgres").run("TRUNCATE cron.job_run_details");
    restart(1);
    Session scheduler = connect_as("analyst", "postgres");
    Session reader = connect_as("analyst", "shop");
    std::vector<std::string> ended;
    wait_until("the job", [&] {
      EXPECT_TRUE(reader.value<bool>("SELECT EXISTS (TABLE advice) AND spread >= 1 FROM influence_spread(1)"));
      ended = scheduler.column(
          "SELECT status || ': ' || return_message FROM cron.job_run_details WHERE status IN ('succeeded', 'failed')");
      return !ended.empty();
    });
    return ended.front();
  }

  static std::string ask(const std::string& sql) { return connect_as("analyst", "shop").value(sql); }
  static std::string trained_at() { return ask("SELECT trained_at FROM calt_info()"); }
  static std::string advice() { return ask("SELECT string_agg(a::text, '' ORDER BY name, rank) FROM advice a"); }

  static void follow_the_recipe() {
    restart(0);  // so that the job cannot fire before the next start
    Session admin = connect_as("postgres", "postgres");
    admin.run("CREATE EXTENSION pg_cron; CREATE ROLE analyst LOGIN;" + example("ON SCHEMA cron"));
    admin.run("CREATE DATABASE shop OWNER analyst");
    Session analyst = connect_as("analyst", "shop");
    analyst.run(shell("sed 's/(1, 1500) post_id/(1, 400) post_id/' sql/examples/demo.sql"));
    analyst.run("CREATE EXTENSION pg_influence; SELECT calt_train('actions', holdout => 0)");
    analyst.run(example("CREATE PROCEDURE"));
    analyst.run(
        "INSERT INTO campaigns VALUES ('stays', '{2,5}'), ('shrinks', '{17,42}'), ('ends', '{42}');"
        "REFRESH MATERIALIZED VIEW advice");
    connect_as("analyst", "postgres").run(example("CALL retrain()"));
    // The only schedule of pg_cron 1.4 that fires within seconds.
    admin.run("UPDATE cron.job SET schedule = '@reboot'");
  }
};

TEST_P(Cron, ARetrainOutlivesALostSeedAndAFailedRefresh) {
  if (db.run("SELECT FROM pg_available_extensions WHERE name = 'pg_cron'").empty())
    GTEST_SKIP() << "pg_cron is not installed";
  follow_the_recipe();
  const std::string first_advice = advice();

  connect_as("analyst", "shop")
      .run("DELETE FROM follows WHERE 42 IN (follower, followee); DELETE FROM likes WHERE user_id = 42");
  std::string outcome = run_job_beside_a_reader();
  ASSERT_TRUE(outcome.starts_with("succeeded")) << outcome;
  EXPECT_EQ(connect_as("analyst", "shop").failure("SELECT imfs_select(42, 5)"), "22023");
  EXPECT_EQ(ask("SELECT count(*) FROM (SELECT 'stays', * FROM imfs_select('{2,5}', 5) INTERSECT TABLE advice) kept"),
            "5");
  EXPECT_EQ(ask("SELECT count(*) FROM advice WHERE name = 'shrinks' AND spread > 2"), "5");
  const std::string second_advice = advice();
  const std::string second_model = trained_at();
  EXPECT_NE(second_advice, first_advice);

  connect_as("analyst", "shop").run("INSERT INTO campaigns VALUES ('broken', '{NULL}')");
  outcome = run_job_beside_a_reader();
  EXPECT_TRUE(outcome.starts_with("failed") && outcome.find("NULL") != std::string::npos) << outcome;
  const std::string third_model = trained_at();
  EXPECT_NE(third_model, second_model);
  EXPECT_EQ(advice(), second_advice);

  connect_as("analyst", "shop").run("ALTER VIEW actions RENAME acted_at TO created");
  outcome = run_job_beside_a_reader();
  EXPECT_TRUE(outcome.starts_with("failed") && outcome.find(R"(no column "acted_at")") != std::string::npos) << outcome;
  EXPECT_EQ(trained_at(), third_model);
  EXPECT_EQ(advice(), second_advice);
}

INSTANTIATE_TEST_SUITE_P(BackgroundWorkers, Cron, testing::Values("on", "off"));

}  // namespace
