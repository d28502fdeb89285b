#pragma once

#include "lab/scores/tree_network.h"

/// Ways to make a simulated peer lie. It still runs the honest code, and its letters are changed.
namespace crosscheck::lab {

/// It halves the weighted scores of every node that it hosts, claims one more scorer, and signs that.
void make_forger(TreeNetwork::Peer& peer);
/// It gives receipts for all that it is sent, and throws away what half of the senders deliver.
void make_dropper(TreeNetwork::Peer& peer);

}  // namespace crosscheck::lab
