#include "workers/claim_service.h"

#include "contracts/judge/traversal.h"
#include "contracts/stages.h"

namespace crosscheck::workers {

Verdict ClaimService::act(const Scene& scene) {
  constexpr uint32_t rows_per_page = 256;
  // Long enough for the last pass's claims to have landed.
  constexpr uint64_t blocks_between_passes = 5;
  const v1::Cycle& cycle = scene.cycle();
  if (!contracts::owes_rewards(cycle) || scene.plan.node_is_behind()) return {};
  const uint64_t settled_height = cycle.deadline() - scene.parameters().claim_wait_blocks();
  Pass& pass = passes_[scene.number()];
  if (scene.state.height() < std::max(pass.start_height, settled_height + delay_blocks_)) return {};

  const auto workings = scene.workings(cycle.winning_bid());
  CROSSCHECK_TRY(workings);
  if (!*workings) return {};
  if ((*workings)->errors.root() != contracts::root_of(scene.bid(cycle.winning_bid()).solution(), v1::TREE_ERROR)) {
    return reject(Code::bad_proof, "cycle {} was won by a false error tree, so no claim can be proved", scene.number());
  }

  // Workers start at different pages, so that they share the work.
  const uint32_t pages = (cycle.rows() + rows_per_page - 1) / rows_per_page;
  const uint32_t first_page = load<uint32_t>(scene.key.address().view()) % pages;
  v1::GetRowsRequest request;
  request.set_cycle(scene.number());
  request.set_first_row((first_page + pass.pages_done) % pages * rows_per_page);
  request.set_max_rows(rows_per_page);
  const auto page = scene.bench.node().call(request);
  CROSSCHECK_TRY(page);
  for (uint32_t row = request.first_row(); const v1::Row& record : page->rows()) {
    if (!record.claimed()) {
      v1::Message message;
      *message.mutable_claim() = (*workings)->errors.claim(scene.number(), row);
      scene.plan.send(std::move(message));
    }
    ++row;
  }
  if (++pass.pages_done == pages) pass = {0, scene.state.height() + blocks_between_passes};
  return {};
}

}  // namespace crosscheck::workers
