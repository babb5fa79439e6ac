#include "tests/client/database.h"

namespace {

class Snapshots : public DatabaseTest {
 protected:
  Snapshots() { db.run("CREATE TABLE edges AS SELECT 1 source, 2 target; SELECT calt_define('edges')"); }

  static int edges(Session& session) { return session.value<int>("SELECT edges FROM calt_info()"); }
  void retrain() { db.run("INSERT INTO edges VALUES (2, 3); SELECT calt_define('edges')"); }
};

TEST_F(Snapshots, AReaderSeesARetrainOnceItCommits) {
  Session reader = connect();
  db.run("BEGIN");
  retrain();
  EXPECT_EQ(edges(reader), 1);
  db.run("COMMIT");
  EXPECT_EQ(edges(reader), 2);
}

TEST_F(Snapshots, ARepeatableReadKeepsTheOldModel) {
  Session reader = connect();
  reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
  retrain();
  EXPECT_EQ(edges(reader), 1);
}

TEST_F(Snapshots, ARollbackReachesTheCache) {
  db.run("BEGIN");
  retrain();
  EXPECT_EQ(edges(db), 2);
  db.run("ROLLBACK");
  EXPECT_EQ(edges(db), 1);
}

}  // namespace
