#include "core/hash.h"

// OpenSSL 3 deprecates these calls, but its replacement allocates, and is a third slower on tree nodes.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace crosscheck {

Hasher::Hasher() { SHA256_Init(&context_); }

Hasher Hasher::tagged(std::string_view tag) {
  const Hash tag_hash = sha256(tag);
  return Hasher().add(tag_hash).add(tag_hash);
}

Hasher& Hasher::add(ByteView bytes) {
  SHA256_Update(&context_, bytes.data(), bytes.size());
  return *this;
}

Hash Hasher::finish() {
  Hash hash;
  SHA256_Final(hash.bytes.data(), &context_);
  return hash;
}

uint64_t HashStream::below(uint64_t bound) {
  static const Hasher tag = Hasher::tagged("crosscheck/stream");
  constexpr uint64_t per_block = Hash::size / sizeof(uint64_t);
  if (drawn_ % per_block == 0) block_ = Hasher(tag).add(seed_).add_integer(drawn_ / per_block).finish();
  const auto number = load<uint64_t>(block_.view(), (drawn_++ % per_block) * sizeof(uint64_t));
  return static_cast<uint64_t>((__uint128_t{number} * bound) >> 64U);
}

}  // namespace crosscheck
