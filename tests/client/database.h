// A fresh database with the extension for each test, on the server that the PG* variables name.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <pqxx/pqxx>
#include <string>
#include <vector>

class Session {
 public:
  explicit Session(const std::string& options) : connection_(std::make_unique<pqxx::connection>(options)) {}

  pqxx::result run(const std::string& sql) { return pqxx::nontransaction(*connection_).exec(sql); }

  template <class T = std::string>
  T value(const std::string& sql) {
    return run(sql).at(0).at(0).as<T>();
  }

  // The first column.
  std::vector<std::string> column(const std::string& sql);

  // The SQLSTATE that the statement fails with, or "" if it succeeds.
  std::string failure(const std::string& sql);
  // The whole text of the latest failure.
  const std::string& message() const { return message_; }

  // Waits until a query of one boolean says true.
  void await(const std::string& sql);

  std::string pid() const { return std::to_string(connection_->backendpid()); }
  pqxx::connection& connection() { return *connection_; }
  void reconnect() { connection_ = std::make_unique<pqxx::connection>(connection_->options()); }

 private:
  std::unique_ptr<pqxx::connection> connection_;
  std::string message_;
};

// Runs bash with the functions of scripts/lib/server.sh, and returns what it prints. Throws if it fails.
std::string shell(const std::string& command);

// Polls until the condition holds, and throws if it has not after a minute.
void wait_until(const std::string& what, const std::function<bool()>& holds);

// Loads tests/fixtures/world.sql and calls.sql.
void make_world(Session& session, int nodes);

class DatabaseTest : public testing::Test {
 protected:
  static Session connect(const std::string& options = "") {
    return Session("dbname=client_test options=-cclient_min_messages=warning " + options);
  }

  static Session recreate() {
    Session admin("dbname=postgres options=-cclient_min_messages=warning");
    admin.run("DROP DATABASE IF EXISTS client_test WITH (FORCE)");
    admin.run("CREATE DATABASE client_test");
    return connect();
  }

  // Roles belong to the whole server, so an earlier test may have made it.
  void create_role(const std::string& name) {
    db.run("DROP ROLE IF EXISTS " + name + "; CREATE ROLE " + name + " LOGIN");
  }

  Session db = recreate();
};
