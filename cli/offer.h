#pragma once

#include "cli/founding.h"

namespace crosscheck::cli {

/// What one producer brings to a genesis ceremony. It holds no secret and no amount: every founder gets the same.
struct Offer {
  static constexpr int64_t format_version = 1;

  /// Of the draft that it answers.
  Hash draft;
  FounderKeys keys;
  node::NamedPeer peer;

  static Hash digest_of(const v1::Genesis& draft);
  /// Checks its signature.
  static Result<Offer> read(const std::filesystem::path& file);
  /// The file's text.
  std::string signed_by(const SecretKey& signing_key) const;

  friend bool operator==(const Offer&, const Offer&) = default;

 private:
  Hash digest() const;
};

}  // namespace crosscheck::cli
