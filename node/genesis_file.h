#pragma once

#include "node/config.h"

namespace crosscheck::node {

inline constexpr size_t max_genesis_bytes = size_t{256} << 20U;

/// As write_genesis(), for a file outside a home.
Verdict write_genesis_file(const std::filesystem::path& file, const v1::Genesis& genesis);

}  // namespace crosscheck::node
