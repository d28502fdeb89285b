#include "node/repair/health.h"

#include <algorithm>

#include "core/ics23.h"

namespace crosscheck::node {

Verdict check_state_root(Store& store, size_t max_bytes) {
  constexpr size_t page_keys = 1024;
  constexpr size_t least_key_bytes = 256;
  std::vector<StateLeaf> leaves;
  size_t read_bytes = 0;
  for (Bytes after;;) {
    const auto page = store.database().scan(Table::state, "", after, page_keys);
    if (page.empty()) break;
    for (const auto& [key, value] : page) {
      const Hash path = sha256(key);
      leaves.push_back({path, ics23::leaf_hash(path, value), {}});
      read_bytes += std::max(key.size() + value.size(), least_key_bytes);
    }
    if (read_bytes > max_bytes) return {};
    after = page.back().first;
  }
  std::ranges::sort(leaves, {}, &StateLeaf::path);
  if (Subtree::over(leaves, 0).hash == store.state_root()) return {};
  return reject(Code::file_error,
                "the store in {} is damaged: its state does not match block {}; run `crosscheck verify`",
                store.database().folder().string(), store.height().value);
}

std::optional<std::string> SpaceWatch::check(std::chrono::milliseconds now) {
  if (now < next_check_) return std::nullopt;
  next_check_ = now + std::chrono::minutes(1);
  std::error_code error;
  const uint64_t free_bytes = std::filesystem::space(folder_, error).available;
  if (error || free_bytes >= low_bytes_) return std::nullopt;
  return fmt::format("only {} MiB are free for {}; the node stops when that disk is full", free_bytes >> 20U,
                     folder_.string());
}

}  // namespace crosscheck::node
