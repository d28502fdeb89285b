#pragma once

#include <filesystem>
#include <vector>

#include "core/item.h"

namespace crosscheck::lab {

struct Feed {
  /// In the feed's order, as plain text that encode_document takes.
  std::vector<Document> entries;
  /// For each entry that was left out, its place and the cause.
  std::vector<std::string> skipped;
};

/// Reads RSS 0.9x, 1.0 or 2.0, Atom or JSON Feed. It opens no link and expands no entity that the file defines.
Result<Feed> parse_feed(std::string_view bytes);
Result<Feed> read_feed(const std::filesystem::path& file);

}  // namespace crosscheck::lab
