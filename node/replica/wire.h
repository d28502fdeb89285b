#pragma once

#include <vector>

#include "core/error.h"
#include "crosscheck/v1/peer.pb.h"
#include "p2p/network.h"

namespace crosscheck::node {

inline p2p::SharedBytes share(const v1::PeerMessage& message) {
  return std::make_shared<const Bytes>(message.SerializeAsString());
}

/// Refuses bytes that hold far more fields than any real message of their size, before it parses them: two bytes on the
/// wire can become an object of thirty times that.
Verdict parse_from_peer(ByteView bytes, google::protobuf::Message& message);

/// Reads ids or hashes that lie end to end.
template <class Id>
Result<std::vector<Id>> unpack(ByteView bytes, size_t max_count) {
  if (bytes.size() % sizeof(Id) != 0 || bytes.size() / sizeof(Id) > max_count) {
    return reject(Code::malformed, "it sent a list that is cut short or has over {} entries", max_count);
  }
  std::vector<Id> ids;
  ids.reserve(bytes.size() / sizeof(Id));
  for (size_t offset = 0; offset < bytes.size(); offset += sizeof(Id)) ids.push_back(load<Id>(bytes, offset));
  return ids;
}

inline std::vector<v1::Transaction> take_all(google::protobuf::RepeatedPtrField<v1::Transaction>& transactions) {
  return {std::make_move_iterator(transactions.begin()), std::make_move_iterator(transactions.end())};
}

}  // namespace crosscheck::node
