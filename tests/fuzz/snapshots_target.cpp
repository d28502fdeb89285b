#include "contracts/genesis.h"
#include "core/files.h"
#include "node/snapshot/cutting.h"
#include "node/snapshot/fetch.h"
#include "tests/fuzz/target.h"
#include "tests/replica/test_chain.h"
#include "tests/support/scratch_folder.h"

namespace crosscheck::fuzz {
namespace {

/// A genesis state, under a short chain of headers that hold a payment each.
struct TrueSnapshot {
  static constexpr uint64_t height = 3;

  TrueSnapshot() {
    std::vector<StateLeaf> leaves;
    std::map<uint8_t, Bytes> shards;
    const contracts::Changes state = contracts::genesis_state(node::test_genesis(1)).value();
    for (const auto& [key, value] : state) {
      if (!value) continue;
      node::append_state_entry(shards[leaves.emplace_back(StateLeaf::of(key, value)).path.bytes[0]], key, *value);
    }
    std::ranges::sort(leaves, {}, &StateLeaf::path);
    while (blocks.size() < height + 2) {
      Block block{.transactions = {node::decoded(node::sign_payment({.nonce = blocks.size()}))}};
      block.header.set_chain_id(std::string(node::test_chain_id));
      block.header.set_height(blocks.size() + 1);
      block.header.set_parent(blocks.empty() ? Hash{}.str() : header_hash(blocks.back().header).str());
      block.header.set_parent_commit_hash(certificate_hash({}).str());
      block.header.set_transactions_root(transactions_root(block.transactions).str());
      block.header.set_state_root(Subtree::over(leaves, 0).hash.str());
      blocks.push_back(std::move(block));
    }
    const node::SnapshotSource source{blocks[height].header,
                                      {},
                                      height,
                                      [&](uint8_t shard) { return shards[shard]; },
                                      [&](Height at) -> Result<Bytes> { return blocks[at.value - 1].encode(); }};
    node::cut_snapshot(source, [&](uint32_t number, ByteView piece) { pieces[number] = piece; }).value();
  }

  v1::SnapshotMessage answer(const v1::SnapshotMessage& request) const {
    v1::SnapshotMessage message;
    if (request.has_piece_request()) {
      message.mutable_piece()->set_manifest_hash(request.piece_request().manifest_hash());
      message.mutable_piece()->set_number(request.piece_request().number());
      const auto found = pieces.find(request.piece_request().number());
      if (found != pieces.end()) message.mutable_piece()->set_content(found->second);
    } else if (request.has_ancestors_request()) {
      const uint64_t highest = request.ancestors_request().highest();
      message.mutable_ancestors()->set_highest(highest);
      for (uint64_t back = 0; back < request.ancestors_request().count(); ++back) {
        *message.mutable_ancestors()->add_headers() = blocks.at(highest - back - 1).header;
      }
    } else {
      v1::SnapshotOffer& offer = *message.mutable_offers()->add_offers();
      offer.set_format(node::snapshot_format);
      offer.set_height(height);
      offer.set_manifest_hash(sha256(pieces.at(node::manifest_piece)).str());
    }
    return message;
  }

