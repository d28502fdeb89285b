#include "node/api/encoding.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver.h>
#include <google/protobuf/util/type_resolver_util.h>
#include <google/protobuf/wire_format_lite.h>

#include <algorithm>

namespace crosscheck::node {
namespace {

namespace protobuf = google::protobuf;

constexpr size_t max_request_fields = 32'768;

Result<Bytes> binary_of_json(const protobuf::Descriptor& type, const Bytes& json) {
  static const std::unique_ptr<protobuf::util::TypeResolver> types(
      protobuf::util::NewTypeResolverForDescriptorPool("types", protobuf::DescriptorPool::generated_pool()));
  Bytes binary;
  if (json.empty()) return binary;
  const auto parsed = protobuf::util::JsonToBinaryString(types.get(), "types/" + type.full_name(), json, &binary);
  if (parsed.ok()) return binary;
  // The cause quotes the request, which need not be text.
  std::string cause = parsed.message().ToString().substr(0, 200);
  std::ranges::replace_if(cause, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, ' ');
  return reject(Code::malformed, "the body is no {}: {}", type.name(), cause);
}

/// A request of many empty parts would take thirty times more memory than it did on the wire.
Verdict check_field_count(ByteView binary) {
  protobuf::io::CodedInputStream input(unsigned_data(binary), static_cast<int>(binary.size()));
  for (size_t fields = 0; fields <= max_request_fields; ++fields) {
    const uint32_t tag = input.ReadTag();
    if (tag == 0 || !protobuf::internal::WireFormatLite::SkipField(&input, tag)) return {};
  }
  return reject(Code::oversized, "a request has at most {} parts: send it in several", max_request_fields);
}

}  // namespace

Result<std::unique_ptr<protobuf::Message>> decode_request(const protobuf::Message& type, Encoding encoding,
                                                          const Bytes& body) {
  if (encoding == Encoding::json) {
    const auto binary = binary_of_json(*type.GetDescriptor(), body);
    CROSSCHECK_TRY(binary);
    return decode_request(type, Encoding::binary, *binary);
  }
  CROSSCHECK_TRY(check_field_count(body));
  std::unique_ptr<protobuf::Message> request(type.New());
  if (request->ParseFromString(body)) return request;
  return reject(Code::malformed, "the body is no {}", type.GetDescriptor()->name());
}

Result<Bytes> encode_response(const protobuf::Message& response, Encoding encoding) {
  if (encoding == Encoding::binary) return response.SerializeAsString();
  protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  Bytes json;
  if (protobuf::util::MessageToJsonString(response, &json, options).ok()) return json;
  return reject(Code::unavailable, "the answer cannot be written as JSON; use gRPC");
}

WireStatus wire_status(Code code) {
  switch (code) {
    case Code::malformed:
    case Code::oversized:
    case Code::out_of_range:
    case Code::bad_proof:
      return {3, "invalid_argument", 400};
    case Code::timed_out:
      return {4, "deadline_exceeded", 504};
    case Code::not_found:
      return {5, "not_found", 404};
    case Code::not_allowed:
      return {7, "permission_denied", 403};
    case Code::busy:
      return {8, "resource_exhausted", 429};
    case Code::file_error:
      return {13, "internal", 500};
    case Code::unavailable:
      return {14, "unavailable", 503};
    default:
      return {9, "failed_precondition", 400};
  }
}

}  // namespace crosscheck::node
