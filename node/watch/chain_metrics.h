#pragma once

#include "node/store/store.h"
#include "node/watch/metrics.h"

namespace crosscheck::node {

/// What the state says of producers, cycles and disputes. Every node at that height reports the same.
void add_chain_metrics(MetricList& metrics, const Snapshot& state);

/// An enum's value as a label, such as "false_claim".
std::string label_of(std::string words);

}  // namespace crosscheck::node
