#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/error.h"

namespace crosscheck::node {

/// Reads one table of a TOML file strictly. A getter gives nothing for a key that is absent or wrong. The first fault
/// is kept for finish(), so that the code which reads a file need not check each step.
class TomlReader {
 public:
  /// `name` starts every error.
  static Result<TomlReader> parse(std::string_view text, std::string name);

  /// An absent table reads as an empty one.
  TomlReader table(std::string_view key) const;
  std::vector<TomlReader> tables(std::string_view key) const;
  std::optional<bool> flag(std::string_view key) const;
  std::optional<int64_t> integer(std::string_view key, int64_t least, int64_t most) const;
  std::optional<std::string> text(std::string_view key) const;
  std::vector<std::string> texts(std::string_view key) const;

  /// Text that `parse` turns into a Result.
  template <class Parse>
  auto parsed(std::string_view key, Parse parse) const {
    const auto found = text(key);
    return found ? accepted(key, parse(*found)) : std::nullopt;
  }

  template <class T>
  std::optional<T> accepted(std::string_view key, Result<T> result) const {
    if (result) return std::move(*result);
    fail(key, result.error().detail);
    return std::nullopt;
  }

  void require(std::string_view key) const;
  void fail(std::string_view key, std::string_view cause) const;

  /// For the whole file: a key that nothing has read, or else the first fault.
  Verdict finish() const;

 private:
  struct File;
  struct Place;

  explicit TomlReader(Place place);

  std::shared_ptr<const Place> place_;
};

/// As a TOML string, in quotes.
std::string toml_quoted(std::string_view text);

}  // namespace crosscheck::node
