#pragma once

#include <gtest/gtest.h>

#include <boost/json/value.hpp>
#include <gmock/gmock.h>

#include <fstream>
#include <thread>

#include "cli/demo/devnet.h"
#include "client/sending.h"
#include "tests/support/scratch_folder.h"

/// Running the real `crosscheck`, as a user or a script does.
namespace crosscheck::cli {

using Words = std::vector<std::string>;
using ::testing::HasSubstr;

/// Polls until `condition` holds. False after a minute.
bool eventually(const std::function<bool()>& condition);

inline std::string text_at(const boost::json::value& object, std::string_view key) {
  return std::string(object.at(key).as_string());
}
inline uint64_t number_at(const boost::json::value& object, std::string_view key) {
  return object.at(key).to_number<uint64_t>();
}

/// One run of the program, which starts at once.
class Invocation {
 public:
  explicit Invocation(Words arguments, std::string_view input = "");

  Process& process() { return *process_; }
  /// Waits for it to end.
  int status();
  /// So far.
  std::string output() const;
  std::string errors() const;

  /// Its whole output, once it has succeeded. Throws otherwise.
  std::string text();
  boost::json::value json();
  /// Waits for the JSON of a command that goes on running.
  boost::json::value early_json();
  /// Its one line on standard error, once it has failed. Throws otherwise.
  std::string failure();

 private:
  testing::ScratchFolder files_;
  std::unique_ptr<Process> process_;
};

/// Runs commands with one --home, and so against that home's node.
struct User {
  std::filesystem::path home;

  Words at_home(Words arguments) const;
  std::string text(Words arguments) const { return Invocation(at_home(std::move(arguments))).text(); }
  boost::json::value json(Words arguments, std::string_view input = "") const;
  std::string failure(Words arguments, std::string_view input = "") const;
  /// Gives the new item's id.
  std::string post(const std::string& title) const;
};

/// A devnet whose nodes run no services, so that only the test sends transactions.
class NetworkTest : public ::testing::Test {
 protected:
  void start(uint32_t nodes, uint32_t cycle_seconds = 600);

  User user(size_t node) const { return {devnet->nodes().at(node).home.root}; }
  /// Waits until a node has the block that a command's JSON names.
  void catch_up(size_t node, const boost::json::value& report) const;

  testing::ScratchFolder scratch;
  std::unique_ptr<Devnet> devnet;
  std::vector<std::unique_ptr<client::NodeApi>> apis;
};

}  // namespace crosscheck::cli
