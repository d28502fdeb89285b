#include "node/replica/height_driver.h"

#include <spdlog/spdlog.h>

#include "consensus/timeouts.h"
#include "node/replica/assembly.h"
#include "node/replica/block_builder.h"
#include "node/replica/evidence.h"
#include "node/replica/wire.h"

namespace crosscheck::node {
namespace {

using consensus::Step;

/// A block dated further ahead than this earns a warning. It also bounds each wait for a date, as the clock may jump.
constexpr int64_t notable_skew_ms = 1000;

/// A block that is new in round 0 and dated this far back earns one too. A slow network explains less.
constexpr int64_t notable_age_ms = 60'000;

std::optional<consensus::ProducerIndex> signing_index(const consensus::Signer* signer, const consensus::Tip& tip) {
  return signer == nullptr || signer->halted() ? std::nullopt : tip.producers.find(signer->key().address());
}

/// Its signatures were checked before it was logged.
std::optional<Block> decode_logged_block(const Bytes& bytes) {
  v1::Block wire;
  if (!wire.ParseFromString(bytes)) return std::nullopt;
  Block block{wire.header(), wire.parent_commit()};
  for (v1::Transaction& signed_body : *wire.mutable_transactions()) {
    auto transaction = Transaction::decode(std::move(signed_body));
    if (!transaction) return std::nullopt;
    block.transactions.push_back(std::make_shared<const Transaction>(std::move(*transaction)));
  }
  return block;
}

}  // namespace

HeightDriver::HeightDriver(Parts parts, Start start)
    : parts_(parts),
      clock_(parts.environment->clock),
      tip_(&parts.chain->tip()),
      due_(start.due),
      silent_(std::move(start.silent)),
      self_(start.recovered ? signing_index(parts.environment->signer, *tip_) : std::nullopt),
      machine_(tip_->next_height(), tip_->producers, self_),
      fetcher_(*parts.environment->network, *parts.mempool, *parts.intake,
               parts.chain->parameters().max_block_bytes()) {
  const auto standing = self_ ? parts.environment->signer->standing(tip_->next_height()) : std::nullopt;
  std::ranges::move(machine_.start(standing), std::back_inserter(effects_));
  if (start.recovered) {
    recover(*start.recovered);
  } else {
    spdlog::error("{}", start.recovered.error().detail);
  }
}

void HeightDriver::recover(const consensus::Sightings& sightings) {
  for (const Bytes& bytes : sightings.blocks) {
    if (auto block = decode_logged_block(bytes)) check(std::move(*block));
  }
  for (const consensus::Signed& message : sightings.statements) {
    if (consensus::verify_statement(tip_->chain_id, tip_->producers, message)) feed(consensus::StatementSeen{message});
  }
  statements_logged_ = tally().statements().size();
  blocks_logged_ = held_.size();
}

Verdict HeightDriver::hear(p2p::PeerId peer, const consensus::Signed& message) {
  if (!tally().holds(message)) {
    CROSSCHECK_TRY(consensus::verify_statement(tip_->chain_id, tip_->producers, message));
    if (message.producer == self_) parts_.environment->signer->witness(message.statement);
    feed(consensus::StatementSeen{message});
  }
  if (tally().holds(message)) parts_.relay->heard_from(peer, message.signature);
  return {};
}

p2p::Time HeightDriver::advance() {
  // Running a block takes a while, and the timers must not count that against messages that came meanwhile.
  const p2p::Time now = clock_->steady();
  if (tip_->height == Height{0}) follow_clock_to_genesis(now);
  for (Block& block : fetcher_.take_complete()) check(std::move(block));
  const p2p::Time next_date = release_early_blocks();
  run_effects();
  fire_timers(now);
  build_if_due();
  publish();
  return std::min({next_date, fetcher_.advance(clock_->steady()), round_to_build_ ? due_ : p2p::Time::max(),
                   timers_.empty() ? p2p::Time::max() : timers_.begin()->first});
}

Candidate* HeightDriver::find(const Hash& block) {
  const auto found = candidates_.find(block);
  return found == candidates_.end() ? nullptr : &found->second;
}

void HeightDriver::feed(const consensus::Event& event) {
  std::ranges::move(machine_.handle(event), std::back_inserter(effects_));
  for (const auto& statements = tally().statements(); statements_scanned_ < statements.size(); ++statements_scanned_) {
    const consensus::Statement& statement = statements[statements_scanned_].statement;
    if (statement.step == Step::propose && statement.value) fetcher_.want(*statement.value);
  }
}

void HeightDriver::run_effects() {
  while (!effects_.empty()) {
    const consensus::Effect effect = std::move(effects_.front());
    effects_.pop_front();
    std::visit([this](const auto& kind) { run(kind); }, effect);
  }
}

void HeightDriver::run(const consensus::Sign& sign) {
  if (!self_) return;
  const consensus::Statement& statement = sign.statement;
  // Before round 0's precommit there is no lock, and no earlier vote that a peer could still need.
  if (statement.step == Step::precommit || statement.round > 0) write_log();
  const auto signature = parts_.environment->signer->sign(statement);
  if (!signature) {
    spdlog::debug("not signing: {}", signature.error().detail);
    return;
  }
  feed(consensus::StatementSeen{{statement, *self_, *signature}});
  publish();
}

void HeightDriver::run(const consensus::StartTimer& timer) {
  const bool proposal = timer.step == Step::propose;
  if (proposal && timer.round > 0) spdlog::debug("height {} goes to round {}", tip_->next_height().value, timer.round);
  const bool silent = silent_.at(tip_->producers.proposer(tip_->next_height(), timer.round));
  const p2p::Time wait = consensus::timeout(p2p::Time{tip_->block_interval_ms}, timer.round, timer.step, silent);
  const p2p::Time from = proposal ? std::max(clock_->steady(), due_) : clock_->steady();
  timers_.emplace(from + wait, consensus::TimerFired{timer.round, timer.step});
}

void HeightDriver::run(const consensus::BuildBlock& build) { round_to_build_ = build.round; }

void HeightDriver::run(const consensus::Decide& decide) { decision_ = decide.certificate; }

void HeightDriver::run(const consensus::Accuse& accuse) const {
  const consensus::Signed& first = accuse.equivocation.first;
  spdlog::warn("the producer {} signed twice at height {}, round {}", tip_->producers.key(first.producer).hex(),
               first.statement.height.value, first.statement.round);
  parts_.intake->from_client({evidence_transaction(*parts_.chain, accuse.equivocation)}, [](const auto&) {});
}

void HeightDriver::check(Block block) {
  const Hash hash = header_hash(block.header);
  auto candidate = parts_.chain->execute(std::move(block));
  if (candidate) return hold(std::move(*candidate), nullptr);
  spdlog::warn("the block proposed at height {} is invalid: {}", tip_->next_height().value, candidate.error().detail);
  feed(consensus::BlockChecked{hash, std::nullopt});
}

void HeightDriver::hold(Candidate candidate, p2p::SharedBytes outline) {
  const Hash hash = candidate.hash;
  const int64_t date_ms = candidate.block.header.time_ms();
  const int64_t ahead_ms = date_ms - clock_->wall_ms();
  // A node vouches for its own block even if its clock is behind the chain's.
  const consensus::BlockChecked checked{hash, candidate.builder, ahead_ms > 0 && !outline};
  if (!candidates_.emplace(hash, std::move(candidate)).second) return;
  if (checked.early) early_.emplace(date_ms, hash);
  if (ahead_ms > notable_skew_ms) {
    spdlog::warn("block {} is dated {} s ahead of this machine: check its clock and the builder's",
                 tip_->next_height().value, ahead_ms / 1000);
  } else if (-ahead_ms > notable_age_ms && machine_.round() == 0) {
    spdlog::warn("block {} is dated {} s behind this machine: check its clock and the builder's",
                 tip_->next_height().value, -ahead_ms / 1000);
  }
  fetcher_.skip(hash);
  held_.push_back({hash, std::move(outline)});
  feed(checked);
}

void HeightDriver::build_if_due() {
  if (!round_to_build_ || clock_->steady() < due_) return;
  const consensus::Round round = *std::exchange(round_to_build_, std::nullopt);
  if (decision_ || machine_.round() != round || machine_.step() != Step::propose) return;
  Candidate candidate =
      build_block(*parts_.chain, *parts_.mempool, parts_.environment->signer->key(), clock_->wall_ms());
  const Hash hash = candidate.hash;
  p2p::SharedBytes outline = share(outline_message(candidate.block));
  hold(std::move(candidate), std::move(outline));
  feed(consensus::BlockBuilt{round, hash});
  run_effects();
}

p2p::Time HeightDriver::release_early_blocks() {
  while (!early_.empty()) {
    const auto [date_ms, hash] = *early_.begin();
    const int64_t ahead_ms = date_ms - clock_->wall_ms();
    if (ahead_ms > 0) return clock_->steady() + p2p::Time{std::min(ahead_ms, notable_skew_ms)};
    early_.erase(early_.begin());
    feed(consensus::BlockChecked{hash, candidates_.at(hash).builder});
  }
  return p2p::Time::max();
}

/// The wait for the first block has no bound, so it must shorten if a slow clock is put right meanwhile.
void HeightDriver::follow_clock_to_genesis(p2p::Time now) {
  const p2p::Time due = now + p2p::Time{std::max<int64_t>(tip_->earliest_next_time_ms() - clock_->wall_ms(), 0)};
  if (due >= due_) return;
  for (const auto& [time, timer] : std::exchange(timers_, {})) {
    timers_.emplace(timer.step == Step::propose ? time - (due_ - due) : time, timer);
  }
  due_ = due;
}

void HeightDriver::fire_timers(p2p::Time now) {
  while (!timers_.empty() && timers_.begin()->first <= now) {
    feed(timers_.extract(timers_.begin()).mapped());
    run_effects();
  }
}

void HeightDriver::write_log() {
  consensus::Sightings sightings;
  const auto unlogged = std::span(tally().statements()).subspan(statements_logged_);
  sightings.statements.assign(unlogged.begin(), unlogged.end());
  statements_logged_ += unlogged.size();
  while (blocks_logged_ < held_.size()) {
    sightings.blocks.push_back(candidates_.at(held_[blocks_logged_++].hash).block.encode());
  }
  if (sightings.statements.empty() && sightings.blocks.empty()) return;
  parts_.log->append(tip_->next_height(), std::move(sightings));
}

void HeightDriver::publish() { parts_.relay->flush(tip_->next_height(), tally().statements(), held_); }

}  // namespace crosscheck::node
