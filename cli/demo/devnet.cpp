#include "cli/demo/devnet.h"

#include <boost/json/serialize.hpp>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "cli/demo/devnet_layout.h"
#include "cli/stop_signal.h"
#include "client/grpc_node.h"
#include "core/files.h"

namespace crosscheck::cli {
namespace {

constexpr std::chrono::seconds first_block_limit{90};
constexpr const char* devnet_file_name = "devnet.json";

std::string last_line_of(const std::filesystem::path& log) {
  constexpr std::streamoff tail_bytes = 1024;
  std::ifstream file(log, std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - tail_bytes));
  std::string last;
  for (std::string line; std::getline(file, line);) last = line;
  return last;
}

}  // namespace

Result<std::vector<DevnetNode>> Devnet::read(const std::filesystem::path& folder) {
  std::vector<DevnetNode> nodes;
  for (size_t index = 0; std::filesystem::exists(devnet_home(folder, index).genesis_file()); ++index) {
    const node::Home home = devnet_home(folder, index);
    const auto config = node::read_config(home);
    CROSSCHECK_TRY(config);
    nodes.push_back({home, config->api.grpc.text(), config->api.http.text()});
  }
  return nodes;
}

Result<std::unique_ptr<Devnet>> Devnet::start(const DevnetPlan& plan, const std::stop_token& stop) {
  std::unique_ptr<Devnet> devnet(new Devnet(std::filesystem::absolute(plan.folder).lexically_normal()));
  CROSSCHECK_TRY(devnet->lock());
  if (!std::filesystem::exists(devnet_home(plan.folder, 0).genesis_file())) CROSSCHECK_TRY(lay_out_devnet(plan));
  auto nodes = read(devnet->folder_);
  CROSSCHECK_TRY(nodes);
  devnet->nodes_ = std::move(*nodes);
  for (DevnetNode& node : devnet->nodes_) {
    auto process = Process::start({plan.program, "node", "--home", node.home.root}, {node.log_file(), node.log_file()});
    CROSSCHECK_TRY(process);
    node.process = std::move(*process);
  }
  CROSSCHECK_TRY(devnet->wait_for_blocks(stop));
  CROSSCHECK_TRY(replace_file(devnet->folder_ / devnet_file_name, boost::json::serialize(devnet->json()) + '\n'));
  return devnet;
}

Devnet::~Devnet() {
  if (lock_descriptor_ < 0) return;
  // Its process ids are about to mean nothing.
  std::error_code absent;
  std::filesystem::remove(folder_ / devnet_file_name, absent);
  for (const DevnetNode& node : nodes_) {
    if (node.process) node.process->signal(SIGTERM);
  }
  nodes_.clear();
  close(lock_descriptor_);
}

Verdict Devnet::lock() {
  std::error_code fault;
  std::filesystem::create_directories(folder_, fault);
  const int descriptor = fault ? -1 : open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) {
    return reject(Code::file_error, "cannot use the folder {}: {}", folder_.string(),
                  fault ? fault.message() : std::generic_category().message(errno));
  }
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    close(descriptor);
    return reject(Code::busy, "a devnet already runs in {}: stop it, or choose another folder", folder_.string());
  }
  lock_descriptor_ = descriptor;
  // A devnet that was killed has left its own.
  std::filesystem::remove(folder_ / devnet_file_name, fault);
  return {};
}

Verdict Devnet::wait_for_blocks(const std::stop_token& stop) const {
  const auto deadline = std::chrono::steady_clock::now() + first_block_limit;
  for (const DevnetNode& node : nodes_) {
    const auto api = client::connect(node.grpc);
    CROSSCHECK_TRY(api);
    v1::GetStatusRequest request;
    request.set_wait_ms(500);
    while (true) {
      const auto status = (*api)->call(request);
      for (size_t index = 0; index < nodes_.size(); ++index) CROSSCHECK_TRY(check_running(index));
      if (status && request.min_height() == 0) {
        request.set_min_height(status->height() + 1);
        continue;
      }
      if (status && status->height() >= request.min_height() && !status->catching_up()) break;
      if (wait_for_stop(stop, std::chrono::milliseconds(20)))
        return reject(Code::unavailable, "stopped while starting");
      if (std::chrono::steady_clock::now() > deadline) {
        return reject(Code::timed_out, "no block came in {} seconds: see {}", first_block_limit.count(),
                      node.log_file().string());
      }
    }
  }
  return {};
}

Verdict Devnet::check_running(size_t index) const {
  const DevnetNode& node = nodes_.at(index);
  const auto status = node.process->wait();
  if (!status) return {};
  return reject(Code::unavailable, "node {} has ended with status {}; {} ends: {}", index, *status,
                node.log_file().string(), last_line_of(node.log_file()));
}

boost::json::object Devnet::json() const {
  boost::json::array nodes;
  for (const DevnetNode& node : nodes_) {
    nodes.push_back(
        {{"home", node.home.root.string()}, {"grpc", node.grpc}, {"http", node.http}, {"pid", node.process->id()}});
  }
  return {{"nodes", nodes}};
}

}  // namespace crosscheck::cli
