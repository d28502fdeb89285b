#pragma once

#include <bit>
#include <concepts>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace crosscheck {

/// Raw bytes live in strings, as Protobuf and RocksDB keep them.
using Bytes = std::string;
using ByteView = std::string_view;

static_assert(std::endian::native == std::endian::little, "integers are stored little-endian, as they lie in memory");

inline const unsigned char* unsigned_data(ByteView bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

/// The memory of an array of integers or packed records.
template <class T, size_t extent>
  requires std::has_unique_object_representations_v<std::remove_const_t<T>>
ByteView view_of(std::span<T, extent> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <std::integral T>
void append_little_endian(Bytes& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// For keys that must sort as their numbers do.
template <std::integral T>
void append_big_endian(Bytes& bytes, T value) {
  append_little_endian(bytes, std::byteswap(value));
}

/// Reads an integer or packed record. The caller has checked that `bytes` reaches that far.
template <class T>
T load(ByteView bytes, size_t offset = 0) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

std::string to_hex(ByteView bytes);
std::optional<Bytes> from_hex(std::string_view text);

/// From the operating system's secure generator.
Bytes random_bytes(size_t count);

}  // namespace crosscheck
