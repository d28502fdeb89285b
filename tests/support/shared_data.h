#pragma once

#include <gtest/gtest.h>

#include <filesystem>

namespace crosscheck::testing {

/// A file of the public data sets and vectors, which sit beside the checkout and are not part of it.
inline std::filesystem::path shared_data(const std::filesystem::path& name) {
  return std::filesystem::path(CROSSCHECK_SOURCE_DIR).parent_path() / "shared" / "data" / name;
}

}  // namespace crosscheck::testing

#define SKIP_WITHOUT(path) \
  if (!std::filesystem::exists(path)) GTEST_SKIP() << (path) << " is absent: public data is kept outside the repository"
