#pragma once

#include <gtest/gtest.h>

#include "client/drafts.h"
#include "contracts/commitments.h"
#include "contracts/judge/traversal.h"
#include "contracts/stages.h"
#include "tests/support/court.h"
#include "workers/validator_service.h"

namespace crosscheck::testing {

using client::bond_message;
using client::unbond_message;
using workers::target_of;
using workers::Workings;

inline constexpr std::optional<Code> accepted;

inline Amount richer_by(uint32_t tokens) { return opening_balance + Amount::tokens(tokens); }
inline Amount poorer_by(uint32_t tokens) { return opening_balance - Amount::tokens(tokens); }

}  // namespace crosscheck::testing
