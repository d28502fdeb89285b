#include "tests/fuzz/target.h"

#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/unknown_field_set.h>

#include <map>

namespace crosscheck::fuzz {
namespace {

uint64_t edge_number(uint64_t old, Random& random) {
  const uint64_t power = uint64_t{1} << (random() % 64);
  const auto choices =
      std::to_array<uint64_t>({random() % 20, old + 1, old - 1, power, power - 1, UINT32_MAX, UINT64_MAX, 0 - power});
  return choices.at(random() % choices.size());
}

Bytes mutate_bytes(Bytes bytes, Random& random) {
  const size_t place = random() % (bytes.size() + 1);
  const size_t length = 1 + random() % (random() % 2 == 0 ? 2 : 64);
  const Bytes noise(1, static_cast<char>(random()));
  switch (random() % 4) {
    case 0:
      return bytes.erase(place, length);
    case 1:
      return bytes.insert(place, bytes.substr(random() % (bytes.size() + 1), length));
    case 2:
      return bytes.insert(place, noise);
    default:
      return bytes.replace(place, 1, noise);
  }
}

}  // namespace

Target make_target(std::string_view name) {
  // Protobuf would log each string that is not UTF-8.
  google::protobuf::SetLogHandler(nullptr);
  const std::map<std::string_view, Target (*)()> makers{
      {"files", files_target},   {"overlay", overlay_target},          {"peers", peers_target},
      {"proofs", proofs_target}, {"snapshots", snapshots_target},      {"scores", scores_target},
      {"text", text_target},     {"transactions", transactions_target}};
  return makers.at(name)();
}

Bytes mutate(Bytes bytes, Random& random) {
  using Field = google::protobuf::UnknownField;
  google::protobuf::UnknownFieldSet fields;
  if (random() % 16 == 0 || !fields.ParseFromString(bytes) || fields.empty()) {
    return mutate_bytes(std::move(bytes), random);
  }
  const int index = static_cast<int>(random() % fields.field_count());
  Field& field = *fields.mutable_field(index);
  const uint64_t choice = random() % 12;
  if (choice == 0) {
    fields.DeleteSubrange(index, 1);
  } else if (choice == 1) {
    fields.AddField(Field(field));
  } else if (choice == 2) {
    // A number that is zero has no field to change.
    fields.AddVarint(static_cast<int>(1 + random() % 6), edge_number(0, random));
  } else if (field.type() == Field::TYPE_LENGTH_DELIMITED) {
    field.set_length_delimited(mutate(field.length_delimited(), random));
  } else if (field.type() == Field::TYPE_VARINT) {
    field.set_varint(edge_number(field.varint(), random));
  }
  fields.SerializeToString(&bytes);
  return bytes;
}

}  // namespace crosscheck::fuzz
