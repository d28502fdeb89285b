#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "core/error.h"

namespace crosscheck::lab {

/// Writes an array that numpy.load reads, with the last index varying fastest.
Verdict write_npy(const std::filesystem::path& path, std::span<const float> values, const std::vector<size_t>& shape);
/// The same for the chain's fixed-point factors, all of which a float holds exactly.
Verdict write_npy(const std::filesystem::path& path, std::span<const int32_t> factors,
                  const std::vector<size_t>& shape);

}  // namespace crosscheck::lab
