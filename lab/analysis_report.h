#pragma once

#include "lab/analysis.h"

namespace crosscheck::lab {

/// Every report starts so, which tells it from anybody else's page.
inline constexpr std::string_view report_opening = "<!doctype html>\n<!-- crosscheck analyze -->\n";

/// One page that runs no script and fetches nothing. Its size does not grow with the data.
std::string analysis_report(const Analysis& analysis);

}  // namespace crosscheck::lab
