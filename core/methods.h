#pragma once

#include <google/protobuf/message.h>

#include <string_view>

namespace crosscheck {

namespace v1 {
/// The build adds one to the header of each .proto for each of its methods, with `Response`, `streams` and `path`,
/// which is "/crosscheck.v1.Service/Method".
template <class Request>
struct MethodOf;
}  // namespace v1

template <class Request>
using ResponseTo = v1::MethodOf<Request>::Response;

/// Whether the method at `path` is only for whoever holds the node's token.
constexpr bool is_operator_method(std::string_view path) { return path.contains("Operator/"); }

/// How long a request asks the node to hold its answer: its field `wait_ms`, if it has one.
inline uint32_t requested_wait_ms(const google::protobuf::Message& request) {
  const auto* field = request.GetDescriptor()->FindFieldByName("wait_ms");
  return field == nullptr ? 0 : request.GetReflection()->GetUInt32(request, field);
}

/// The header, or gRPC trailer, in which a refusal carries its Code.
inline constexpr const char* refusal_code_header = "crosscheck-code";

}  // namespace crosscheck
