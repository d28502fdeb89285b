#include "cli/demo/devnet_layout.h"

#include "cli/founding.h"
#include "cli/ports.h"
#include "contracts/genesis.h"

namespace crosscheck::cli {
namespace {

std::vector<node::Config> mesh_configs(std::span<const Founder> founders, std::vector<node::Endpoint> ports) {
  std::vector<node::Config> configs(founders.size(), node::Config::defaults(true));
  auto port = ports.begin();
  for (size_t index = 0; index < configs.size(); ++index) {
    node::Config& config = configs[index];
    config.peers.listen = *port++;
    config.api.grpc = *port++;
    config.api.http = *port++;
    config.services.key = operator_key_name;
    for (node::Config& other : configs) {
      if (&other != &config)
        other.peers.persistent.push_back({founders[index].node_key.node_id(), config.peers.listen});
    }
  }
  return configs;
}

}  // namespace

node::Home devnet_home(const std::filesystem::path& folder, size_t index) {
  return {folder / fmt::format("node{}", index)};
}

Result<std::vector<node::Endpoint>> free_loopback_ports(size_t count) {
  constexpr uint16_t lowest = 20'000;
  constexpr uint16_t range = 12'000;
  const auto start = load<uint32_t>(random_bytes(4)) % range;
  std::vector<node::Endpoint> ports;
  for (uint32_t step = 0; step < range && ports.size() < count; ++step) {
    const auto port = static_cast<uint16_t>(lowest + (start + step) % range);
    if (check_can_listen({"127.0.0.1", port})) ports.push_back({"127.0.0.1", port});
  }
  if (ports.size() < count) return reject(Code::unavailable, "cannot find {} free ports on 127.0.0.1", count);
  return ports;
}

Verdict lay_out_devnet(const DevnetPlan& plan) {
  if (plan.nodes == 0 || plan.nodes > max_devnet_nodes) {
    return reject(Code::out_of_range, "a devnet has 1 to {} nodes", max_devnet_nodes);
  }
  for (size_t index = 0; index < max_devnet_nodes; ++index) {
    if (const auto root = devnet_home(plan.folder, index).root; std::filesystem::exists(root)) {
      return reject(Code::file_error, "{} is not part of a whole devnet: move it away, or choose another folder",
                    root.string());
    }
  }
  const std::vector<Founder> founders(plan.nodes);
  v1::Genesis genesis = empty_genesis("devnet", plan.parameters);
  for (const Founder& founder : founders) founder.join(genesis);
  genesis.mutable_accounts()->Add(plan.accounts.begin(), plan.accounts.end());
  if (plan.adjust_genesis) plan.adjust_genesis(genesis);
  CROSSCHECK_TRY(contracts::genesis_state(genesis));

  const auto ports = free_loopback_ports(founders.size() * 3);
  CROSSCHECK_TRY(ports);
  std::vector<node::Config> configs = mesh_configs(founders, *ports);
  for (size_t index = 0; plan.adjust_config && index < configs.size(); ++index) {
    plan.adjust_config(index, configs[index]);
  }
  for (size_t index = founders.size(); index-- > 0;) {
    CROSSCHECK_TRY(founders[index].write_home(devnet_home(plan.folder, index), configs[index], genesis));
  }
  return {};
}

}  // namespace crosscheck::cli
