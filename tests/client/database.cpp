#include "tests/client/database.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <thread>

std::vector<std::string> Session::column(const std::string& sql) {
  std::vector<std::string> values;
  for (const auto& row : run(sql)) values.emplace_back(row[0].c_str());
  return values;
}

std::string Session::failure(const std::string& sql) {
  try {
    run(sql);
  } catch (const pqxx::sql_error& error) {
    message_ = error.what();
    return error.sqlstate();
  }
  return "";
}

void Session::await(const std::string& sql) {
  wait_until(sql, [&] { return column(sql) == std::vector<std::string>{"t"}; });
}

std::string shell(const std::string& command) {
  setenv("COMMAND", command.c_str(), 1);
  FILE* pipe = popen(R"(bash -euo pipefail -c 'source scripts/lib/server.sh; eval "$COMMAND"' 2>&1)", "r");
  if (pipe == nullptr) throw std::runtime_error("cannot start bash");
  std::string output;
  std::array<char, 4096> buffer{};
  while (const size_t count = fread(buffer.data(), 1, buffer.size(), pipe)) output.append(buffer.data(), count);
  if (pclose(pipe) != 0) throw std::runtime_error(command + " failed: " + output);
  return output;
}

void wait_until(const std::string& what, const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  for (auto pause = std::chrono::microseconds(100); !holds(); pause += pause / 10) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("waited in vain for " + what);
    std::this_thread::sleep_for(pause);
  }
}

void make_world(Session& session, int nodes) {
  session.run(shell("cat tests/fixtures/world.sql tests/fixtures/calls.sql"));
  session.run("CALL make_world(" + std::to_string(nodes) + ")");
}
