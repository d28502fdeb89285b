#pragma once

#include "contracts/call.h"

namespace crosscheck::contracts {

/// Burns a tenth of the bond behind a key that signed twice, what is being withdrawn included, and bans the key.
Verdict apply(const v1::Evidence& evidence, Call& call);

}  // namespace crosscheck::contracts
