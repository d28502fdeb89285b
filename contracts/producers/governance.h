#pragma once

#include "contracts/call.h"

/// Motions that pass with over two thirds of the producers' power.
namespace crosscheck::contracts {

Verdict apply(const v1::Govern& govern, Call& call);

/// The power among `producers` whose accounts back this very motion.
uint64_t power_behind(const v1::Motion& motion, const v1::Governance& governance,
                      const google::protobuf::RepeatedPtrField<v1::Producer>& producers);

/// How many of the latest blocks may hold a transaction that has not expired. For a while after transaction_lifetime
/// falls, this is more than it.
uint32_t longest_lifetime(const StateReader& state);

/// Why this program must take no further block, once the upgrade height is committed.
std::optional<Error> upgrade_halt(const StateReader& state);

}  // namespace crosscheck::contracts
