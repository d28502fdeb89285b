#pragma once

#include "contracts/state.h"
#include "core/keys.h"

namespace crosscheck::contracts {

/// A builder's part in one block's beacon: the secret that it committed to before, and its next commitment.
struct BeaconShare {
  Hash secret;
  Hash next_commitment;
};

/// What a producer commits to when it bonds.
Hash first_beacon_commitment(const SecretKey& producer, std::string_view chain_id);

/// The share for the producer's next block. It derives from the key and a counter in the state, so none can be lost.
BeaconShare beacon_share(const StateReader& state, const SecretKey& producer);

/// The beacon of the next block, unless `builder` is no producer or the secret is not the one that it committed to.
Result<Hash> next_beacon(const StateReader& state, const Address& builder, const BeaconShare& share);

/// Moves the builder on to its next secret.
void advance_beacon_link(StateDraft& state, const Address& builder, const BeaconShare& share);

}  // namespace crosscheck::contracts
