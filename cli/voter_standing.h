#pragma once

#include "cli/output.h"
#include "client/node_api.h"
#include "core/ids.h"

namespace crosscheck::cli {

/// Where an account stands in the cycles that are running.
struct VoterStanding {
  /// {"address", "votes", "votes_needed", "committed", "next"}
  boost::json::object json;
  /// For a table: its votes, and what to do next.
  std::vector<std::vector<std::string>> rows;
};

Result<VoterStanding> voter_standing(client::NodeApi& node, const v1::GetChainResponse& chain, const Address& account);

}  // namespace crosscheck::cli
