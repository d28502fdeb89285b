#pragma once

#include "cli/demo/devnet.h"

namespace crosscheck::cli {

node::Home devnet_home(const std::filesystem::path& folder, size_t index);

/// Writes every node's home. The first node's genesis goes last, so it marks a whole devnet.
Verdict lay_out_devnet(const DevnetPlan& plan);

/// Different loopback ports that are free now. They lie below the range from which the system serves outgoing
/// connections, so that none is taken while its node is down.
Result<std::vector<node::Endpoint>> free_loopback_ports(size_t count);

}  // namespace crosscheck::cli
