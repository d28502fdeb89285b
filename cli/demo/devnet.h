#pragma once

#include <boost/json/value.hpp>

#include <functional>
#include <stop_token>

#include "cli/demo/process.h"
#include "node/config.h"

namespace crosscheck::cli {

inline constexpr uint32_t max_devnet_nodes = 16;

/// All but `folder` and `program` matter only the first time: a folder that holds a devnet is resumed as it is.
struct DevnetPlan {
  std::filesystem::path folder;
  uint32_t nodes = 4;
  v1::Parameters parameters;
  /// Beside each node's `dev` and `operator` (see cli/founding.h).
  std::vector<v1::GenesisAccount> accounts;
  /// Called last, just before the files are written.
  std::function<void(v1::Genesis&)> adjust_genesis;
  std::function<void(size_t index, node::Config&)> adjust_config;
  /// The `crosscheck` that runs the nodes.
  std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
};

struct DevnetNode {
  node::Home home;
  /// HOST:PORT
  std::string grpc;
  std::string http;
  /// Null in what Devnet::read() gives.
  std::unique_ptr<Process> process;

  std::filesystem::path log_file() const { return home.root / "node.log"; }
};

/// Producers in processes of their own, on loopback ports that stay the same from one run to the next. It restarts no
/// node. Its processes end when it is destroyed, and are killed if the thread that started it ends in any way.
class Devnet {
 public:
  /// Returns once every node has committed a new block and devnet.json is written.
  static Result<std::unique_ptr<Devnet>> start(const DevnetPlan& plan, const std::stop_token& stop = {});
  /// The nodes of the devnet in `folder`, running or not. Empty if it holds none.
  static Result<std::vector<DevnetNode>> read(const std::filesystem::path& folder);

  ~Devnet();
  Devnet(const Devnet&) = delete;
  Devnet& operator=(const Devnet&) = delete;

  const std::vector<DevnetNode>& nodes() const { return nodes_; }
  /// What devnet.json holds.
  boost::json::object json() const;
  /// Fails if a node's process has ended, and quotes the last line of its log.
  Verdict check_running(size_t index) const;

 private:
  explicit Devnet(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Verdict lock();
  Verdict wait_for_blocks(const std::stop_token& stop) const;

  std::filesystem::path folder_;
  int lock_descriptor_ = -1;
  std::vector<DevnetNode> nodes_;
};

}  // namespace crosscheck::cli
