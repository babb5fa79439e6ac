// Every reading function, the way BI tools call it, as a role that has only SELECT.
#include <netinet/in.h>
#include <sql.h>
#include <sqlext.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <memory>

#include "tests/client/database.h"

namespace {

struct BoundQuery {
  std::string sql;
  std::vector<std::pair<std::string, std::string>> parameters;  // type and value
};

// The first column holds the whole row, so that no driver's number format matters.
std::string wrapped(const std::string& call) {
  return "SELECT virtual_table::text AS whole, * FROM (SELECT * FROM " + call + ") AS virtual_table LIMIT 1000";
}

std::string free_port() {
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  if (probe < 0 || bind(probe, generic, size) != 0 || getsockname(probe, generic, &size) != 0)
    throw std::runtime_error("no port");
  close(probe);
  return std::to_string(ntohs(address.sin_port));
}

class Odbc {
 public:
  explicit Odbc(std::string options) {
    SQLAllocHandle(SQL_HANDLE_ENV, nullptr, &environment_);
    SQLSetEnvAttr(environment_, SQL_ATTR_ODBC_VERSION, reinterpret_cast<void*>(SQL_OV_ODBC3), 0);
    SQLAllocHandle(SQL_HANDLE_DBC, environment_, &connection_);
    check(SQLDriverConnect(connection_, nullptr, bytes(options), SQL_NTS, nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT),
          SQL_HANDLE_DBC, connection_);
  }
  Odbc(const Odbc&) = delete;
  Odbc& operator=(const Odbc&) = delete;
  ~Odbc() {
    SQLDisconnect(connection_);
    SQLFreeHandle(SQL_HANDLE_DBC, connection_);
    SQLFreeHandle(SQL_HANDLE_ENV, environment_);
  }

  std::string first_column(BoundQuery query) {
    SQLHANDLE statement = nullptr;
    SQLAllocHandle(SQL_HANDLE_STMT, connection_, &statement);
    const auto step = [&](SQLRETURN code) { check(code, SQL_HANDLE_STMT, statement); };
    step(SQLPrepare(statement, bytes(query.sql), SQL_NTS));
    int position = 0;
    for (auto& [type, value] : query.parameters) {
      const int sql_type = type == "bigint" ? SQL_INTEGER : type == "double precision" ? SQL_DOUBLE : SQL_VARCHAR;
      step(SQLBindParameter(statement, ++position, SQL_PARAM_INPUT, SQL_C_CHAR, sql_type, value.size(), 0, value.data(),
                            0, nullptr));
    }
    step(SQLExecute(statement));
    std::string lines;
    for (std::array<char, 4096> text{}; SQL_SUCCEEDED(SQLFetch(statement)); lines += text.data() + std::string("\n")) {
      step(SQLGetData(statement, 1, SQL_C_CHAR, text.data(), text.size(), nullptr));
    }
    SQLFreeHandle(SQL_HANDLE_STMT, statement);
    return lines;
  }

 private:
  static SQLCHAR* bytes(std::string& text) { return reinterpret_cast<SQLCHAR*>(text.data()); }

  static void check(SQLRETURN code, SQLSMALLINT kind, SQLHANDLE handle) {
    if (SQL_SUCCEEDED(code)) return;
    std::string message(1000, '\0');
    SQLGetDiagRec(kind, handle, 1, nullptr, nullptr, bytes(message), 1000, nullptr);
    throw std::runtime_error(message);
  }

  SQLHANDLE environment_ = nullptr;
  SQLHANDLE connection_ = nullptr;
};

class Readers : public DatabaseTest {
 protected:
  Readers() {
    make_world(db, 40);
    create_role("reader");
    db.run("GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader; REVOKE TEMP ON DATABASE client_test FROM PUBLIC");
    calls = db.column("SELECT call FROM calls WHERE NOT writes");
    expected = read_all(db);
    EXPECT_GT(std::ranges::count(expected, '\n'), calls.size());
  }
  void TearDown() override { shell("stop_pooler; stop_server standby"); }

  std::string read_all(Session& session) const {
    std::string lines;
    for (const std::string& call : calls) {
      for (const std::string& row : session.column(wrapped(call))) lines += row + "\n";
    }
    return lines;
  }

  std::vector<BoundQuery> bound_queries() {
    std::vector<BoundQuery> queries;
    for (const auto& call : db.run("SELECT function, arguments FROM calls WHERE NOT writes")) {
      BoundQuery& query = queries.emplace_back();
      std::string list;
      for (const auto& argument : db.run("SELECT name, type, value FROM parameters JOIN jsonb_each_text(" +
                                         db.connection().quote(call[1].c_str()) + ") ON key = name WHERE function = '" +
                                         call[0].c_str() + "'")) {
        list += (list.empty() ? "" : ", ") + argument[0].as<std::string>() + " => ?";
        query.parameters.emplace_back(argument[1].c_str(), argument[2].c_str());
      }
      query.sql = wrapped(call[0].c_str() + ("(" + list + ")"));
    }
    return queries;
  }

