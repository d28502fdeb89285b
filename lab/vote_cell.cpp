#include "lab/vote_cell.h"

#include <array>

#include "lab/cell_text.h"

namespace crosscheck::lab {

Result<int> parse_vote(std::string_view cell) {
  static constexpr auto spellings = std::to_array<std::pair<std::string_view, int>>({

      {"+1", 1},
      {"\u22121", -1},
      {"supports", 1},
      {"support", 1},
      {"agree", 1},
      {"agrees", 1},
      {"yes", 1},
      {"neutral", 0},
      {"pass", 0},
      {"opposes", -1},
      {"oppose", -1},
      {"disagree", -1},
      {"disagrees", -1},
      {"no", -1}});
  if (cell == "1" || cell == "0" || cell == "-1") return cell.size() == 2 ? -1 : cell.front() - '0';
  const std::string word = lower_case(cell);
  for (const auto& [spelling, value] : spellings) {
    if (word == spelling) return value;
  }
  const std::optional<double> number = parse_number(cell);
  if (number == 1 || number == 0 || number == -1) return static_cast<int>(*number);
  return reject(Code::malformed, "{} is not a vote; write 1, 0 or -1, or supports, neutral or opposes",
                quote_cell(cell));
}

}  // namespace crosscheck::lab