  std::vector<Block> blocks;
  std::map<uint32_t, Bytes> pieces;
};

using SharedSnapshot = std::shared_ptr<const TrueSnapshot>;

Decoder manifest_decoder(const SharedSnapshot& truth) {
  return {"manifest", {truth->pieces.at(node::manifest_piece)}, [truth](ByteView input) {
            const auto manifest = node::Manifest::parse(input);
            if (!manifest || !same(manifest->next_header(), truth->blocks[TrueSnapshot::height].header)) return false;
            for (uint32_t number = 1; number < manifest->pieces(); ++number) {
              if (!truth->pieces.contains(number) || !manifest->check_piece(number, truth->pieces.at(number))) {
                return false;
              }
            }
            if (!manifest->check_window_length([&](uint32_t number) { return truth->pieces.at(number); })) return false;
            invariant(manifest->pieces() == truth->pieces.size(), "no manifest can leave a piece out");
            return true;
          }};
}

/// Its input is one byte of number, and a piece. The window's has a decoder of its own, being Protobuf.
Decoder piece_decoder(const SharedSnapshot& truth, bool of_window) {
  const auto manifest = node::Manifest::parse(truth->pieces.at(node::manifest_piece)).value();
  std::vector<Bytes> seeds;
  for (uint32_t number = 1; number < manifest.first_window_piece(); ++number) {
    seeds.push_back(static_cast<char>(number) + truth->pieces.at(number));
  }
  if (of_window) seeds = {truth->pieces.at(manifest.first_window_piece())};
  return {of_window ? "piece of the window" : "piece of the state", seeds, [=](ByteView input) {
            if (input.empty()) return false;
            const uint32_t number = of_window ? manifest.first_window_piece() : load<uint8_t>(input);
            const ByteView piece = input.substr(of_window ? 0 : 1);
            const bool accepted = manifest.check_piece(number, piece).has_value();
            const bool is_true = number != 0 && truth->pieces.contains(number) && truth->pieces.at(number) == piece;
            invariant(accepted == is_true, "only the true piece passes, and only in its place");
            return accepted;
          }};
}

struct RequestQueue final : p2p::Network {
  void send(p2p::PeerId peer, p2p::Channel /*channel*/, p2p::SharedBytes message) override {
    requests.emplace_back(peer, parsed<v1::SnapshotMessage>(*message).value());
  }
  void disconnect(p2p::PeerId peer, std::string /*reason*/) override { blamed.insert(peer); }

  std::deque<std::pair<p2p::PeerId, v1::SnapshotMessage>> requests;
  std::set<p2p::PeerId> blamed;
};

/// A whole fetch from an honest peer, and from one that sends the input ahead of each true answer.
Decoder fetch_decoder(const SharedSnapshot& truth) {
  std::vector<v1::SnapshotMessage> requests(4);
  requests[1].mutable_ancestors_request()->set_highest(truth->blocks.size());
  requests[1].mutable_ancestors_request()->set_count(2);
  for (const uint32_t number : {0, 1}) {
    requests[2 + number].mutable_piece_request()->set_manifest_hash(sha256(truth->pieces.at(0)).str());
    requests[2 + number].mutable_piece_request()->set_number(number);
  }
  Decoder decoder{"fetch"};
  for (const auto& request : requests) decoder.seeds.push_back(truth->answer(request).SerializeAsString());
  decoder.check = [truth, folder = std::make_shared<testing::ScratchFolder>()](ByteView input) {
    constexpr p2p::PeerId liar{1};
    constexpr p2p::PeerId honest{2};
    RequestQueue network;
    const node::TrustedHeader trusted{{truth->blocks.size()}, header_hash(truth->blocks.back().header)};
    std::filesystem::remove(*folder / "download");
    p2p::Time now{0};
    node::SnapshotFetch fetch(network, std::string(node::test_chain_id), trusted, *folder / "download", now);
    for (const p2p::PeerId peer : {liar, honest}) fetch.peer_up(peer, now);
    for (; !fetch.outcome(); now += p2p::Time{100}) {
      fetch.advance(now);
      for (const auto& [peer, request] : std::exchange(network.requests, {})) {
        if (peer == liar) fetch.receive(peer, input, now);
        fetch.receive(peer, truth->answer(request).SerializeAsString(), now);
      }
    }
    invariant(fetch.outcome()->has_value() && !network.blamed.contains(honest), "one honest peer is enough");
    for (const auto& [number, piece] : truth->pieces) {
      invariant(fetch.file().read_own(number) == piece, "only true pieces are kept");
    }
    return network.blamed.empty();
  };
  return decoder;
}

Decoder snapshot_file_decoder(const SharedSnapshot& truth) {
  const auto folder = std::make_shared<testing::ScratchFolder>();
  const auto file = node::SnapshotFile::create(*folder / "file");
  for (const uint32_t number : {1, 2}) file->append(number, truth->pieces.at(number));
  return {"snapshot file", {read_file(*folder / "file", 1U << 20U).value()}, [folder](ByteView input) {
            std::ofstream(*folder / "file", std::ios::binary) << input;
            const auto opened = node::SnapshotFile::open(*folder / "file");
            return opened && (*opened)->read(1) && (*opened)->read(2);
          }};
}

}  // namespace

Target snapshots_target() {
  const auto truth = std::make_shared<const TrueSnapshot>();
  return {manifest_decoder(truth), piece_decoder(truth, false), piece_decoder(truth, true), fetch_decoder(truth),
          snapshot_file_decoder(truth)};
}

}  // namespace crosscheck::fuzz
