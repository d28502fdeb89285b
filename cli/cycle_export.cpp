#include "cli/cycle_export.h"

#include "client/cycles.h"
#include "contracts/judge/traversal.h"
#include "core/address.h"
#include "lab/npy.h"
#include "lab/table_writer.h"

namespace crosscheck::cli {
namespace {

Verdict export_votes(const client::CycleMatrix& read, const std::filesystem::path& file) {
  const scoring::Matrix& matrix = read.matrix;
  lab::TableWriter votes(file);
  votes.text("voter").text("relation").text("vote").text("stake").text("fold").end_row();
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    const std::string voter = to_text(Address::of(read.rows[row].voter()));
    const std::string stake = matrix.stakes[row].text();
    for (uint64_t index = matrix.row_starts[row]; index < matrix.row_starts[row + 1]; ++index) {
      const scoring::Cell cell = matrix.cells[index];
      votes.text(voter).integer(cell.column()).integer(cell.value()).text(stake).integer(matrix.folds[index]).end_row();
    }
  }
  return votes.finish();
}

Verdict export_voters(const client::CycleMatrix& read, const std::filesystem::path& file) {
  lab::TableWriter voters(file);
  voters.text("voter").text("stake").text("votes").text("consistency").text("grade").text("paid").end_row();
  for (const v1::Row& row : read.rows) {
    voters.text(to_text(Address::of(row.voter()))).text(Amount{row.stake()}.text()).integer(row.votes());
    // Grades and consistencies are in millionths, as amounts are.
    for (const uint64_t millionths : {row.consistency(), uint64_t{row.grade()}, row.paid()}) {
      voters.text(row.claimed() ? Amount{millionths}.text() : "");
    }
    voters.end_row();
  }
  return voters.finish();
}

}  // namespace

Result<std::vector<std::string>> export_cycle(client::NodeApi& node, const v1::GetCycleResponse& state,
                                              const std::filesystem::path& folder) {
  const v1::Cycle& cycle = state.cycle();
  const auto read = client::read_matrix(node, cycle);
  CROSSCHECK_TRY(read);
  std::vector<std::string> files{"votes.csv", "voters.csv", "u.npy", "v.npy"};
  // Files of two cycles side by side would pass for one export.
  for (const std::string& file : files) {
    if (std::filesystem::exists(folder / file)) {
      return reject(Code::file_error, "{} exists: export to an empty folder", (folder / file).string());
    }
  }
  std::vector<std::vector<int32_t>> matrices;
  if (cycle.stage() == v1::STAGE_SETTLED) {
    const v1::Solution& solution = state.bids(static_cast<int>(cycle.winning_bid())).solution();
    for (const v1::Tree tree : {v1::TREE_U, v1::TREE_V}) {
      client::FactorDownload download(contracts::matrix_root(cycle, solution, tree));
      CROSSCHECK_TRY(download.fetch(node));
      if (!download.missing_chunks().empty()) {
        return reject(Code::not_found, "this node does not hold the winning factors yet: try again, or ask another");
      }
      matrices.push_back(download.take());
    }
  }

  std::error_code fault;
  std::filesystem::create_directories(folder, fault);
  if (fault) return reject(Code::file_error, "cannot make {}: {}", folder.string(), fault.message());
  CROSSCHECK_TRY(export_votes(*read, folder / files[0]));
  CROSSCHECK_TRY(export_voters(*read, folder / files[1]));
  const size_t models = scoring::model_count(cycle.parameters().scoring());
  for (size_t index = 0; index < matrices.size(); ++index) {
    const size_t rows = index == 0 ? cycle.rows() : cycle.columns();
    CROSSCHECK_TRY(lab::write_npy(folder / files[2 + index], matrices[index],
                                  {rows, models, matrices[index].size() / rows / models}));
  }
  files.resize(2 + matrices.size());
  return files;
}

}  // namespace crosscheck::cli
