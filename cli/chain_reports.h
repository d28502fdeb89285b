#pragma once

#include <set>

#include "cli/output.h"
#include "client/sending.h"

/// How commands speak of transactions and deadlines.
namespace crosscheck::cli {

/// {"tx", "height"}, and a line that begins with `what`, such as "Sent 5 tokens".
Report final_report(const client::Final& final, std::string_view what);

/// "block 900, in about 3 minutes"
std::string deadline_text(const v1::GetChainResponse& chain, uint64_t height);

/// The cycles that have not ended, oldest first. The last is open for voting.
std::vector<v1::Cycle> running_cycles(const v1::GetChainResponse& chain);

/// The last 32 cycles and any older ones that are running or unpaid, oldest first.
std::set<uint64_t> recent_cycles(const v1::GetChainResponse& chain);

/// Those of the recent cycles in which the account has a stake commitment that is still in the state.
Result<std::vector<std::pair<v1::Cycle, v1::GetParticipantResponse>>> recent_stakes(client::NodeApi& node,
                                                                                    const v1::GetChainResponse& chain,
                                                                                    const Address& account);

}  // namespace crosscheck::cli
