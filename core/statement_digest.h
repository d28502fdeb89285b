#pragma once

#include "core/hash.h"
#include "crosscheck/v1/consensus.pb.h"

namespace crosscheck {

/// Proposal, prevote and precommit.
inline constexpr uint32_t statement_steps = 3;

/// What a producer signs. The statement's step is one of those three.
Hash statement_digest(const v1::SignedStatement& statement, std::string_view chain_id);

}  // namespace crosscheck
