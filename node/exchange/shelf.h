#pragma once

#include <vector>

#include "core/bytes.h"
#include "core/error.h"
#include "p2p/network.h"

namespace crosscheck::node {

/// One kind of cargo as the exchange sees it. The chain says which keys are wanted, and content proves itself.
class Shelf {
 public:
  virtual ~Shelf() = default;

  /// Every key has this length.
  virtual size_t key_bytes() const = 0;
  virtual bool holds(ByteView key) const = 0;
  /// Whether it is wanted and not held.
  virtual bool lacks(ByteView key) const = 0;
  virtual std::optional<Bytes> content(ByteView key) const = 0;
  /// For a key that it lacks. An error means that the content is false.
  virtual Verdict accept(ByteView key, ByteView content, p2p::Time now) = 0;

  /// The lacking keys that peers should be asked about again now.
  virtual std::vector<Bytes> due_inquiries(p2p::Time now) = 0;
  /// Makes all lacking keys due, for a new peer's sake.
  virtual void restart_inquiries() = 0;
};

}  // namespace crosscheck::node
