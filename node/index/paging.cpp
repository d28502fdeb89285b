#include "node/index/paging.h"

#include <charconv>

namespace crosscheck::node::index {

Result<std::vector<uint64_t>> parse_cursor(std::string_view cursor, size_t numbers) {
  if (cursor.empty()) return {};
  std::vector<uint64_t> parsed(numbers);
  const char* next = cursor.begin();
  for (size_t index = 0; index < numbers; ++index) {
    const auto [end, error] = std::from_chars(next, cursor.end(), parsed[index]);
    const bool is_last = index + 1 == numbers;
    if (error != std::errc() || is_last != (end == cursor.end()) || (!is_last && *end != '.')) {
      return reject(Code::malformed, "the cursor is not one that this method gave: pass next_cursor as it came");
    }
    if (!is_last) next = end + 1;
  }
  return parsed;
}

Result<uint64_t> parse_position(std::string_view cursor) {
  const auto numbers = parse_cursor(cursor, 1);
  CROSSCHECK_TRY(numbers);
  return numbers->empty() ? 0 : numbers->front();
}

Result<RankedPage> RankedPage::of(uint32_t asked_limit, std::string_view cursor) {
  const auto numbers = parse_cursor(cursor, 2);
  CROSSCHECK_TRY(numbers);
  return RankedPage(page_limit(asked_limit),
                    numbers->empty() ? std::nullopt : std::optional(Ranked{(*numbers)[0], (*numbers)[1]}));
}

void RankedPage::keep(Ranked entry) {
  if (best_.size() == limit_) {
    std::ranges::pop_heap(best_, std::greater{});
    best_.pop_back();
  }
  best_.push_back(entry);
  std::ranges::push_heap(best_, std::greater{});
}

const std::vector<Ranked>& RankedPage::finish() {
  std::ranges::sort_heap(best_, std::greater{});
  return best_;
}

std::string RankedPage::next_cursor() const {
  if (best_.empty() || remaining_ == best_.size()) return {};
  return fmt::format("{}.{}", best_.back().score, best_.back().number);
}

}  // namespace crosscheck::node::index
