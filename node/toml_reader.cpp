#include "node/toml_reader.h"

#include <toml++/toml.h>

#include <set>
#include <sstream>

namespace crosscheck::node {

struct TomlReader::File {
  std::string name;
  toml::table root;
  std::set<const toml::node*> read;
  std::optional<Error> first_fault;

  Error fault(const toml::node* node, std::string_view key, std::string_view cause) const {
    const std::string line = node == nullptr ? "" : fmt::format(":{}", node->source().begin.line);
    return {Code::malformed, fmt::format("{}{}: {}: {}", name, line, key, cause)};
  }

  Verdict check_all_read(const toml::node& parent, const std::string& prefix) const {
    if (const auto* list = parent.as_array()) {
      for (const toml::node& element : *list) CROSSCHECK_TRY(check_all_read(element, prefix));
    }
    if (const auto* table = parent.as_table()) {
      for (const auto& [key, node] : *table) {
        // A key that TOML had to quote may hold anything, so it stays quoted.
        const std::string quoted = toml_quoted(key.str());
        const std::string path = prefix + quoted.substr(1, quoted.size() - 2);
        if (!read.contains(&node)) return std::unexpected(fault(&node, path, "unknown key; check its spelling"));
        CROSSCHECK_TRY(check_all_read(node, path + "."));
      }
    }
    return {};
  }
};

struct TomlReader::Place {
  std::shared_ptr<File> file;
  /// Null for an absent table.
  const toml::table* table;
  std::string prefix;

  const toml::node* find(std::string_view key) const { return table == nullptr ? nullptr : table->get(key); }

  void fail(std::string_view key, std::string_view cause) const {
    if (!file->first_fault) file->first_fault = file->fault(find(key), fmt::format("{}{}", prefix, key), cause);
  }

  template <class T>
  auto take(std::string_view key, std::string_view kind) const -> decltype(find(key)->as<T>()) {
    const toml::node* node = find(key);
    if (node == nullptr) return nullptr;
    file->read.insert(node);
    if (!node->is<T>()) fail(key, fmt::format("must be {}", kind));
    return node->as<T>();
  }
};

TomlReader::TomlReader(Place place) : place_(std::make_shared<const Place>(std::move(place))) {}

Result<TomlReader> TomlReader::parse(std::string_view text, std::string name) {
  try {
    auto root = toml::parse(text);
    const auto file = std::make_shared<File>(std::move(name), std::move(root));
    return TomlReader({file, &file->root, ""});
  } catch (const toml::parse_error& error) {
    return reject(Code::malformed, "{}:{}: not valid TOML: {}", name, error.source().begin.line, error.description());
  }
}

TomlReader TomlReader::table(std::string_view key) const {
  const auto* table = place_->take<toml::table>(key, "a table");
  return TomlReader({place_->file, table, fmt::format("{}{}.", place_->prefix, key)});
}

std::vector<TomlReader> TomlReader::tables(std::string_view key) const {
  std::vector<TomlReader> readers;
  if (const auto* list = place_->take<toml::array>(key, "a list of tables")) {
    for (const toml::node& element : *list) {
      if (!element.is_table()) fail(key, "must be a list of tables");
      const auto prefix = fmt::format("{}{}[{}].", place_->prefix, key, readers.size());
      readers.push_back(TomlReader({place_->file, element.as_table(), prefix}));
    }
  }
  return readers;
}

std::optional<bool> TomlReader::flag(std::string_view key) const {
  const auto* value = place_->take<bool>(key, "true or false, without quotes");
  return value == nullptr ? std::nullopt : std::optional(value->get());
}

std::optional<int64_t> TomlReader::integer(std::string_view key, int64_t least, int64_t most) const {
  const auto* value = place_->take<int64_t>(key, "a whole number, without quotes");
  if (value == nullptr) return std::nullopt;
  if (value->get() >= least && value->get() <= most) return value->get();
  fail(key, fmt::format("must be from {} to {}", least, most));
  return std::nullopt;
}

std::optional<std::string> TomlReader::text(std::string_view key) const {
  const auto* value = place_->take<std::string>(key, "in quotes");
  return value == nullptr ? std::nullopt : std::optional(value->get());
}

std::vector<std::string> TomlReader::texts(std::string_view key) const {
  std::vector<std::string> texts;
  if (const auto* list = place_->take<toml::array>(key, "a list, in square brackets")) {
    for (const toml::node& element : *list) {
      if (!element.is_string()) fail(key, "each entry must be in quotes");
      texts.push_back(element.value_or(std::string()));
    }
  }
  return texts;
}

void TomlReader::require(std::string_view key) const {
  if (place_->find(key) == nullptr) fail(key, "is missing");
}

void TomlReader::fail(std::string_view key, std::string_view cause) const { place_->fail(key, cause); }

Verdict TomlReader::finish() const {
  const File& file = *place_->file;
  // A misspelt key also goes missing, and its spelling is the better clue.
  CROSSCHECK_TRY(file.check_all_read(file.root, ""));
  if (file.first_fault) return std::unexpected(*file.first_fault);
  return {};
}

std::string toml_quoted(std::string_view text) {
  const toml::value<std::string> value{text};
  std::ostringstream out;
  out << toml::toml_formatter(value, toml::format_flags::allow_unicode_strings);
  return out.str();
}

}  // namespace crosscheck::node
