#pragma once

#include <filesystem>

#include "client/node_api.h"

namespace crosscheck::cli {

/// Writes a cycle's matrix with its folds and, once it has settled, the winning factors, all checked against the
/// cycle's record. Returns the names of the files.
Result<std::vector<std::string>> export_cycle(client::NodeApi& node, const v1::GetCycleResponse& state,
                                              const std::filesystem::path& folder);

}  // namespace crosscheck::cli
