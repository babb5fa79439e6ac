// Settings that apply from the moment a client connects.
#include "tests/client/database.h"

namespace {

class Settings : public DatabaseTest {
 protected:
  Settings() { create_role("limited"); }

  // The limit that a first call runs under.
  static std::string limit_of(const std::string& user, const std::string& asked_for) {
    Session session("dbname=client_test user=" + user +
                    " options='-cclient_min_messages=error -cpg_influence.memory_limit=" + asked_for + "'");
    session.run("BEGIN; SELECT calt_holme_kim(10, 2); ROLLBACK; RESET ALL");
    return session.value("SHOW pg_influence.memory_limit");
  }
};

TEST_F(Settings, AConnectionStringDoesNotLiftTheMemoryLimit) {
  db.run("ALTER DATABASE client_test SET pg_influence.memory_limit = '96MB'");
  EXPECT_EQ(limit_of("limited", "1TB"), "96MB");
  db.run("ALTER ROLE limited SET work_mem = '5MB'; ALTER ROLE limited SET pg_influence.memory_limit = '64MB'");
  db.run("ALTER ROLE limited IN DATABASE postgres SET pg_influence.memory_limit = '8MB'");
  for (const char* asked_for : {"1TB", "2GB", "nonsense", ""}) EXPECT_EQ(limit_of("limited", asked_for), "64MB");
  db.run("ALTER ROLE limited IN DATABASE client_test SET pg_influence.memory_limit = '1MB'");
  EXPECT_EQ(limit_of("limited", "1TB"), "1MB");

  Session limited(
      "dbname=client_test user=limited options='-cclient_min_messages=error -cpg_influence.memory_limit=1TB'");
  EXPECT_EQ(limited.failure("SELECT count(*) FROM calt_holme_kim(300000, 5)"), "53200");
}

TEST_F(Settings, ASuperuserChoosesTheMemoryLimit) {
  db.run("ALTER DATABASE client_test SET pg_influence.memory_limit = '96MB'");
  EXPECT_EQ(limit_of("postgres", "3GB"), "3GB");
}

}  // namespace
