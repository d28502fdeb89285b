#pragma once

#include <google/protobuf/message.h>

#include <memory>

#include "core/bytes.h"
#include "core/error.h"

namespace crosscheck::node {

enum class Encoding : uint8_t { binary, json };

/// A message of the same type as `type`.
Result<std::unique_ptr<google::protobuf::Message>> decode_request(const google::protobuf::Message& type,
                                                                  Encoding encoding, const Bytes& body);
Result<Bytes> encode_response(const google::protobuf::Message& response, Encoding encoding);

/// How the ports report one of our codes.
struct WireStatus {
  int grpc;
  std::string_view connect;
  unsigned http;
};

WireStatus wire_status(Code code);

}  // namespace crosscheck::node
