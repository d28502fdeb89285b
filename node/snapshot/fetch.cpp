#include "node/snapshot/fetch.h"

#include <ranges>

#include "core/block.h"
#include "node/replica/wire.h"

namespace crosscheck::node {
namespace {

/// Stands among the pieces' numbers for the next run of headers.
constexpr uint32_t ancestors_step = UINT32_MAX;
constexpr int max_offers_heeded = 8;
constexpr size_t max_owed_pieces = 8;
constexpr p2p::Time inquiry_interval{1000};
/// From the first offer until the choice, so that other peers can make theirs.
constexpr p2p::Time gathering_time{300};
/// Near the end, an idle peer is also asked for what another has owed this long.
constexpr p2p::Time straggler_time{1000};
/// In each answer_timeout. It halves for a peer each time that it is missed, since the slow link may be this node's.
constexpr size_t least_gain_bytes = size_t{4} << 20U;
constexpr unsigned max_slow_turns = 22;

void send_request(p2p::Network& network, p2p::PeerId peer, const v1::SnapshotMessage& message) {
  network.send(peer, p2p::Channel::snapshot, std::make_shared<const Bytes>(message.SerializeAsString()));
}

}  // namespace

SnapshotFetch::SnapshotFetch(p2p::Network& network, std::string chain_id, TrustedHeader trusted,
                             std::filesystem::path file, p2p::Time now)
    : network_(&network),
      chain_id_(std::move(chain_id)),
      trusted_(trusted),
      path_(std::move(file)),
      hashes_{trusted.hash},
      last_progress_(now) {
  if (auto earlier = SnapshotFile::open(path_)) {
    file_ = std::move(*earlier);
    if (const auto manifest = file_->read(manifest_piece)) filed_ = sha256(*manifest);
  }
}

void SnapshotFetch::peer_up(p2p::PeerId peer, p2p::Time now) { peers_[peer] = {.turn = ++turns_, .next_inquiry = now}; }

void SnapshotFetch::peer_down(p2p::PeerId peer) {
  if (auto gone = peers_.extract(peer)) release(gone.mapped());
}

void SnapshotFetch::receive(p2p::PeerId id, ByteView bytes, p2p::Time now) {
  const auto found = peers_.find(id);
  if (found == peers_.end() || outcome_) return;
  Peer& peer = found->second;
  v1::SnapshotMessage message;
  Verdict verdict = parse_from_peer(bytes, message);
  // Anything else is the request of another newcomer, which has nothing to gain here.
  if (verdict && message.has_offers()) verdict = take_offers(peer, message.offers(), now);
  if (verdict && message.has_ancestors()) verdict = take_ancestors(peer, message.ancestors(), now);
  if (verdict && message.has_piece()) verdict = take_piece(peer, message.piece(), now);
  if (verdict) return;
  obstacle_ = "a peer sent false data: " + verdict.error().detail;
  peer_down(id);
  network_->disconnect(id, verdict.error().detail);
}

Verdict SnapshotFetch::take_offers(Peer& peer, const v1::SnapshotOffers& offers, p2p::Time now) {
  if (offers.offers_size() > max_offers_heeded) return reject(Code::oversized, "it offered too many snapshots");
  peer.has_answered = true;
  // A snapshot that it has since replaced may still be served to the end.
  std::erase_if(peer.offers, [this](const Offer& offer) { return offer != chosen_; });
  std::string obstacle = "the peers have no snapshot yet; leave out --trust to fetch every block";
  for (const v1::SnapshotOffer& offer : offers.offers()) {
    const auto hash = Hash::parse(offer.manifest_hash());
    if (offer.format() != snapshot_format) {
      obstacle = fmt::format("a peer's snapshot has format {}, but this program reads format {}", offer.format(),
                             snapshot_format);
    } else if (!hash || offer.height() == 0) {
      return reject(Code::malformed, "it made a malformed offer");
    } else if (offer.height() >= trusted_.height.value) {
      obstacle = fmt::format("a peer's oldest snapshot is of height {}: trust a block above that", offer.height());
    } else {
      peer.offers.emplace(Height{offer.height()}, *hash);
      first_offered_ = first_offered_.value_or(now);
    }
  }
  if (peer.offers.empty() && (obstacle_.empty() || !offers.offers().empty())) obstacle_ = std::move(obstacle);
  return {};
}

Verdict SnapshotFetch::take_ancestors(Peer& peer, const v1::Ancestors& ancestors, p2p::Time now) {
  if (!chosen_ || ancestors.highest() != next_ancestor().value || !peer.owed.contains(ancestors_step)) return {};
  // Either may be the user's slip, so the peer is not blamed.
  if (ancestors.headers().empty()) {
    obstacle_ = fmt::format("a peer with a snapshot lacks block {}; check the trusted height", ancestors.highest());
    set_aside(peer, now);
    return {};
  }
  if (const Hash first = header_hash(ancestors.headers(0)); hashes_.size() == 1 && first != trusted_.hash) {
    obstacle_ = fmt::format("a peer's block {} does not have the trusted hash; check both where you got them",
                            trusted_.height.value);
    set_aside(peer, now);
    return {};
  }
  for (const v1::Header& header : ancestors.headers()) {
    if (header_hash(header) != hashes_.back()) return reject(Code::bad_proof, "it sent a header of another chain");
    const auto parent = Hash::parse(header.parent());
    if (header.chain_id() != chain_id_ || header.height() != next_ancestor().value || !parent) {
      outcome_ = reject(Code::not_allowed, "the trusted hash is not that of block {} of the chain {}",
                        trusted_.height.value, chain_id_);
      return {};
    }
    if (header.protocol_version() > protocol_version) {
      outcome_ = reject(Code::not_allowed, "block {} has protocol version {}, but this program runs version {}",
                        header.height(), header.protocol_version(), protocol_version);
      return {};
    }
    hashes_.push_back(*parent);
  }
  last_progress_ = now;
  // Whoever holds the snapshot and the trusted block holds all between, so this one is only wasting time.
  if (std::cmp_less(ancestors.headers_size(), max_headers_per_message) && next_ancestor() > chosen_->first) {
    set_aside(peer, now);
  }
  want_ancestors_or_manifest();
  return {};
}

Verdict SnapshotFetch::take_piece(Peer& peer, const v1::SnapshotPiece& piece, p2p::Time now) {
  const uint32_t number = piece.number();
  if (!chosen_ || piece.manifest_hash() != chosen_->second.view() || number == ancestors_step ||
      !peer.owed.contains(number)) {
    return {};
  }
  if (piece.content().empty()) {
    set_aside(peer, now);
    return {};
  }
  if (number == manifest_piece) {
    CROSSCHECK_TRY(take_manifest(piece.content()));
  } else if (missing_.contains(number)) {
    CROSSCHECK_TRY(manifest_->check_piece(number, piece.content()));
    file_->append(number, piece.content());
    missing_.erase(number);
    gained_bytes_ += piece.content().size();
  }
  peer.owed.erase(number);
  peer.window = std::min(peer.window + 1, max_owed_pieces);
  peer.last_heard = last_progress_ = now;
  finish_if_whole();
  return {};
}

Verdict SnapshotFetch::take_manifest(ByteView piece) {
  const auto& [height, hash] = *chosen_;
  if (sha256(piece) != hash) return reject(Code::bad_proof, "it sent another manifest than it offered");
  auto manifest = Manifest::parse(piece);
  CROSSCHECK_TRY(manifest);
  if (header_hash(manifest->next_header()) != hashes_.at(trusted_.height.value - height.value - 1)) {
    return reject(Code::bad_proof, "it offered a snapshot of another chain");
  }
  manifest_ = std::move(*manifest);
  if (filed_ != hash) {
    file_ = SnapshotFile::create(path_);
    file_->append(manifest_piece, piece);
    filed_ = hash;
  }
  for (auto& [id, peer] : peers_) peer.owed.clear();
  missing_.clear();
  for (uint32_t number = manifest_piece + 1; number < manifest_->pieces(); ++number) {
    const auto held = file_->read(number);
    if (!held || !manifest_->check_piece(number, *held)) missing_.insert(number);
  }
  unasked_.assign(missing_.begin(), missing_.end());
  return {};
}

void SnapshotFetch::finish_if_whole() {
  if (!manifest_ || !missing_.empty()) return;
  const Verdict verdict = manifest_->check_window_length([this](uint32_t number) { return file_->read_own(number); });
  if (verdict) {
    outcome_ = verdict;
    return;
  }
  obstacle_ = "a peer sent false data: " + verdict.error().detail;
  for (auto& [id, peer] : peers_) {
    if (peer.offers.erase(*chosen_) != 0) network_->disconnect(id, verdict.error().detail);
  }
}

void SnapshotFetch::advance(p2p::Time now) {
  if (outcome_) return;
  for (auto& [id, peer] : peers_) {
    if (!peer.owed.empty() && now >= peer.last_heard + answer_timeout) {
      obstacle_ = "the peers stopped answering";
      set_aside(peer, now);
    }
    if (now < peer.next_inquiry) continue;
    peer.next_inquiry = now + inquiry_interval;
    v1::SnapshotMessage message;
    message.mutable_offers_request();
    send_request(*network_, id, message);
  }
  if (now >= next_pace_check_) check_pace(now);
  if (std::ranges::none_of(peers_ | std::views::values, [this](const Peer& peer) { return serves(peer); })) choose(now);
  for (auto& [id, peer] : peers_) {
    if (serves(peer)) request(id, peer, now);
  }
  give_up_if_stuck(now);
}

void SnapshotFetch::check_pace(p2p::Time now) {
  next_pace_check_ = now + answer_timeout;
  const size_t gained_bytes = std::exchange(gained_bytes_, 0);
  bool is_slow = true;
  bool has_rival = false;
  for (const auto& [id, peer] : peers_) {
    if (serves(peer) && gained_bytes >= least_gain_bytes >> peer.slow_turns) is_slow = false;
    if (!serves(peer) && !peer.offers.empty()) has_rival = true;
  }
  if (!is_slow || !has_rival) return;
  for (auto& [id, peer] : peers_) {
    if (!serves(peer)) continue;
    peer.slow_turns = std::min(peer.slow_turns + 1, max_slow_turns);
    set_aside(peer, now);
  }
}

void SnapshotFetch::choose(p2p::Time now) {
  chosen_.reset();
  manifest_.reset();
  if (!first_offered_ || now < *first_offered_ + gathering_time) return;
  std::tuple<uint64_t, bool, Height, uint64_t> best;
  for (const auto& [id, peer] : peers_) {
    for (const Offer& offer : peer.offers) {
      const uint64_t earliness = UINT64_MAX - peer.turn;
      const std::tuple rank{has_chosen_before_ ? earliness : 0, offer.second == filed_, offer.first, earliness};
      if (chosen_ && rank <= best) continue;
      chosen_ = offer;
      best = rank;
    }
  }
  if (!chosen_) return;
  has_chosen_before_ = true;
  next_pace_check_ = now + answer_timeout;
  gained_bytes_ = 0;
  want_ancestors_or_manifest();
}

void SnapshotFetch::want_ancestors_or_manifest() {
  for (auto& [id, peer] : peers_) peer.owed.clear();
  if (!chosen_) return;
  const uint32_t step = next_ancestor() > chosen_->first ? ancestors_step : manifest_piece;
  missing_ = {step};
  unasked_ = {step};
}

void SnapshotFetch::request(p2p::PeerId id, Peer& peer, p2p::Time now) {
  while (const auto number = next_for(peer, now)) {
    if (peer.owed.empty()) peer.last_heard = now;
    peer.owed.emplace(*number, now);
    v1::SnapshotMessage message;
    if (*number == ancestors_step) {
      const uint64_t count = next_ancestor().value - chosen_->first.value;
      message.mutable_ancestors_request()->set_highest(next_ancestor().value);
      message.mutable_ancestors_request()->set_count(std::min<uint64_t>(count, max_headers_per_message));
    } else {
      message.mutable_piece_request()->set_manifest_hash(chosen_->second.str());
      message.mutable_piece_request()->set_number(*number);
    }
    send_request(*network_, id, message);
  }
}

std::optional<uint32_t> SnapshotFetch::next_for(const Peer& peer, p2p::Time now) {
  if (peer.owed.size() >= peer.window) return std::nullopt;
  while (!unasked_.empty()) {
    const uint32_t number = unasked_.front();
    unasked_.pop_front();
    if (missing_.contains(number) && !peer.owed.contains(number)) return number;
  }
  if (!peer.owed.empty()) return std::nullopt;
  for (auto& [id, other] : peers_) {
    for (auto& [number, asked] : other.owed) {
      if (!missing_.contains(number) || now < asked + straggler_time) continue;
      asked = now;
      return number;
    }
  }
  return std::nullopt;
}

void SnapshotFetch::set_aside(Peer& peer, p2p::Time now) {
  release(peer);
  peer = {.turn = ++turns_,
          .has_answered = true,
          .next_inquiry = now + 2 * inquiry_interval,
          .slow_turns = peer.slow_turns};
}

void SnapshotFetch::release(Peer& peer) {
  for (const auto& [number, asked] : std::exchange(peer.owed, {})) unasked_.push_front(number);
}

void SnapshotFetch::give_up_if_stuck(p2p::Time now) {
  const bool hopeless = hashes_.size() == 1 && !chosen_ && !obstacle_.empty() &&
                        std::ranges::all_of(peers_ | std::views::values,
                                            [](const Peer& peer) { return peer.has_answered && peer.offers.empty(); });
  // Each may waste a turn before an honest one has its own.
  const auto offering = std::ranges::count_if(peers_, [](const auto& entry) { return !entry.second.offers.empty(); });
  if (now < last_progress_ + (hopeless ? patience_when_hopeless : patience + offering * answer_timeout)) return;
  const std::string_view cause = peers_.empty() && (obstacle_.empty() || hashes_.size() > 1)
                                     ? "no peer could be reached; check their addresses, and run this again"
                                 : obstacle_.empty() ? "no peer answered; run this again"
                                                     : std::string_view(obstacle_);
  outcome_ = reject(Code::unavailable, "no snapshot was fetched: {}", cause);
}

}  // namespace crosscheck::node
