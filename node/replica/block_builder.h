#pragma once

#include "node/replica/chain.h"
#include "node/replica/mempool.h"

namespace crosscheck::node {

/// Fills the next block from the mempool, running each transaction as it goes. What the contracts refuse is skipped,
/// and leaves the mempool if it would be refused in any block. `producer` is in the tip's set.
Candidate build_block(const Chain& chain, Mempool& mempool, const SecretKey& producer, int64_t wall_ms);

}  // namespace crosscheck::node
