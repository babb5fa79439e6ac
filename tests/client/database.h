// A fresh database with the extension for each test, on the server that the PG* variables name.
#pragma once

#include <gtest/gtest.h>

#include <pqxx/pqxx>
#include <string>

class Session {
 public:
  explicit Session(const std::string& options) : connection_(options) {}

  pqxx::result run(const std::string& sql) { return pqxx::nontransaction(connection_).exec(sql); }

  template <class T = std::string>
  T value(const std::string& sql) {
    return run(sql).at(0).at(0).as<T>();
  }

  // The SQLSTATE that the statement fails with, or "" if it succeeds.
  std::string failure(const std::string& sql) {
    try {
      run(sql);
    } catch (const pqxx::sql_error& error) {
      return error.sqlstate();
    }
    return "";
  }

  pqxx::connection& connection() { return connection_; }

 private:
  pqxx::connection connection_;
};

class DatabaseTest : public testing::Test {
 protected:
  static Session connect(const std::string& options = "") { return Session("dbname=client_test " + options); }

  static Session recreate() {
    Session admin("dbname=postgres options=-cclient_min_messages=warning");
    admin.run("DROP DATABASE IF EXISTS client_test WITH (FORCE)");
    admin.run("CREATE DATABASE client_test");
    return connect();
  }

  Session db = recreate();
};
