#include "client/cycles.h"

#include <numeric>

namespace crosscheck::client {
namespace {

/// Adds what `list` still lacks of `total` from a page that starts where it ends, and returns how many that was.
template <class List>
int extend_list(List& list, const List& page, uint32_t total) {
  const int wanted = std::min(page.size(), static_cast<int>(total) - list.size());
  list.Add(page.begin(), page.begin() + wanted);
  return wanted;
}

Verdict for_each_row_page(NodeApi& node, const v1::Cycle& cycle, bool with_votes,
                          const std::function<Verdict(const v1::GetRowsResponse&)>& take) {
  v1::GetRowsRequest request;
  request.set_cycle(cycle.number());
  request.set_with_votes(with_votes);
  while (request.first_row() < cycle.rows()) {
    request.set_max_rows(cycle.rows() - request.first_row());
    const auto page = node.call(request);
    CROSSCHECK_TRY(page);
    if (page->rows().empty() || page->votes_size() != (with_votes ? page->rows_size() : 0)) {
      return reject(Code::unavailable, "the node did not give every row of cycle {}", cycle.number());
    }
    CROSSCHECK_TRY(take(*page));
    request.set_first_row(request.first_row() + page->rows_size());
  }
  return {};
}

}  // namespace

Result<v1::GetCycleResponse> read_cycle(NodeApi& node, uint64_t number, Payments payments) {
  v1::GetCycleRequest request;
  request.set_cycle(number);
  if (payments == Payments::skip) request.set_first_payment(UINT32_MAX);
  auto whole = node.call(request);
  CROSSCHECK_TRY(whole);
  const v1::Cycle& cycle = whole->cycle();
  const uint32_t payment_count = payments == Payments::read ? cycle.payments() : 0;
  int64_t lacking = int64_t{cycle.bids()} + cycle.draws() + cycle.disputes() + payment_count - whole->bids_size() -
                    whole->draws_size() - whole->disputes_size() - whole->payments_size();
  while (lacking > 0 && !cycle.cleared()) {
    request.set_first_bid(whole->bids_size());
    request.set_first_draw(whole->draws_size());
    request.set_first_dispute(whole->disputes_size());
    if (payments == Payments::read) request.set_first_payment(whole->payments_size());
    auto page = node.call(request);
    if (!page || page->cycle().cleared()) return page;
    const int added = extend_list(*whole->mutable_bids(), page->bids(), cycle.bids()) +
                      extend_list(*whole->mutable_draws(), page->draws(), cycle.draws()) +
                      extend_list(*whole->mutable_disputes(), page->disputes(), cycle.disputes()) +
                      extend_list(*whole->mutable_payments(), page->payments(), payment_count);
    if (added == 0) return reject(Code::unavailable, "the node did not give all of cycle {}", number);
    lacking -= added;
  }
  return whole;
}

Result<std::vector<v1::Row>> read_rows(NodeApi& node, const v1::Cycle& cycle) {
  std::vector<v1::Row> rows;
  CROSSCHECK_TRY(for_each_row_page(node, cycle, false, [&](const v1::GetRowsResponse& page) {
    rows.insert(rows.end(), page.rows().begin(), page.rows().end());
    return Verdict();
  }));
  return rows;
}

Result<CycleMatrix> read_matrix(NodeApi& node, const v1::Cycle& cycle) {
  const auto fold_seed = Hash::parse(cycle.fold_seed());
  if (!fold_seed)
    return reject(Code::wrong_stage,
                  "cycle {} has no matrix: one is fixed when the reveal stage ends, if voters have staked",
                  cycle.number());
  const auto mismatch = [&] {
    return reject(Code::bad_proof, "the node's matrix for cycle {} is not the one on the chain", cycle.number());
  };
  CycleMatrix read;
  read.matrix.rule = cycle.parameters().scoring();
  read.matrix.columns = cycle.columns();
  Bytes digest;
  CROSSCHECK_TRY(for_each_row_page(node, cycle, true, [&](const v1::GetRowsResponse& page) -> Verdict {
    for (int index = 0; index < page.rows_size(); ++index) {
      const v1::Row& row = read.rows.emplace_back(page.rows(index));
      const auto voter = Address::parse(row.voter());
      if (!voter) return mismatch();
      const auto cells = scoring::unpack<scoring::Cell>(page.votes(index));
      digest = scoring::extend_matrix_digest(digest, *voter, Amount{row.stake()}, cells).str();
      read.matrix.add_row(Amount{row.stake()}, cells);
    }
    return {};
  }));
  if (digest != cycle.matrix_digest()) return mismatch();
  read.matrix.fix(*fold_seed);
  if (read.matrix.lambda != cycle.lambda()) return mismatch();
  return read;
}

FactorDownload::FactorDownload(const scoring::MatrixRoot& root) : root_(root), missing_(root.chunks()) {
  std::iota(missing_.begin(), missing_.end(), 0);
}

Verdict FactorDownload::fetch(NodeApi& node) {
  v1::GetFactorsRequest request;
  request.set_root(root_.node.hash.str());
  request.set_rows(root_.rows);
  for (auto index = missing_.begin(); index != missing_.end();) {
    request.set_index(*index);
    const auto answer = node.call(request);
    if (!answer && answer.error().code != Code::not_found) return std::unexpected(answer.error());
    if (!answer || answer->chunk().index() != *index || !scoring::check_chunk(root_, answer->chunk())) {
      ++index;
      continue;
    }
    factors_.resize(size_t{root_.rows} * root_.width);
    const Bytes& bytes = answer->chunk().factors();
    std::memcpy(&factors_[scoring::chunk_rows(root_.rows, *index).first * root_.width], bytes.data(), bytes.size());
    index = missing_.erase(index);
  }
  return {};
}

}  // namespace crosscheck::client
