#pragma once

#include "cli/demo/demo.h"
#include "cli/output.h"

namespace crosscheck::cli {

/// Who earned what, and why. Its exit status is 1 if the nodes differ or the supply does not balance.
Report demo_report(const Crowd& crowd, const DemoOutcome& outcome, double seconds);

}  // namespace crosscheck::cli
