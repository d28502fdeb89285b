#pragma once

#include "node/repair/repair.h"

/// A backup is laid out as a home, so that `verify` can check it. It holds no key and no signing record: an old record
/// would let a producer sign again what it has signed already. Both give the store's height, and may throw.
namespace crosscheck::node {

/// Copies the folder that the node has frozen to the new folder `backup`, which appears whole or not at all, and
/// deletes the frozen one.
Result<Height> write_backup(const Home& home, const std::string& frozen_name, const std::filesystem::path& backup,
                            const RepairProgress& progress);

/// Gives a home that has no store the backup's. It changes nothing else in the home.
Result<Height> restore_backup(const std::filesystem::path& backup, const Home& home, const RepairProgress& progress);

}  // namespace crosscheck::node
