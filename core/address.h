#pragma once

#include "core/bit_groups.h"
#include "core/ids.h"

namespace crosscheck {

/// The key's 32 bytes in Bech32m, under the prefix "xc".
std::string to_text(const Address& address);

/// Refuses a mistyped address, and one that no key can sign for.
Result<Address> parse_address(std::string_view text);

/// A string of BIP-350.
struct Bech32m {
  /// In lower case.
  std::string prefix;
  /// Of 5 bits each, without the checksum.
  BitGroups groups;

  static Result<Bech32m> parse(std::string_view text);
  std::string text() const;
};

}  // namespace crosscheck
