#include "tests/cli/program.h"

#include <boost/json/parse.hpp>

#include "client/grpc_node.h"
#include "client/queries.h"
#include "core/files.h"

namespace crosscheck::cli {
namespace {

std::string content_of(const std::filesystem::path& file) { return read_file(file, 1U << 24U).value_or(""); }

}  // namespace

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

Invocation::Invocation(Words arguments, std::string_view input) {
  // The developer's own settings would send a test's commands to the developer's own node.
  for (const char* variable : {"CROSSCHECK_HOME", "CROSSCHECK_NODE", "CROSSCHECK_KEY"}) {
    unsetenv(variable);  // NOLINT(concurrency-*)
  }
  std::ofstream(files_ / "input") << input;
  arguments.insert(arguments.begin(), CROSSCHECK_PROGRAM);
  process_ = Process::start(arguments, {files_ / "output", files_ / "errors", files_ / "input"}).value();
}

int Invocation::status() { return process_->wait(std::chrono::minutes(3)).value(); }
std::string Invocation::output() const { return content_of(files_ / "output"); }
std::string Invocation::errors() const { return content_of(files_ / "errors"); }

std::string Invocation::text() {
  if (status() != 0) throw std::runtime_error(fmt::format("status {}: {}", status(), errors()));
  return output();
}

boost::json::value Invocation::json() { return boost::json::parse(text()); }

boost::json::value Invocation::early_json() {
  eventually([&] { return output().ends_with('\n') || process_->wait(); });
  if (process_->wait()) throw std::runtime_error("it ended: " + errors());
  return boost::json::parse(output());
}

std::string Invocation::failure() {
  if ((status() != 1 && status() != 2) || std::ranges::count(errors(), '\n') != 1) {
    throw std::runtime_error(fmt::format("no clean failure, but status {}: {}{}", status(), output(), errors()));
  }
  return errors();
}

Words User::at_home(Words arguments) const {
  arguments.insert(arguments.end(), {"--home", home});
  return arguments;
}

boost::json::value User::json(Words arguments, std::string_view input) const {
  arguments.emplace_back("--json");
  return Invocation(at_home(std::move(arguments)), input).json();
}

std::string User::failure(Words arguments, std::string_view input) const {
  return Invocation(at_home(std::move(arguments)), input).failure();
}

std::string User::post(const std::string& title) const {
  return text_at(json({"post", "--title", title}).at("items").at(0), "id");
}

void NetworkTest::start(uint32_t nodes, uint32_t cycle_seconds) {
  DevnetPlan plan{scratch / "devnet", nodes, node::devnet_parameters(cycle_seconds).value()};
  plan.parameters.set_reveal_blocks(std::max(plan.parameters.reveal_blocks(), 100U));
  plan.adjust_config = [](size_t /*index*/, node::Config& config) { config.services = {}; };
  plan.program = CROSSCHECK_PROGRAM;
  auto started = Devnet::start(plan);
  if (!started) throw std::runtime_error(started.error().detail);
  devnet = std::move(*started);
  for (const DevnetNode& node : devnet->nodes()) apis.push_back(client::connect(node.grpc).value());
}

void NetworkTest::catch_up(size_t node, const boost::json::value& report) const {
  const auto status = client::wait_for_height(*apis.at(node), {number_at(report, "height")});
  if (!status) throw std::runtime_error(status.error().detail);
}

}  // namespace crosscheck::cli
