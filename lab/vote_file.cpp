#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "lab/cell_text.h"
#include "lab/table_writer.h"
#include "lab/vote_cell.h"
#include "lab/vote_table.h"

namespace crosscheck::lab {
namespace {

enum VoteCell : uint8_t { voter_cell, relation_cell, value_cell, stake_cell, fold_cell, kind_cell, viewpoint_cell };
constexpr auto vote_file_columns = std::to_array<Column>(
    {{"voter"}, {"relation"}, vote_column, {"stake", false}, {"fold", false}, {"kind", false}, {"viewpoint", false}});

Result<Amount> parse_stake(std::string_view cell) {
  const double hundredths = parse_number(cell).value_or(0) * 100;
  if (hundredths >= 100 && hundredths <= 500 && std::abs(hundredths - std::round(hundredths)) < 1e-9) {
    return Amount{Amount::units_per_token / 100} * static_cast<uint64_t>(std::lround(hundredths));
  }
  return reject(Code::out_of_range, "{} is not a stake; write 1 to 5 tokens in steps of 0.01, such as 2.5",
                quote_cell(cell));
}

Result<std::optional<uint8_t>> parse_fold(std::string_view cell) {
  if (cell.empty()) return std::nullopt;
  const auto fold = static_cast<uint8_t>(cell.front() - '0');
  if (cell.size() == 1 && fold < scoring::held_out_folds) return fold;
  return reject(Code::out_of_range, "{} is not a fold; write 0 to {}", quote_cell(cell), scoring::held_out_folds - 1);
}

// Numbers ids in the order that they first come.
class IdNumbers {
 public:
  uint32_t number_of(std::string_view id) {
    key_ = id;
    return numbers_.try_emplace(key_, static_cast<uint32_t>(numbers_.size())).first->second;
  }

 private:
  boost::unordered_flat_map<std::string, uint32_t> numbers_;
  std::string key_;
};

class VoteCollector {
 public:
  Verdict add(const TableRow& row) {
    const auto value = parse_vote(row.cells[value_cell]);
    CROSSCHECK_TRY(value);
    const auto fold = parse_fold(row.cells[fold_cell]);
    CROSSCHECK_TRY(fold);
    const uint32_t voter = voter_numbers_.number_of(row.cells[voter_cell]);
    if (voter == table_.voters.size()) {
      table_.voters.push_back({.id = std::string(row.cells[voter_cell]),
                               .kind = std::string(row.cells[kind_cell]),
                               .viewpoint = std::string(row.cells[viewpoint_cell])});
      stake_lines_.push_back(0);
    }
    const uint32_t relation = relation_numbers_.number_of(row.cells[relation_cell]);
    if (relation == table_.relations.size()) table_.relations.emplace_back(row.cells[relation_cell]);
    table_.votes.push_back({.voter = voter, .relation = relation, .value = static_cast<int8_t>(*value), .fold = *fold});
    return row.cells[stake_cell].empty() ? Verdict{} : set_stake(voter, row);
  }

  VoteTable finish() && {
    // Reversed first, so that the last row for each pair is the one that `unique` keeps.
    const auto pair_of = [](const TableVote& vote) { return (uint64_t{vote.voter} << 32U) | vote.relation; };
    std::ranges::reverse(table_.votes);
    std::ranges::stable_sort(table_.votes, {}, pair_of);
    table_.votes.erase(std::ranges::unique(table_.votes, {}, pair_of).begin(), table_.votes.end());
    return std::move(table_);
  }

 private:
  Verdict set_stake(uint32_t index, const TableRow& row) {
    const auto stake = parse_stake(row.cells[stake_cell]);
    CROSSCHECK_TRY(stake);
    TableVoter& voter = table_.voters[index];
    if (stake_lines_[index] != 0 && *stake != voter.stake) {
      return reject(Code::malformed, "voter {} stakes {} here but {} on line {}; give each voter one stake",
                    quote_cell(voter.id), stake->text(), voter.stake.text(), stake_lines_[index]);
    }
    voter.stake = *stake;
    stake_lines_[index] = row.line;
    return {};
  }

  VoteTable table_;
  IdNumbers voter_numbers_;
  IdNumbers relation_numbers_;
  // Where each voter's stake was last given, or 0.
  std::vector<size_t> stake_lines_;
};

}  // namespace

Result<VoteTable> read_votes(const std::filesystem::path& path) {
  VoteCollector collector;
  CROSSCHECK_TRY(read_table(path, vote_file_columns, [&](const TableRow& row) { return collector.add(row); }));
  return std::move(collector).finish();
}

Verdict write_votes(const std::filesystem::path& path, const VoteTable& table) {
  const bool has_folds = std::ranges::any_of(table.votes, [](const TableVote& vote) { return vote.fold.has_value(); });
  TableWriter writer(path);
  for (const char* name : {"voter", "relation", "vote", "stake", "kind", "viewpoint"}) writer.text(name);
  if (has_folds) writer.text("fold");
  writer.end_row();
  for (uint32_t index = 0; index < table.voters.size(); ++index) {
    const TableVoter& voter = table.voters[index];
    const std::string stake = voter.stake.text();
    for (const TableVote& vote : table.votes_of(index)) {
      writer.text(voter.id).text(table.relations[vote.relation]).integer(vote.value);
      writer.text(stake).text(voter.kind).text(voter.viewpoint);
      if (has_folds) writer.text(vote.fold ? std::to_string(*vote.fold) : "");
      writer.end_row();
    }
  }
  return writer.finish();
}

}  // namespace crosscheck::lab
