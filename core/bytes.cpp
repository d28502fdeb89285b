#include "core/bytes.h"

#include <sodium.h>

#include "core/error.h"

namespace crosscheck {

std::string to_hex(ByteView bytes) {
  std::string text(bytes.size() * 2, '\0');
  sodium_bin2hex(text.data(), text.size() + 1, unsigned_data(bytes), bytes.size());
  return text;
}

std::optional<Bytes> from_hex(std::string_view text) {
  Bytes bytes(text.size() / 2, '\0');
  if (sodium_hex2bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), text.data(), text.size(), nullptr,
                     nullptr, nullptr) != 0) {
    return std::nullopt;
  }
  return bytes;
}

Bytes random_bytes(size_t count) {
  invariant(sodium_init() >= 0, "libsodium starts");
  Bytes bytes(count, '\0');
  randombytes_buf(bytes.data(), count);
  return bytes;
}

}  // namespace crosscheck
