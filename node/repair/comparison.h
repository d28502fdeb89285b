#pragma once

#include <functional>

#include "core/ids.h"
#include "node/store/database.h"

namespace crosscheck::node {

enum class Difference : uint8_t { only_first, only_second, changed, unreadable };

using DifferenceVisitor = std::function<void(ByteView key, Difference difference)>;

/// Visits each key of `table` on which two databases disagree. Where one cannot be read, the other's keys say what
/// is lost. `turn_page` is called between reads.
void compare_table(const Database& first, const Database& second, Table table, const DifferenceVisitor& visit,
                   const std::function<void()>& turn_page);

/// Each node keeps the first quorum that it saw, so sound ones may differ here.
bool is_certificate_key(Table table, ByteView key);
/// Whether `key`, as `database` has it, is part of a block below `first`, or the receipt of a transaction in one.
bool predates(const Database& database, Table table, ByteView key, Height first);

}  // namespace crosscheck::node
