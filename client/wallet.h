#pragma once

#include <filesystem>
#include <vector>

#include "core/keys.h"

namespace crosscheck::client {

struct KeyFile;

/// What a key's file tells without its passphrase.
struct KeyListing {
  std::string name;
  Address address;
  bool encrypted = false;
};

/// The named keys of a home folder, one file each, which only their owner can read. No call replaces or removes a key.
class Wallet {
 public:
  /// `folder` is a home's keys_folder().
  explicit Wallet(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Whether add() would take this name.
  Verdict check_vacant(std::string_view name) const;
  /// Returns once the key is on disk. With no passphrase it is stored in the clear.
  Verdict add(std::string_view name, const SecretKey& key, const std::optional<std::string>& passphrase = {}) const;

  /// In order.
  std::vector<std::string> names() const;
  Result<KeyListing> find(std::string_view name) const;
  /// The passphrase matters only for an encrypted key.
  Result<SecretKey> unlock(std::string_view name, std::string_view passphrase = "") const;

 private:
  Result<std::filesystem::path> path_of(std::string_view name) const;
  Result<KeyFile> read(std::string_view name) const;

  std::filesystem::path folder_;
};

}  // namespace crosscheck::client
