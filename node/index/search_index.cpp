#include "node/index/search_index.h"

#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "core/item.h"
#include "core/text.h"
#include "node/index/words.h"

namespace crosscheck::node::index {
namespace {

/// The columns hold words_of() the text, so FTS5 has only to split them at spaces. A short beginning would stand for
/// thousands of words, so those have lists of their own. A row of `unscrubbed` outlives a
/// kill between an erasure and its scrubbing.
constexpr const char* search_schema = R"(
  CREATE TABLE items(number INTEGER PRIMARY KEY, id BLOB NOT NULL UNIQUE);
  CREATE VIRTUAL TABLE words USING fts5(title, rest, tokenize = 'ascii', prefix = '4 5 6', columnsize = 0);
  CREATE TABLE unscrubbed(mark INTEGER))";

constexpr size_t min_prefix_letters = 4;
constexpr size_t max_query_words = 48;

std::string spaced(const std::vector<std::string>& words) { return fmt::to_string(fmt::join(words, " ")); }

size_t letters_in(std::string_view word) {
  return std::ranges::count_if(word, [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; });
}

/// Each run of text between spaces becomes a quoted phrase. Words hold no ASCII but letters and digits, so none can end
/// its quotes.
std::string match_expression(std::string_view query) {
  // This turns wide and no-break spaces into plain ones.
  std::istringstream terms(decomposed(query).value_or(""));
  std::vector<std::string> phrases;
  size_t room = max_query_words;
  for (std::string term; room > 0 && terms >> term;) {
    std::vector<std::string> words = term.contains('.') && !term.contains('@') ? words_of_link(term) : words_of(term);
    if (words.empty()) words = words_of(term);
    words.resize(std::min(words.size(), room));
    if (words.empty()) continue;
    room -= words.size();
    const bool is_prefix = words.size() == 1 && letters_in(words.front()) >= min_prefix_letters;
    std::string phrase = fmt::format("\"{}\"{}", spaced(words), is_prefix ? "*" : "");
    if (std::ranges::count(phrases, phrase) == 0) phrases.push_back(std::move(phrase));
  }
  return spaced(phrases);
}

ItemId stored_item_id(ByteView bytes) {
  const auto id = ItemId::parse(bytes);
  if (!id) throw FileFault("an item's id in the search index is damaged");
  return *id;
}

std::vector<ItemId> newest_matches(Connection& connection, const std::string& expression) {
  Rows rows = connection.query(
      "SELECT id FROM (SELECT rowid AS found FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?) "
      "JOIN items ON number = found",
      Text{expression}, SearchIndex::max_matches);
  std::vector<ItemId> items;
  while (rows.next()) items.push_back(stored_item_id(rows.bytes(0)));
  return items;
}

std::optional<int64_t> search_number(Connection& connection, const ItemId& item) {
  Rows row = connection.query("SELECT number FROM items WHERE id = ?", item.view());
  return row.next() ? std::optional(row.integer(0)) : std::nullopt;
}

}  // namespace

SearchIndex::SearchIndex(const std::filesystem::path& folder, const BlobStore& blobs)
    : blobs_(&blobs), file_(folder / "search.sqlite", search_schema) {}

std::vector<ItemId> SearchIndex::keep_only(std::span<const ItemId> held) {
  boost::unordered_flat_set<ItemId> others;
  file_.write([&](Connection& connection) {
    for (Rows rows = connection.query("SELECT id FROM items"); rows.next();) {
      others.insert(stored_item_id(rows.bytes(0)));
    }
  });
  std::vector<ItemId> lacking;
  for (const ItemId& item : held) {
    if (others.erase(item) == 0) lacking.push_back(item);
  }
  erase(std::vector(others.begin(), others.end()));
  return lacking;
}

void SearchIndex::add(std::span<const ItemId> items) {
  file_.write([&](Connection& connection) {
    int64_t number = 0;
    if (Rows last = connection.query("SELECT max(number) FROM items"); last.next()) number = last.integer(0);
    for (const ItemId& item : items) {
      // Read under the writer's lock, so that a purge either comes first or finds the row.
      const auto document = decode_document(blobs_->document(item).value_or(""));
      if (!document || search_number(connection, item)) continue;
      connection.execute("INSERT INTO items VALUES (?, ?)", ++number, item.view());
      connection.execute("INSERT INTO words(rowid, title, rest) VALUES (?, ?, ?)", number,
                         Text{spaced(words_of(document->title))},
                         Text{spaced(words_of(document->summary)) + ' ' + spaced(words_of_link(document->url))});
    }
  });
}

void SearchIndex::erase_purged(std::span<const ItemId> items) {
  std::vector<ItemId> gone;
  std::ranges::copy_if(items, std::back_inserter(gone), [&](const ItemId& item) { return !blobs_->document(item); });
  erase(gone);
}

void SearchIndex::erase(std::span<const ItemId> items) {
  const std::scoped_lock lock(erasing_);
  bool needs_scrubbing = false;
  file_.write([&](Connection& connection) {
    for (const ItemId& item : items) {
      const auto number = search_number(connection, item);
      if (!number) continue;
      connection.execute("DELETE FROM words WHERE rowid = ?", *number);
      connection.execute("DELETE FROM items WHERE number = ?", *number);
      connection.execute("INSERT INTO unscrubbed VALUES (1)");
    }
    needs_scrubbing = connection.query("SELECT 1 FROM unscrubbed").next();
    // FTS5 deletes a word by writing it again with a mark. Only merging all its segments drops both copies.
    if (needs_scrubbing) connection.script("INSERT INTO words(words) VALUES ('optimize')");
  });
  if (!needs_scrubbing) return;
  file_.scrub();
  file_.write([](Connection& connection) { connection.script("DELETE FROM unscrubbed"); });
}

SearchIndex::Matches SearchIndex::find(std::string_view query) {
  const std::string expression = match_expression(query);
  if (expression.empty()) return {};
  return file_.read([&](Connection& connection) {
    Matches matches{.anywhere = newest_matches(connection, expression)};
    if (!matches.anywhere.empty()) matches.in_title = newest_matches(connection, "title : (" + expression + ')');
    return matches;
  });
}

}  // namespace crosscheck::node::index