  std::vector<std::string> calls;
  std::string expected;
};

// JDBC needs TCP, which only the pooler offers. Its session mode passes everything through.
TEST_F(Readers, ThroughJdbc) {
  const std::string port = free_port();
  shell("start_pooler client_test reader " + port);
  const std::string input = std::getenv("server_root") + std::string("/queries");
  std::ofstream file(input);
  for (const BoundQuery& query : bound_queries()) {
    file << query.sql;
    for (const auto& [type, value] : query.parameters) file << '\t' << type << '\t' << value;
    file << std::endl;
  }
  const std::string java =
      "env -u JAVA_TOOL_OPTIONS java -cp /usr/share/java/postgresql.jar tests/client/BoundQueries.java <" + input +
      " 'jdbc:postgresql://127.0.0.1:" + port;
  EXPECT_EQ(shell(java + "/by_session?user=reader&prepareThreshold=-1' arrays"), expected);
  EXPECT_EQ(shell(java + "/by_transaction?user=reader&prepareThreshold=0' strings"), expected);
}

TEST_F(Readers, ThroughOdbc) {
  for (const char* server_side : {"0", "1"}) {
    Odbc odbc("Driver={PostgreSQL Unicode};Database=client_test;Uid=reader;Server=" +
              db.value("SHOW unix_socket_directories") + ";UseServerSidePrepare=" + server_side);
    std::string lines;
    for (const BoundQuery& query : bound_queries()) lines += odbc.first_column(query);
    EXPECT_EQ(lines, expected);
  }
}

TEST_F(Readers, ThroughPgBouncerInTransactionMode) {
  const std::string port = free_port();
  shell("start_pooler client_test reader " + port);
  const std::string address = "host=127.0.0.1 dbname=by_transaction user=reader port=" + port;
  Session first(address);
  Session second(address);
  EXPECT_EQ(read_all(first), expected);
  EXPECT_EQ(first.value("SELECT pg_backend_pid()"), second.value("SELECT pg_backend_pid()"));
  db.run("SELECT calt_define('TABLE edges LIMIT 7', replace => true)");
  EXPECT_EQ(second.value<int>("SELECT edges FROM calt_info()"), 7);
}

TEST_F(Readers, OnAHotStandby) {
  shell("start_standby");
  Session standby = connect("user=reader host=" + std::string(std::getenv("server_root")) + "/standby");
  ASSERT_TRUE(standby.value<bool>("SELECT pg_is_in_recovery()"));
  EXPECT_EQ(read_all(standby), expected);
  EXPECT_EQ(standby.failure("SELECT calt_define('edges')"), "25006");
  db.run("SELECT calt_define('TABLE edges LIMIT 7', replace => true)");
  standby.await("SELECT edges = 7 FROM calt_info()");
}

TEST_F(Readers, AgainForEachOuterRow) {
  for (const std::string& call : calls) {
    const std::string rows = "SELECT array_agg(r) FROM " + call + " r";
    EXPECT_EQ(
        db.column("SELECT (SELECT array_agg(r) FROM (SELECT " + call + " AS r, i) s) FROM generate_series(1, 2) i"),
        std::vector(2, db.value(rows)));
  }
}

// A model's arrays are in its TOAST table, so a call that reads none of that has decoded nothing.
TEST_F(Readers, AThousandCampaignsDecodeTheModelOnce) {
  db.run("SELECT calt_define('SELECT * FROM calt_holme_kim(1000, 2)', model => 'wide', weights => 'trivalency')");
  Session session = connect();
  const std::string fetched =
      "SELECT pg_stat_get_xact_blocks_fetched(reltoastrelid) FROM pg_class WHERE relname = 'wide'";
  const auto last =
      session.value<double>("BEGIN; SELECT spread FROM influence_spread(999, model => 'wide', tolerance => 0.5)");
  const int once = session.value<int>(fetched);
  ASSERT_GT(once, 0);
  const pqxx::result spreads = session.run(
      "SELECT spread FROM generate_series(0, 999) seed, LATERAL influence_spread(seed, model => 'wide', tolerance => "
      "0.5, "
      "on_unknown => 'ignore')");
  EXPECT_EQ(spreads.at(999)[0].as<double>(), last);
  EXPECT_EQ(session.value<int>(fetched), once);
}

}  // namespace
