#include "core/ids.h"

#include <sodium.h>

namespace crosscheck {

size_t table_hash(ByteView bytes) {
  static const Bytes key = random_bytes(crypto_shorthash_KEYBYTES);
  size_t hash = 0;
  static_assert(sizeof hash == crypto_shorthash_BYTES);
  crypto_shorthash(reinterpret_cast<unsigned char*>(&hash), unsigned_data(bytes), bytes.size(), unsigned_data(key));
  return hash;
}

}  // namespace crosscheck
