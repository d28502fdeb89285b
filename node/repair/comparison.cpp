#include "node/repair/comparison.h"

#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

using EntryPage = std::vector<std::pair<Bytes, Bytes>>;

std::optional<EntryPage> readable_page(const Database& database, Table table, ByteView after) {
  // A block may hold megabytes.
  const size_t limit = table == Table::history ? 64 : 1024;
  try {
    return database.scan(table, "", after, limit);
  } catch (const DiskFault&) {
    return std::nullopt;
  }
}

/// Stops where either page does, unless that one is empty. Gives the last key that it compared.
Bytes merge_pages(const EntryPage& first, const EntryPage& second, const DifferenceVisitor& visit) {
  auto left = first.begin();
  auto right = second.begin();
  ByteView key;
  do {
    if (right == second.end() || (left != first.end() && left->first < right->first)) {
      key = (left++)->first;
      visit(key, Difference::only_first);
    } else if (left == first.end() || right->first < left->first) {
      key = (right++)->first;
      visit(key, Difference::only_second);
    } else {
      key = left->first;
      if ((left++)->second != (right++)->second) visit(key, Difference::changed);
    }
  } while ((first.empty() || left != first.end()) && (second.empty() || right != second.end()));
  return Bytes(key);
}

/// Says whether any key was unreadable.
bool probe_keys(const EntryPage& page, const Database& other, Table table, Difference if_absent,
                const DifferenceVisitor& visit) {
  bool lost = false;
  for (const auto& [key, value] : page) {
    try {
      if (const auto found = other.get(table, key); found != value) visit(key, found ? Difference::changed : if_absent);
    } catch (const DiskFault&) {
      visit(key, Difference::unreadable);
      lost = true;
    }
  }
  return lost;
}

}  // namespace

void compare_table(const Database& first, const Database& second, Table table, const DifferenceVisitor& visit,
                   const std::function<void()>& turn_page) {
  bool failed = false;
  bool blamed = false;
  for (Bytes after;; turn_page()) {
    const auto left = readable_page(first, table, after);
    const auto right = readable_page(second, table, after);
    if (!left && !right) return visit("", Difference::unreadable);
    if (left && right) {
      if (left->empty() && right->empty()) break;
      after = merge_pages(*left, *right, visit);
      continue;
    }
    failed = true;
    const EntryPage& page = left ? *left : *right;
    if (page.empty()) break;
    blamed |=
        probe_keys(page, left ? second : first, table, left ? Difference::only_first : Difference::only_second, visit);
    after = page.back().first;
  }
  // The damage may lie in values that later blocks replaced.
  if (failed && !blamed) visit("", Difference::unreadable);
}

bool is_certificate_key(Table table, ByteView key) {
  return table == Table::history && key.size() > sizeof(Height) &&
         key.ends_with(static_cast<char>(BlockPart::certificate));
}

bool predates(const Database& database, Table table, ByteView key, Height first) {
  if (first == Height{1}) return false;
  if (table == Table::history) return key.size() > sizeof(Height) && height_in_history_key(key) < first;
  const auto receipt = table == Table::receipts ? database.get(table, key) : std::nullopt;
  return receipt && receipt->size() >= sizeof(Height) && load<Height>(*receipt) < first;
}

}  // namespace crosscheck::node
