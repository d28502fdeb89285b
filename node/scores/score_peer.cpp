#include "node/scores/score_peer.h"

#include <spdlog/spdlog.h>

#include "contracts/accounts.h"
#include "contracts/commitments.h"
#include "contracts/tables.h"
#include "contracts/views.h"
#include "core/address.h"
#include "core/item.h"
#include "node/replica/wire.h"
#include "node/scores/list_files.h"
#include "p2p/overlay.h"

namespace crosscheck::node {
namespace {

constexpr p2p::Time score_look_up_time{1500};
/// Peers may be a block or two behind, so a host waits before it offers, and all repeat the roll before it closes.
constexpr uint32_t offering_step = 2;
constexpr uint32_t repeating_step = 5;

uint32_t scoring_stake(const contracts::StateReader& state, const Address& annotator) {
  const Amount stake{contracts::tables::accounts.get(state, annotator).stake().amount()};
  return std::min(stake, contracts::max_stake).units * credibility::million / contracts::max_stake.units;
}

bool may_host_scores(const contracts::StateReader& state, const Address& key) {
  if (contracts::tables::producer_keys.get(state, key).status() == v1::PRODUCER_STATUS_LISTED) return true;
  const v1::Account account = contracts::tables::accounts.get(state, key);
  Amount bonds;
  for (const v1::Role role : contracts::roles) bonds += Amount{contracts::deposit_of(account, role).amount()};
  return bonds >= Amount{contracts::chain_of(state).parameters().challenge_bond()};
}

}  // namespace

ScorePeer::ScorePeer(Identity identity, std::filesystem::path folder, p2p::Transport& transport)
    : self_(identity.node),
      folder_(std::move(folder)),
      transport_(&transport),
      notary_(identity.chain_id, std::move(identity.key)),
      host_(notary_, schedule, Hash::of(random_bytes(Hash::size)),
            {.admits = [this](const Address& annotator) { return scoring_stake(*latest_, annotator) > 0; },
             .store = [this](const v1::ScoreList& list) { write_list_file(folder_, list); },
             .erase = [this](const Address& annotator) { erase_list_file(folder_, annotator); }}) {}

void ScorePeer::restore_lists() { restore_list_files(folder_, notary_, host_.lists()); }

void ScorePeer::committed(std::shared_ptr<const Snapshot> state, bool is_catching_up) {
  const uint64_t steps = state->height().value - 1;
  step_ = steps % schedule.epoch_steps();
  latest_ = state;
  if (step_ == 0) begin_epoch(steps / schedule.epoch_steps(), std::move(state));
  if (!epoch_start_ || steps / schedule.epoch_steps() != epoch_) return;

  if (step_ == offering_step && notary_.account() && !is_catching_up) {
    v1::ScoreBatch own;
    *own.add_presences() = credibility::offer_to_host(epoch_, self_, notary_);
    hear_news(own);
  }
  if (step_ == repeating_step && !is_catching_up) roll_.tell_all(news_, {});
  if (step_ == schedule.roll_call_steps()) {
    if (is_catching_up && roll_.hosts().empty()) return epoch_start_.reset();
    end_roll_call();
  }
  if (step_ >= schedule.roll_call_steps()) host_.advance(step_);
}

void ScorePeer::begin_epoch(uint64_t number, std::shared_ptr<const Snapshot> state) {
  epoch_ = number;
  epoch_start_ = std::make_shared<EpochState>(std::move(state));
  std::erase_if(epoch_states_, [](const auto& earlier) { return earlier.expired(); });
  epoch_states_.push_back(epoch_start_);
  roll_.begin(number, [start = epoch_start_](const Address& key) { return may_host_scores(*start, key); });
}

void ScorePeer::release_snapshots() {
  for (const auto& known : epoch_states_) {
    if (const auto state = known.lock()) state->release_snapshot();
  }
}

void ScorePeer::end_roll_call() {
  std::vector<credibility::HostCard> hosts = roll_.hosts();
  hosts_.clear();
  for (const credibility::HostCard& host : hosts) hosts_.insert(host.contact);
  const Hash beacon = sha256(contracts::tables::progress.get(*epoch_start_).beacon());
  host_.begin(std::make_shared<const credibility::Epoch>(
      epoch_, credibility::Directory(std::move(hosts), beacon),
      [state = epoch_start_](const Address& annotator) { return scoring_stake(*state, annotator); }));
}

void ScorePeer::peer_up(p2p::PeerId peer) {
  peers_.insert(peer);
  credibility::Outbox outbox;
  roll_.tell_all(outbox, {});
  for (credibility::Letter& letter : outbox.take()) {
    transport_->send(peer, p2p::Channel::credibility, std::make_shared<const Bytes>(std::move(letter.batch)));
  }
}

void ScorePeer::hear(p2p::PeerId link, const p2p::NodeId& sender, ByteView letter, p2p::Time now) {
  const bool is_stranger = !hosts_.contains(sender) && !peers_.contains(link);
  if (is_stranger && !strangers_.remains(now)) return;
  v1::ScoreBatch batch;
  if (const Verdict parsed = parse_from_peer(letter, batch); !parsed) {
    return transport_->disconnect(link, parsed.error().detail);
  }
  // Parts of it are passed on, and padding would make this node's letters break the limits that peers ban for.
  batch.DiscardUnknownFields();
  if (peers_.contains(link)) hear_news(batch);
  const size_t waiting_bytes = host_.unsent_bytes();
  host_.hear(sender, std::move(batch));
  if (is_stranger) strangers_.spend(1 + (letter.size() + host_.unsent_bytes() - waiting_bytes) / 1024, now);
}

void ScorePeer::hear_news(const v1::ScoreBatch& batch) {
  for (const v1::ScorePresence& presence : batch.presences()) {
    if (roll_.hear(presence)) news_.add({}, v1::ScoreBatch::kPresencesFieldNumber, presence);
  }
  for (const v1::ScoreDisclosure& lie : batch.lies()) spread_lie(lie);
}

void ScorePeer::spread_lie(const v1::ScoreDisclosure& lie) {
  if (!roll_.hear(lie)) return;
  spdlog::warn("{} signed a false sum of scores, and is no host from the next epoch on",
               to_text(credibility::liar_in(lie, notary_).value()));
  news_.add({}, v1::ScoreBatch::kLiesFieldNumber, lie);
}

void ScorePeer::flush(p2p::Time now) {
  host_.look_ups().expire(now);
  for (auto letters = host_.take_letters(); !letters.empty(); letters = host_.take_letters()) {
    for (auto& [to, bytes] : letters) {
      if (v1::ScoreBatch batch; to == self_ && batch.ParseFromString(bytes)) {
        host_.hear(self_, std::move(batch));
        continue;
      }
      transport_->with_overlay([node = to, letter = std::make_shared<const Bytes>(std::move(bytes))](
                                   p2p::Overlay& overlay, p2p::Time time) { overlay.tell(node, letter, time); });
    }
  }
  for (const v1::ScoreDisclosure& lie : host_.take_lies()) spread_lie(lie);
  for (credibility::Letter& letter : news_.take()) {
    const auto shared = std::make_shared<const Bytes>(std::move(letter.batch));
    for (const p2p::PeerId peer : peers_) transport_->send(peer, p2p::Channel::credibility, shared);
  }
}

void ScorePeer::get_credibility(OpenCall open, p2p::Time now) {
  const std::shared_ptr call = std::move(open);
  const auto item = ItemId::parse(call->request<v1::GetCredibilityRequest>().item());
  if (!item) return call->finish(reject(Code::malformed, "an item's id has 32 bytes"));
  host_.look_ups().find_credibility(*item, now + score_look_up_time, [call](Result<credibility::Credibility> found) {
    if (!found) return call->finish(std::unexpected(found.error()));
    auto& response = call->response<v1::GetCredibilityResponse>();
    response.set_epoch(found->epoch);
    response.set_scorers(found->scorers);
    response.set_millionths(credibility::to_millionths(found->value));
    call->finish();
  });
}

void ScorePeer::get_scores(OpenCall open, p2p::Time now) {
  const std::shared_ptr call = std::move(open);
  const auto annotator = Address::parse(call->request<v1::GetScoresRequest>().annotator());
  if (!annotator) return call->finish(reject(Code::malformed, "an address has 32 bytes"));
  host_.look_ups().find_list(*annotator, now + score_look_up_time, [call](Result<credibility::SharedList> found) {
    if (!found) return call->finish(std::unexpected(found.error()));
    if (*found) *call->response<v1::GetScoresResponse>().mutable_list() = **found;
    call->finish();
  });
}

void ScorePeer::put_scores(OpenCall open, p2p::Time now) {
  const std::shared_ptr call = std::move(open);
  const v1::ScoreList& list = call->request<v1::PutScoresRequest>().list();
  Verdict checked = credibility::check_list(list, notary_);
  if (checked) checked = check_against_chain(list);
  if (!checked) return call->finish(checked);
  const auto put = [this, call, &list](Result<credibility::SharedList> held) {
    if (!held) return call->finish(std::unexpected(held.error()));
    call->response<v1::PutScoresResponse>().set_counts_in_ms(milliseconds_until_counted());
    const Verdict fresh = *held ? credibility::check_replaces(list.head(), (*held)->head()) : Verdict{};
    call->finish(fresh ? host_.lists().submit(list) : fresh);
  };
  host_.look_ups().find_list(Address::of(list.head().annotator()), now + score_look_up_time, put);
}

Verdict ScorePeer::check_against_chain(const v1::ScoreList& list) const {
  if (!latest_) return reject(Code::wrong_stage, "this node has seen no block since it started; try again shortly");
  if (scoring_stake(*latest_, Address::of(list.head().annotator())) == 0) {
    return reject(Code::bond_too_low,
                  "scores count by locked stake, and this account has none: stake, and score once that is revealed");
  }
  for (int index = 0; index < list.scores_size(); ++index) {
    const ItemId item = credibility::item_at(list, index);
    if (!latest_->get(contracts::tables::items.key(item))) {
      return reject(Code::not_found, "item {} is not on the chain: post it first", to_text(item));
    }
  }
  return {};
}

/// The stake and the list must both be there when the next epoch starts, and its results come at its end.
uint64_t ScorePeer::milliseconds_until_counted() const {
  return uint64_t{2 * schedule.epoch_steps() - step_} * contracts::chain_of(*latest_).parameters().block_interval_ms();
}

}  // namespace crosscheck::node
