#include "node/toml_reader.h"

#include <toml++/toml.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>

#include "core/text.h"

namespace crosscheck::node {
namespace {

/// How many letters must be added, dropped, changed or swapped with a neighbour to make one word of the other.
size_t typing_distance(std::string_view one, std::string_view other) {
  std::vector<size_t> before(other.size() + 1);
  std::vector<size_t> last = before;
  std::vector<size_t> row = before;
  std::iota(row.begin(), row.end(), 0);
  for (size_t down = 1; down <= one.size(); ++down) {
    before = std::exchange(last, row);
    row[0] = down;
    for (size_t along = 1; along <= other.size(); ++along) {
      const size_t change = one[down - 1] == other[along - 1] ? 0 : 1;
      row[along] = std::min({last[along] + 1, row[along - 1] + 1, last[along - 1] + change});
      if (down > 1 && along > 1 && one[down - 1] == other[along - 2] && one[down - 2] == other[along - 1]) {
        row[along] = std::min(row[along], before[along - 2] + 1);
      }
    }
  }
  return row.back();
}

/// A table, such as "api." or "accounts.", and a key in it.
using KeyPath = std::pair<std::string, std::string>;

/// The known key that was most likely meant: one that is spelt nearly so, in this table or another, or one of this
/// table's with more or fewer words.
std::optional<std::string> likely_key(const std::set<KeyPath>& known, const std::string& table,
                                      std::string_view typed) {
  constexpr size_t longest_key = 64;
  const std::string written = lower_case(typed.substr(0, longest_key));
  const size_t most_slips = std::clamp<size_t>(written.size() / 3, 1, 3);
  std::optional<std::pair<size_t, std::string>> best;
  for (const auto& [known_table, key] : known) {
    const bool is_here = known_table == table;
    const size_t distance = typing_distance(written, key);
    const bool shares_words = is_here && written.size() > 2 && (key.contains(written) || written.contains(key));
    if (distance > most_slips && !shares_words) continue;
    const std::pair candidate{distance * 2 + (is_here ? 0 : 3), known_table + key};
    if (!best || candidate < *best) best = candidate;
  }
  return best ? std::optional(best->second) : std::nullopt;
}

}  // namespace

struct TomlReader::File {
  std::string name;
  toml::table root;
  std::set<const toml::node*> read;
  /// Every key that was asked for, present or not.
  std::set<KeyPath> known;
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
        if (!read.contains(&node)) {
          const auto meant = likely_key(known, prefix, key.str());
          const std::string advice = meant ? fmt::format("did you mean {}?", *meant) : "check its spelling";
          return std::unexpected(fault(&node, path, "unknown key; " + advice));
        }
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
  /// The same, without the places in lists.
  std::string kind_prefix;

  const toml::node* find(std::string_view key) const { return table == nullptr ? nullptr : table->get(key); }

  void fail(std::string_view key, std::string_view cause) const {
    if (!file->first_fault) file->first_fault = file->fault(find(key), fmt::format("{}{}", prefix, key), cause);
  }

  template <class T>
  auto take(std::string_view key, std::string_view kind) const -> decltype(find(key)->as<T>()) {
    file->known.emplace(kind_prefix, key);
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
    return TomlReader({file, &file->root, "", ""});
  } catch (const toml::parse_error& error) {
    return reject(Code::malformed, "{}:{}: not valid TOML: {}", name, error.source().begin.line, error.description());
  }
}

TomlReader TomlReader::table(std::string_view key) const {
  const auto* table = place_->take<toml::table>(key, "a table");
  return TomlReader(
      {place_->file, table, fmt::format("{}{}.", place_->prefix, key), fmt::format("{}{}.", place_->kind_prefix, key)});
}

std::vector<TomlReader> TomlReader::tables(std::string_view key) const {
  std::vector<TomlReader> readers;
  if (const auto* list = place_->take<toml::array>(key, "a list of tables")) {
    for (const toml::node& element : *list) {
      if (!element.is_table()) fail(key, "must be a list of tables");
      const auto prefix = fmt::format("{}{}[{}].", place_->prefix, key, readers.size());
      readers.push_back(
          TomlReader({place_->file, element.as_table(), prefix, fmt::format("{}{}.", place_->kind_prefix, key)}));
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
