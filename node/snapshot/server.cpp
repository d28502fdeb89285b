#include "node/snapshot/server.h"

#include <spdlog/spdlog.h>

#include <ranges>

#include "node/replica/wire.h"
#include "node/snapshot/manifest.h"

namespace crosscheck::node {
namespace {

constexpr size_t max_snapshot_request_bytes = 128;
constexpr p2p::Time folder_refresh_interval{10'000};
constexpr p2p::Time replaced_snapshot_grace{30'000};
constexpr size_t max_replaced_snapshots = 2;
constexpr p2p::Time allowance_retry{10};

}  // namespace

void SnapshotServer::receive(p2p::PeerId peer, ByteView bytes) {
  v1::SnapshotMessage request;
  if (bytes.size() > max_snapshot_request_bytes || !parse_from_peer(bytes, request) ||
      !(request.has_offers_request() || request.has_ancestors_request() || request.has_piece_request())) {
    peer_down(peer);
    return network_->disconnect(peer, "it sent a malformed request for a snapshot");
  }
  auto& requests = peers_[peer].requests;
  if (requests.size() < max_waiting_requests) requests.push_back(std::move(request));
}

p2p::Time SnapshotServer::advance(p2p::Time now) {
  if (now >= next_refresh_) refresh(now);
  p2p::Time due = next_refresh_;
  for (auto& [id, peer] : peers_) {
    if (peer.requests.empty()) continue;
    if (!peer.allowance.remains(now)) {
      due = std::min(due, now + allowance_retry);
      continue;
    }
    auto bytes = std::make_shared<const Bytes>(answer(peer.requests.front(), now).SerializeAsString());
    peer.requests.pop_front();
    peer.allowance.spend(bytes->size(), now);
    network_->send(id, p2p::Channel::snapshot, std::move(bytes));
    due = now;
  }
  return due;
}

void SnapshotServer::refresh(p2p::Time now) {
  next_refresh_ = now + folder_refresh_interval;
  const std::vector<Height> heights = SnapshotFile::finished_heights(folder_);
  size_t replaced = 0;
  for (auto& [height, served] : served_) served.is_listed = std::ranges::binary_search(heights, height);
  std::erase_if(served_, [&](const auto& entry) {
    return !entry.second.is_listed && (now >= entry.second.wanted_until || ++replaced > max_replaced_snapshots);
  });
  for (const Height height : heights) {
    const auto [place, is_new] = served_.try_emplace(height);
    if (!is_new) continue;
    auto file = SnapshotFile::open(SnapshotFile::finished_path(folder_, height));
    const auto manifest = file ? (*file)->read(manifest_piece) : std::unexpected(file.error());
    if (manifest) {
      place->second = {std::move(*file), sha256(*manifest)};
    } else {
      spdlog::warn("a snapshot is not served: {}", manifest.error().detail);
    }
  }
}

v1::SnapshotMessage SnapshotServer::answer(const v1::SnapshotMessage& request, p2p::Time now) {
  v1::SnapshotMessage answer;
  if (request.has_piece_request()) {
    v1::SnapshotPiece& piece = *answer.mutable_piece();
    piece.set_manifest_hash(request.piece_request().manifest_hash());
    piece.set_number(request.piece_request().number());
    piece.set_content(read_piece(request.piece_request(), now));
  } else if (request.has_ancestors_request()) {
    const uint64_t highest = request.ancestors_request().highest();
    const auto count = std::min<uint64_t>({request.ancestors_request().count(), max_headers_per_message, highest});
    answer.mutable_ancestors()->set_highest(highest);
    for (uint64_t back = 0; back < count; ++back) {
      auto summary = store_->block_summary({highest - back});
      if (!summary) break;
      answer.mutable_ancestors()->add_headers()->Swap(summary->mutable_header());
    }
  } else {
    refresh(now);
    auto& offers = *answer.mutable_offers()->mutable_offers();
    for (auto& [height, served] : served_ | std::views::reverse) {
      if (!served.file || !served.is_listed || std::cmp_equal(offers.size(), max_offers)) continue;
      v1::SnapshotOffer& offer = *offers.Add();
      offer.set_format(snapshot_format);
      offer.set_height(height.value);
      offer.set_manifest_hash(served.manifest_hash.str());
      served.wanted_until = now + replaced_snapshot_grace;
    }
  }
  return answer;
}

Bytes SnapshotServer::read_piece(const v1::PieceRequest& request, p2p::Time now) {
  for (auto& [height, served] : served_) {
    if (!served.file || served.manifest_hash.view() != request.manifest_hash()) continue;
    served.wanted_until = now + replaced_snapshot_grace;
    auto piece = served.file->read(request.number());
    if (piece) return std::move(*piece);
    if (piece.error().code == Code::not_found) break;
    spdlog::warn("a snapshot is no longer served: {}", piece.error().detail);
    served.file.reset();
  }
  return {};
}

}  // namespace crosscheck::node
