// Scheduled retraining. "@reboot" is the only schedule of pg_cron 1.4 that fires within seconds.
#include "tests/client/database.h"

namespace {

class Cron : public DatabaseTest {
 protected:
  void TearDown() override { shell("stop_server cron"); }

  static Session connect_as(const std::string& user) {
    return connect("dbname=postgres user=" + user + " host=" + std::getenv("server_root") + "/cron");
  }

  static void restart(int most_jobs) {
    shell(
        "stop_server cron; start_server cron shared_preload_libraries=pg_cron cron.use_background_workers=on "
        "cron.max_running_jobs=" +
        std::to_string(most_jobs));
  }

  // Fires the job, and queries the view and the model until it has ended for the `runs`th time.
  static void run_job_beside_a_reader(int runs) {
    restart(1);
    connect_as("analyst").await("SELECT count(*) = " + std::to_string(runs) +
                                " AND (SELECT count(*) > 0 FROM advice) AND "
                                "(SELECT spread >= 1 FROM influence_spread(1)) FROM cron.job_run_details WHERE status "
                                "IN ('succeeded', 'failed')");
  }
};

TEST_F(Cron, AnOrdinaryRoleRetrainsAndAFailureKeepsTheModel) {
  if (db.run("SELECT FROM pg_available_extensions WHERE name = 'pg_cron'").empty())
    GTEST_SKIP() << "pg_cron is not installed";
  restart(0);  // so that the job cannot fire before the next start
  connect_as("postgres")
      .run(
          "CREATE EXTENSION pg_cron; CREATE EXTENSION pg_influence; CREATE ROLE analyst LOGIN;"
          "GRANT USAGE ON SCHEMA cron TO analyst; GRANT CREATE ON SCHEMA public TO analyst");
  Session analyst = connect_as("analyst");
  make_world(analyst, 40);
  analyst.run(
      "CREATE MATERIALIZED VIEW advice AS SELECT * FROM imfs_select('{1,2}', 2, model => 'calt_model');"
      "CREATE UNIQUE INDEX ON advice (rank); DELETE FROM actions WHERE item > 30;"
      "SELECT cron.schedule('@reboot', $$SELECT calt_train('actions'); REFRESH MATERIALIZED VIEW CONCURRENTLY "
      "advice$$)");
  const std::string state =
      "SELECT trained_at || (SELECT string_agg(a::text, '' ORDER BY rank) FROM advice a) FROM calt_info()";
  const std::string last_run = "SELECT status || ': ' || return_message FROM cron.job_run_details ORDER BY runid DESC";

  run_job_beside_a_reader(1);
  analyst.reconnect();
  ASSERT_TRUE(analyst.value(last_run).starts_with("succeeded")) << analyst.value(last_run);
  EXPECT_TRUE(analyst.value<bool>("SELECT actions = (SELECT count(*) FROM actions) FROM calt_info()"));
  EXPECT_TRUE(analyst.run("SELECT * FROM imfs_select('{1,2}', 2) EXCEPT TABLE advice").empty());
  const std::string trained = analyst.value(state);

  analyst.run("ALTER TABLE actions RENAME acted_at TO created");
  run_job_beside_a_reader(2);
  analyst.reconnect();
  EXPECT_TRUE(analyst.value(last_run).starts_with(R"(failed: ERROR: actions has no column "acted_at")"))
      << analyst.value(last_run);
  EXPECT_EQ(analyst.value(state), trained);
}

}  // namespace
