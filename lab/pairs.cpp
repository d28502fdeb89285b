#include "lab/pairs.h"

#include <array>
#include <unordered_map>

#include "lab/cell_text.h"
#include "lab/table_reader.h"

namespace crosscheck::lab {

Result<std::vector<ItemPair>> read_pairs(const std::filesystem::path& path, std::span<const std::string> relations) {
  static constexpr auto columns =
      std::to_array<Column>({{"relation"}, {"title_a"}, {"url_a", false}, {"title_b"}, {"url_b", false}});
  std::unordered_map<std::string, ItemPair> by_relation;
  CROSSCHECK_TRY(read_table(path, columns, [&](const TableRow& row) -> Verdict {
    const auto cell = [&](size_t index) { return std::string(row.cells[index]); };
    ItemPair pair{.a = {cell(1), cell(2)}, .b = {cell(3), cell(4)}};
    if (pair.a == pair.b) {
      return reject(Code::malformed, "both items are {}, but a relation joins two different items",
                    quote_cell(pair.a.title));
    }
    by_relation.insert_or_assign(cell(0), std::move(pair));
    return {};
  }));

  std::vector<ItemPair> pairs;
  pairs.reserve(relations.size());
  for (const std::string& relation : relations) {
    const auto found = by_relation.find(relation);
    if (found == by_relation.end()) {
      return reject(Code::not_found, "{} has no row for relation {}, which has votes; add one", path.string(),
                    quote_cell(relation));
    }
    pairs.push_back(found->second);
  }
  return pairs;
}

}  // namespace crosscheck::lab
