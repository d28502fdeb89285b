#pragma once

#include "contracts/call.h"

/// Attesters' answers and their salts.
namespace crosscheck::contracts {

Verdict apply(const v1::Attest& attest, Call& call);
Verdict apply(const v1::RevealSalt& reveal, Call& call);
Verdict apply(const v1::ReportSalt& report, Call& call);

}  // namespace crosscheck::contracts
