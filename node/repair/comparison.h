#pragma once

#include <functional>

#include "node/store/database.h"

namespace crosscheck::node {

enum class Difference : uint8_t { only_first, only_second, changed, unreadable };

using DifferenceVisitor = std::function<void(ByteView key, Difference difference)>;

/// Visits each key of `table` on which two databases disagree. Where one cannot be read, the other's keys say what
/// is lost. `turn_page` is called between reads.
void compare_table(const Database& first, const Database& second, Table table, const DifferenceVisitor& visit,
                   const std::function<void()>& turn_page);

}  // namespace crosscheck::node
