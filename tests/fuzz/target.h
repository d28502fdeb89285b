#pragma once

#include <functional>
#include <random>
#include <vector>

#include "core/bytes.h"
#include "core/error.h"

namespace crosscheck::fuzz {

struct Decoder {
  std::string name;
  /// Inputs that it accepts.
  std::vector<Bytes> seeds;
  /// Says whether the input was accepted. A broken property aborts.
  std::function<bool(ByteView)> check;
};

/// The first byte of a target's input picks a decoder, which is given the rest.
using Target = std::vector<Decoder>;

Target files_target();
Target overlay_target();
Target peers_target();
Target proofs_target();
Target snapshots_target();
Target scores_target();
Target text_target();
Target transactions_target();

/// Throws if there is none of that name.
Target make_target(std::string_view name);

using Random = std::mt19937_64;

/// Changes one field if the bytes are Protobuf, at any depth and keeping the lengths around it true; otherwise a few
/// of the bytes.
Bytes mutate(Bytes bytes, Random& random);

template <class Message>
std::optional<Message> parsed(ByteView bytes) {
  Message message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return std::nullopt;
  return message;
}

inline bool same(const google::protobuf::Message& left, const google::protobuf::Message& right) {
  return left.SerializeAsString() == right.SerializeAsString();
}

}  // namespace crosscheck::fuzz
