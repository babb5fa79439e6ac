// Nonsense in every argument of every function.
#include "tests/client/database.h"

namespace {

class Arguments : public DatabaseTest {
 protected:
  Arguments() { make_world(db, 40); }
};

TEST_F(Arguments, EveryFunctionHasAValidCall) {
  EXPECT_EQ(db.column("SELECT function FROM functions EXCEPT SELECT function FROM valid_calls"),
            std::vector<std::string>{})
      << "Add a row to tests/fixtures/calls.sql.";
  EXPECT_EQ(db.column("SELECT type FROM parameters EXCEPT SELECT type FROM hostile_values"),
            std::vector<std::string>{});
  for (const std::string& call : db.column("SELECT call FROM calls")) {
    EXPECT_GT(db.value<int>("SELECT count(*) FROM " + call), 0) << call;
  }
}

// A result cannot hold NaN or an infinity: that is an internal error. A call that is merely long is cut short, which
// only a few may be.
TEST_F(Arguments, NonsenseGivesAnAnswerOrAnErrorWithAHint) {
  const std::vector<std::string> calls = db.column("SELECT call FROM hostile_calls");
  ASSERT_GT(calls.size(), 1000);
  db.run("SET synchronous_commit = off");
  size_t cut_short = 0;
  for (const std::string& call : calls) {
    SCOPED_TRACE(call.substr(0, 400));
    const std::string state = db.failure("SET LOCAL statement_timeout = 1000; SELECT count(*) FROM " + call);
    cut_short += state == "57014" ? 1 : 0;
    if (state.empty() || state == "57014") continue;
    EXPECT_FALSE(state.starts_with("XX")) << db.message();
    EXPECT_NE(db.message().find("HINT:"), std::string::npos) << db.message().substr(0, 400);
  }
  EXPECT_LT(cut_short, calls.size() / 25);
}

TEST_F(Arguments, TheThreadCountChangesNoRow) {
  for (const std::string& call : db.column("SELECT call FROM calls WHERE NOT writes")) {
    const std::string query = "SELECT r::text FROM " + call + " r";
    EXPECT_EQ(db.column("SET pg_influence.threads = 1; " + query), db.column("SET pg_influence.threads = 64; " + query))
        << call;
  }
}

TEST_F(Arguments, TextInAnotherEncodingComesBackTheSame) {
  db.run("DROP DATABASE IF EXISTS latin");
  db.run("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0");
  Session latin = connect("dbname=latin client_encoding=UTF8");
  latin.run("CREATE EXTENSION pg_influence; CREATE TABLE é AS SELECT 'Zoë' AS source, 'José' AS target");
  EXPECT_EQ(latin.value("SELECT edges_source || model FROM calt_define('é', model => 'ü')"), R"(public."é"public."ü")");
  EXPECT_EQ(latin.value("SELECT node FROM influence_simulate(ARRAY['Zoë'], model => 'ü') WHERE step = 1"), "José");
  EXPECT_EQ(latin.failure("SELECT influence_spread('Noël', model => 'ü')"), "22023");
  EXPECT_NE(latin.message().find("Noël"), std::string::npos);
}

}  // namespace
