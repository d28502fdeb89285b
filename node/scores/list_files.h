#pragma once

#include <filesystem>

#include "credibility/list_keeper.h"

/// Score lists on disk, a file for each annotator. They lie beside the store, since the chain does not depend on them.
namespace crosscheck::node {

// Both throw on a disk fault.
void write_list_file(const std::filesystem::path& folder, const v1::ScoreList& list);
void erase_list_file(const std::filesystem::path& folder, const Address& annotator);

/// A damaged file is passed over with a warning, as other holders have the list.
void restore_list_files(const std::filesystem::path& folder, credibility::Notary& notary,
                        credibility::ListKeeper& keeper);

}  // namespace crosscheck::node
