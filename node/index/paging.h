#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/error.h"

namespace crosscheck::node::index {

/// A request's number, where 0 stands for `usual`.
inline uint32_t bounded(uint32_t asked, uint32_t usual, uint32_t most) {
  return asked == 0 ? usual : std::min(asked, most);
}

inline constexpr uint32_t max_page_limit = 200;
inline uint32_t page_limit(uint32_t asked) { return bounded(asked, 25, max_page_limit); }

/// A cursor is one or more numbers with dots between them. An empty one has none.
Result<std::vector<uint64_t>> parse_cursor(std::string_view cursor, size_t numbers);
/// For a cursor of one number, which is never 0. An empty one gives 0.
Result<uint64_t> parse_position(std::string_view cursor);

struct Ranked {
  uint64_t score = 0;
  /// Of an item or a relation. The newer wins a tie.
  uint64_t number = 0;

  friend auto operator<=>(const Ranked&, const Ranked&) = default;
};

/// Picks one page of a ranking, highest first, from entries offered in any order. A cursor names the last entry given,
/// so later pages do not shift when new entries arrive above it.
class RankedPage {
 public:
  RankedPage(uint32_t limit, std::optional<Ranked> after) : limit_(limit), after_(after) {}
  static Result<RankedPage> of(uint32_t asked_limit, std::string_view cursor);

  void offer(Ranked entry) {
    ++total_;
    if (after_ && entry >= *after_) return;
    ++remaining_;
    if (best_.size() < limit_ || (limit_ > 0 && entry > best_.front())) keep(entry);
  }

  uint32_t total() const { return total_; }
  /// Ends the offers.
  const std::vector<Ranked>& finish();
  /// After finish(). Empty on the last page.
  std::string next_cursor() const;

 private:
  void keep(Ranked entry);

  uint32_t limit_;
  std::optional<Ranked> after_;
  /// A heap, with the lowest on top.
  std::vector<Ranked> best_;
  uint32_t total_ = 0;
  uint32_t remaining_ = 0;
};

}  // namespace crosscheck::node::index
