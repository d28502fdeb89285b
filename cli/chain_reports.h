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

/// "voting, until block 900, in about 3 minutes"
std::string stage_text(const v1::GetChainResponse& chain, const v1::Cycle& cycle);
/// The last height at which a stake in this cycle can be revealed. It is voting, or in its reveal stage.
uint64_t reveal_deadline(const v1::Cycle& cycle);
/// "run `crosscheck stake --reveal` by ..."
std::string when_to_reveal(const v1::GetChainResponse& chain, const v1::Cycle& cycle);

/// The cycles that have not ended, oldest first. The last is open for voting.
std::vector<v1::Cycle> running_cycles(const v1::GetChainResponse& chain);

/// The last 32 cycles and any older ones that are running or unpaid, oldest first.
std::set<uint64_t> recent_cycles(const v1::GetChainResponse& chain);

/// Nothing unless the account has a stake commitment in that cycle that is still in the state.
Result<std::optional<std::pair<v1::Cycle, v1::GetParticipantResponse>>> stake_in_cycle(client::NodeApi& node,
                                                                                       uint64_t number,
                                                                                       const Address& account);

/// Those of the recent cycles in which the account has a stake commitment that is still in the state.
Result<std::vector<std::pair<v1::Cycle, v1::GetParticipantResponse>>> recent_stakes(client::NodeApi& node,
                                                                                    const v1::GetChainResponse& chain,
                                                                                    const Address& account);

}  // namespace crosscheck::cli
