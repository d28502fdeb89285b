#include "node/replica/wire.h"

#include <google/protobuf/wire_format_lite.h>

namespace crosscheck::node {
namespace {

/// The densest long message is a list of the shortest transactions, at 38 bytes for each field.
constexpr size_t wire_bytes_per_field = 32;
/// Room for a full update, or for certificates.
constexpr size_t spare_wire_fields = 16'384;

/// False if `budget` runs out. No peer message can hold its own type, so the depth is bounded.
bool count_wire_fields(ByteView bytes, const google::protobuf::Descriptor& type, size_t& budget) {
  using Wire = google::protobuf::internal::WireFormatLite;
  google::protobuf::io::CodedInputStream stream(unsigned_data(bytes), static_cast<int>(bytes.size()));
  while (const uint32_t tag = stream.ReadTag()) {
    if (budget-- == 0 || Wire::GetTagWireType(tag) == Wire::WIRETYPE_START_GROUP) return false;
    if (Wire::GetTagWireType(tag) != Wire::WIRETYPE_LENGTH_DELIMITED) {
      if (!Wire::SkipField(&stream, tag)) return false;
      continue;
    }
    int length = 0;
    if (!stream.ReadVarintSizeAsInt(&length)) return false;
    const ByteView content = bytes.substr(stream.CurrentPosition(), length);
    const auto* field = type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    const auto* part = field == nullptr ? nullptr : field->message_type();
    if (!stream.Skip(length) || (part != nullptr && !count_wire_fields(content, *part, budget))) return false;
  }
  return std::cmp_equal(stream.CurrentPosition(), bytes.size());
}

}  // namespace

Verdict parse_from_peer(ByteView bytes, google::protobuf::Message& message) {
  size_t budget = spare_wire_fields + bytes.size() / wire_bytes_per_field;
  if (bytes.size() > 2 * budget && !count_wire_fields(bytes, *message.GetDescriptor(), budget)) {
    return reject(Code::malformed, "it sent a malformed message, or one with too many fields");
  }
  if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return {};
  return reject(Code::malformed, "it sent a malformed message");
}

}  // namespace crosscheck::node
