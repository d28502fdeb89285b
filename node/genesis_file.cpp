#include "node/genesis_file.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/address.h"
#include "core/files.h"
#include "node/preset_files.h"
#include "node/toml_reader.h"

// The file follows the fields of v1::Genesis, so a new parameter needs no code here.
namespace crosscheck::node {
namespace {

using Field = google::protobuf::FieldDescriptor;
using Record = google::protobuf::Message;

/// How a field's value is written.
enum class Notation : uint8_t { table, count, time, millionths, choice, text, address, hex };

Notation notation_of(const Field& field) {
  switch (field.type()) {
    case Field::TYPE_MESSAGE:
      return Notation::table;
    case Field::TYPE_UINT32:
      return field.name() == "max_yield" ? Notation::millionths : Notation::count;
    case Field::TYPE_INT64:
      return Notation::time;
    case Field::TYPE_UINT64:
      return Notation::millionths;
    case Field::TYPE_ENUM:
      return Notation::choice;
    case Field::TYPE_BYTES:
      return field.name() == "address" || field.name() == "account" ? Notation::address : Notation::hex;
    default:
      return Notation::text;
  }
}

/// An account need only name the amounts that it has.
bool is_optional(const Field& field) {
  return field.is_repeated() ||
         (field.containing_type() == v1::GenesisAccount::descriptor() && notation_of(field) == Notation::millionths);
}

std::string choice_name(const google::protobuf::EnumDescriptor& type, int value) {
  std::string name = enum_words(type, value);
  std::ranges::replace(name, ' ', '-');
  return name;
}

Result<int> parse_choice(const google::protobuf::EnumDescriptor& type, std::string_view text) {
  std::vector<std::string> names;
  for (int index = 0; index < type.value_count(); ++index) {
    const int value = type.value(index)->number();
    if (names.emplace_back(choice_name(type, value)) == text) return value;
  }
  return reject(Code::malformed, "must be one of {}", fmt::join(names, ", "));
}

Result<Bytes> parse_hex_field(std::string_view text) {
  if (auto bytes = from_hex(text); bytes && bytes->size() == Hash::size) return std::move(*bytes);
  return reject(Code::malformed, "must be 64 hex digits");
}

void read_record(const TomlReader& table, Record& record);

void read_field(const TomlReader& table, const Field& field, Record& record) {
  const auto& access = *record.GetReflection();
  const std::string& key = field.name();
  switch (notation_of(field)) {
    case Notation::table:
      if (!field.is_repeated()) return read_record(table.table(key), *access.MutableMessage(&record, &field));
      for (const TomlReader& entry : table.tables(key)) read_record(entry, *access.AddMessage(&record, &field));
      return;
    case Notation::count:
      return access.SetUInt32(&record, &field, table.integer(key, 0, UINT32_MAX).value_or(0));
    case Notation::time:
      return access.SetInt64(&record, &field, table.integer(key, 0, INT64_MAX).value_or(0));
    case Notation::millionths: {
      const uint64_t units = table.parsed(key, Amount::parse).value_or(Amount{}).units;
      if (field.type() == Field::TYPE_UINT64) return access.SetUInt64(&record, &field, units);
      if (units > Amount::units_per_token) table.fail(key, "must be a fraction from 0 to 1");
      return access.SetUInt32(&record, &field, static_cast<uint32_t>(units));
    }
    case Notation::choice: {
      const auto value =
          table.parsed(key, [&](std::string_view text) { return parse_choice(*field.enum_type(), text); });
      return access.SetEnumValue(&record, &field, value.value_or(0));
    }
    case Notation::text:
      return access.SetString(&record, &field, table.text(key).value_or(""));
    case Notation::address:
      return access.SetString(&record, &field, table.parsed(key, parse_address).value_or(Address{}).str());
    case Notation::hex:
      return access.SetString(&record, &field, table.parsed(key, parse_hex_field).value_or(""));
  }
}

void read_record(const TomlReader& table, Record& record) {
  const auto& type = *record.GetDescriptor();
  for (int index = 0; index < type.field_count(); ++index) {
    const Field& field = *type.field(index);
    if (!is_optional(field)) table.require(field.name());
    read_field(table, field, record);
  }
}

template <class Message>
Result<Message> parse_toml_record(std::string_view text, std::string name) {
  const auto file = TomlReader::parse(text, std::move(name));
  CROSSCHECK_TRY(file);
  Message message;
  read_record(*file, message);
  CROSSCHECK_TRY(file->finish());
  return message;
}

std::string field_text(const Field& field, const Record& record) {
  const auto& access = *record.GetReflection();
  switch (notation_of(field)) {
    case Notation::count:
      return std::to_string(access.GetUInt32(record, &field));
    case Notation::time:
      return std::to_string(access.GetInt64(record, &field));
    case Notation::millionths: {
      const bool is_wide = field.type() == Field::TYPE_UINT64;
      return toml_quoted(Amount{is_wide ? access.GetUInt64(record, &field) : access.GetUInt32(record, &field)}.text());
    }
    case Notation::choice:
      return toml_quoted(choice_name(*field.enum_type(), access.GetEnumValue(record, &field)));
    case Notation::address:
      return toml_quoted(to_text(Address::of(access.GetString(record, &field))));
    case Notation::hex:
      return toml_quoted(to_hex(access.GetString(record, &field)));
    default:
      return toml_quoted(access.GetString(record, &field));
  }
}

/// Without the tables within it.
std::string record_text(const Record& record) {
  std::string text;
  const auto& type = *record.GetDescriptor();
  for (int index = 0; index < type.field_count(); ++index) {
    const Field& field = *type.field(index);
    if (notation_of(field) == Notation::table) continue;
    if (is_optional(field) && !record.GetReflection()->HasField(record, &field)) continue;
    text += fmt::format("{} = {}\n", field.name(), field_text(field, record));
  }
  return text;
}

}  // namespace

Result<v1::Genesis> read_genesis_file(const std::filesystem::path& file) {
  const auto text = read_file(file, max_genesis_bytes);
  CROSSCHECK_TRY(text);
  return parse_toml_record<v1::Genesis>(*text, file);
}

Verdict write_genesis(const Home& home, const v1::Genesis& genesis) {
  return write_genesis_file(home.genesis_file(), genesis);
}

Verdict write_genesis_file(const std::filesystem::path& file, const v1::Genesis& genesis) {
  std::string text =
      "# Every node of a chain needs the same genesis. Amounts are in tokens.\n\n" + record_text(genesis);
  text += "\n[parameters]\n" + record_text(genesis.parameters());
  for (const auto& producer : genesis.producers()) text += "\n[[producers]]\n" + record_text(producer);
  for (const auto& account : genesis.accounts()) text += "\n[[accounts]]\n" + record_text(account);
  return replace_file(file, text);
}

Result<v1::Parameters> preset(std::string_view name) {
  std::vector<std::string_view> names;
  for (const PresetFile& file : preset_files) {
    if (names.emplace_back(file.name) == name) {
      return parse_toml_record<v1::Parameters>(file.text, fmt::format("config/{}.toml", name));
    }
  }
  return reject(Code::not_found, "there is no preset {}; choose one of {}", toml_quoted(name), fmt::join(names, ", "));
}

Verdict set_parameter(v1::Parameters& parameters, const std::string& name, std::string_view value) {
  const Field* field = v1::Parameters::descriptor()->FindFieldByName(name);
  if (field == nullptr) {
    return reject(Code::not_found, "there is no parameter {}: genesis.toml has their names", toml_quoted(name));
  }
  std::string written = toml_quoted(value);
  if (notation_of(*field) == Notation::count) {
    written = value;
    std::erase(written, '_');
    if (written.empty() || written.find_first_not_of("0123456789") != std::string::npos) {
      return reject(Code::malformed, "{} must be a whole number", name);
    }
  }
  const auto line = TomlReader::parse(fmt::format("{} = {}", name, written), "the new value");
  CROSSCHECK_TRY(line);
  read_field(*line, *field, parameters);
  return line->finish();
}

std::vector<std::string> parameter_changes(const v1::Parameters& from, const v1::Parameters& to) {
  std::vector<std::string> changes;
  const auto& type = *v1::Parameters::descriptor();
  for (int index = 0; index < type.field_count(); ++index) {
    const Field& field = *type.field(index);
    if (std::string value = field_text(field, to); value != field_text(field, from)) {
      std::erase(value, '"');
      changes.push_back(fmt::format("{}={}", field.name(), value));
    }
  }
  return changes;
}

Result<v1::Parameters> devnet_parameters(uint32_t cycle_seconds) {
  constexpr uint32_t longest_cycle_seconds = 30 * 24 * 3600;
  constexpr uint64_t shortest_stage_ms = 2000;
  // A short cycle must not get a stopped node suspended sooner.
  constexpr std::array<std::string_view, 3> producer_times{"epoch_blocks", "evidence_blocks", "absence_blocks"};
  if (cycle_seconds == 0 || cycle_seconds > longest_cycle_seconds) {
    return reject(Code::out_of_range, "a devnet's cycle lasts from 1 to {} seconds", longest_cycle_seconds);
  }
  auto parameters = preset("devnet");
  CROSSCHECK_TRY(parameters);
  const uint64_t preset_voting_blocks = parameters->voting_blocks();
  const uint64_t voting_blocks = uint64_t{cycle_seconds} * 1000 / parameters->block_interval_ms();
  const uint64_t fewest_blocks = shortest_stage_ms / parameters->block_interval_ms();
  const auto& type = *v1::Parameters::descriptor();
  const auto& access = *v1::Parameters::GetReflection();
  for (int index = 0; index < type.field_count(); ++index) {
    const Field* field = type.field(index);
    if (!field->name().ends_with("_blocks") || std::ranges::count(producer_times, field->name()) > 0) continue;
    const uint64_t scaled = access.GetUInt32(*parameters, field) * voting_blocks / preset_voting_blocks;
    access.SetUInt32(&*parameters, field, static_cast<uint32_t>(std::max(scaled, fewest_blocks)));
  }
  parameters->set_voting_blocks(static_cast<uint32_t>(voting_blocks));
  return parameters;
}

}  // namespace crosscheck::node
