#pragma once

#include "contracts/tables.h"

namespace crosscheck::contracts {

/// Whether the rows that the defender shows make the disputed leaf. Rows of the wrong size or with false proofs are
/// refused instead, so the defender may try again until its deadline.
Result<bool> leaf_holds(const StateReader& state, const v1::Cycle& cycle, const v1::Draw& draw,
                        const v1::Dispute& dispute, const v1::ShowLeaf& shown);

}  // namespace crosscheck::contracts
