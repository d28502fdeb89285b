#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>

#include "lab/cell_text.h"
#include "lab/id_numbers.h"
#include "lab/table_writer.h"
#include "lab/vote_cell.h"
#include "lab/vote_table.h"

namespace crosscheck::lab {
namespace {

enum VoteCell : uint8_t {
  voter_cell,
  relation_cell,
  value_cell,
  stake_cell,
  fold_cell,
  kind_cell,
  viewpoint_cell,
  polis_comment_cell,
  polis_time_cell
};
// Polis stores agreement as -1, but its export writes it as 1, as we do.
constexpr auto vote_file_columns = std::to_array<Column>({{.name = "voter", .alias = "voter_id"},
                                                          {.name = "relation", .alias = "comment_id"},
                                                          vote_column,
                                                          {"stake", false},
                                                          {"fold", false},
                                                          {"kind", false},
                                                          {"viewpoint", false},
                                                          {"comment_id", false},
                                                          {"timestamp", false}});

Result<Amount> parse_stake(std::string_view cell) {
  const double hundredths = parse_number(cell).value_or(-1) * 100;
  if (hundredths == 0) return Amount{};
  if (hundredths >= 100 && hundredths <= 500 && std::abs(hundredths - std::round(hundredths)) < 1e-9) {
    return Amount{Amount::units_per_token / 100} * static_cast<uint64_t>(std::lround(hundredths));
  }
  return reject(Code::out_of_range,
                "{} is not a stake; write 1 to 5 tokens in steps of 0.01, such as 2.5, or 0 for none",
                quote_cell(cell));
}

Result<std::optional<uint8_t>> parse_fold(std::string_view cell) {
  if (cell.empty()) return std::nullopt;
  const double fold = parse_number(cell).value_or(-1);
  if (fold >= 0 && fold < scoring::held_out_folds && fold == std::floor(fold)) return static_cast<uint8_t>(fold);
  return reject(Code::out_of_range, "{} is not a fold; write 0 to {}", quote_cell(cell), scoring::held_out_folds - 1);
}

// Leaves the last vote of each voter on each relation. Placing votes by voter first keeps the time in step with their
// number, as each voter's few are then sorted within the cache.
std::vector<TableVote> standing_votes(std::span<const TableVote> cast, size_t voters) {
  std::vector<size_t> places(voters);
  for (const TableVote& vote : cast) ++places[vote.voter];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), size_t{0});
  std::vector<TableVote> votes(cast.size());
  // Latest first, which is the one that `unique` keeps.
  for (const TableVote& vote : std::views::reverse(cast)) votes[places[vote.voter]++] = vote;
  size_t start = 0;
  for (const size_t end : places) {
    std::ranges::stable_sort(std::span(votes).subspan(start, end - start), {}, &TableVote::relation);
    start = end;
  }
  const auto pair_of = [](const TableVote& vote) { return std::pair(vote.voter, vote.relation); };
  votes.erase(std::ranges::unique(votes, {}, pair_of).begin(), votes.end());
  return votes;
}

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
    CROSSCHECK_TRY(
        keep({.voter = voter, .relation = relation, .value = static_cast<int8_t>(*value), .fold = *fold}, row));
    return row.cells[stake_cell].empty() ? Verdict{} : set_stake(voter, row);
  }

  VoteTable finish() && {
    std::ranges::stable_sort(timed_votes_, {}, &TimedVote::time);
    for (const TimedVote& timed : timed_votes_) table_.votes.push_back(timed.vote);
    table_.votes = standing_votes(table_.votes, table_.voters.size());
    return std::move(table_);
  }

 private:
  struct TimedVote {
    double time;
    TableVote vote;
  };

  // Polis lists its votes by comment, so there a later row need not be a later vote.
  Verdict keep(const TableVote& vote, const TableRow& row) {
    const std::string_view stamp = row.cells[polis_time_cell];
    if (stamp.empty() || row.cells[polis_comment_cell] != row.cells[relation_cell]) {
      table_.votes.push_back(vote);
      return {};
    }
    const std::optional<double> time = parse_number(stamp);
    if (!time || !std::isfinite(*time)) {
      return reject(Code::malformed, "{} is not a timestamp; keep the plain number that Polis wrote",
                    quote_cell(stamp));
    }
    timed_votes_.push_back({*time, vote});
    return {};
  }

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
  std::vector<TimedVote> timed_votes_;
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
