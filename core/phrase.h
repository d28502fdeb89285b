#pragma once

#include "core/keys.h"

/// Recovery phrases (BIP-39, English) and the keys that derive from them (BIP-32).
namespace crosscheck {

/// 24 new words.
std::string generate_phrase();

/// The account at m/44'/22595'/0'/0/0. The phrase is read as tidy_phrase reads it.
Result<SecretKey> key_from_phrase(std::string_view pasted);

/// The phrase in small letters with single spaces, whatever case, spacing, numbering or punctuation it came with.
/// An error gives the place of a wrong word, and never a word.
Result<std::string> tidy_phrase(std::string_view pasted);

/// `entropy` has 16, 20, 24, 28 or 32 bytes.
std::string phrase_of(ByteView entropy);

/// 64 bytes. Both texts are UTF-8.
Bytes seed_of(std::string_view phrase, std::string_view passphrase = "");

struct ExtendedKey {
  static constexpr uint32_t hardened = 1U << 31U;

  SecretKey key;
  Hash chain_code;

  static ExtendedKey master(ByteView seed);
  ExtendedKey child(uint32_t index) const;
};

}  // namespace crosscheck
