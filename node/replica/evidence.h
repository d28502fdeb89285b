#pragma once

#include "consensus/tally.h"
#include "node/replica/chain.h"

/// Evidence travels as a free transaction, so it is gossiped, checked and put in blocks like any other.
namespace crosscheck::node {

/// Reports an equivocation at the chain's next height.
v1::Transaction evidence_transaction(const Chain& chain, const consensus::Equivocation& equivocation);

/// The root of a tree of only those transactions that are evidence.
Hash evidence_root(std::span<const SharedTransaction> transactions);

}  // namespace crosscheck::node
