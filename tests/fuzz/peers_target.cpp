#include "node/replica/wire.h"
#include "p2p/frames.h"
#include "tests/consensus/committee.h"
#include "tests/fuzz/target.h"
#include "tests/replica/cluster.h"

namespace crosscheck::fuzz {
namespace {

using Delivered = std::vector<std::pair<p2p::Channel, Bytes>>;

std::optional<Delivered> delivered_from(ByteView stream, size_t piece_bytes) {
  p2p::Inbox inbox;
  Delivered delivered;
  for (size_t offset = 0; offset < stream.size(); offset += piece_bytes) {
    const auto messages = inbox.feed(stream.substr(offset, piece_bytes));
    if (!messages) return std::nullopt;
    for (const auto& message : *messages) delivered.emplace_back(message.channel, message.bytes);
  }
  return delivered;
}

Bytes stream_of(const Delivered& messages) {
  p2p::Outbox outbox;
  Bytes stream;
  for (const auto& [channel, bytes] : messages) {
    outbox.push(channel, std::make_shared<const Bytes>(bytes));
    outbox.drain(stream, SIZE_MAX);
  }
  return stream;
}

bool fuzz_frames(ByteView stream) {
  const auto messages = delivered_from(stream, stream.size());
  invariant(delivered_from(stream, 3) == messages, "a stream means the same however it is cut");
  if (messages) invariant(delivered_from(stream_of(*messages), 64) == messages, "messages survive framing");
  return messages.has_value();
}

/// Only a long message has its fields counted, and messages that lie end to end read as one.
bool fuzz_long_message(ByteView piece) {
  constexpr size_t long_bytes = 40'000;
  Bytes bytes(piece);
  while (!piece.empty() && bytes.size() < long_bytes) bytes += piece;
  v1::PeerMessage message;
  if (!node::parse_from_peer(bytes, message)) return false;
  invariant(same(message, parsed<v1::PeerMessage>(bytes).value()), "counting fields changes no message");
  return true;
}

Decoder statement_decoder(const consensus::Committee& committee) {
  using consensus::Step;
  const Height height = consensus::test_height;
  const std::vector truths{
      committee.sign(committee.set.proposer(height, 2), {height, 2, Step::propose, sha256("block"), 1}),
      committee.sign(1, {height, 0, Step::prevote}), committee.sign(3, {height, 1, Step::precommit, sha256("block")})};
  Decoder decoder{"statement", {}, [committee, truths](ByteView input) {
                    const auto wire = parsed<v1::SignedStatement>(input);
                    const auto message = consensus::Signed::decode(wire.value_or(v1::SignedStatement{}));
                    if (!message) return false;
                    invariant(consensus::Signed::decode(message->encode()) == *message,
                              "a statement survives encoding");
                    const bool accepted = verify_statement(consensus::test_chain, committee.set, *message).has_value();
                    invariant(accepted == (std::ranges::count(truths, *message) > 0), "only what was signed passes");
                    return accepted;
                  }};
  for (const consensus::Signed& truth : truths) decoder.seeds.push_back(truth.encode().SerializeAsString());
  return decoder;
}

Decoder certificate_decoder(const consensus::Committee& committee) {
  const Hash block = sha256("block");
  const v1::Certificate whole = committee.certify(block, {0, 1, 2, 3});
  return {
      "certificate",
      {whole.SerializeAsString(), committee.certify(block, {0, 2, 3}).SerializeAsString()},
      [committee, block, whole](ByteView input) {
        const auto certificate = parsed<v1::Certificate>(input);
        if (!certificate ||
            !verify_certificate(consensus::test_chain, committee.set, consensus::test_height, block, *certificate)) {
          return false;
        }
        std::set<uint32_t> signers;
        for (const v1::Precommit& precommit : certificate->precommits()) {
          invariant(precommit.producer() < 4 &&
                        precommit.signature() == whole.precommits(static_cast<int>(precommit.producer())).signature(),
                    "a certificate holds only true signatures");
          signers.insert(precommit.producer());
        }
        invariant(signers.size() >= 3 && certificate->round() == whole.round(), "a certificate shows a quorum");
        return true;
      }};
}

/// A short history with every kind of peer message: member 3 must ask for a block's bodies, and later catch up.
/// `meet` is shown the first message of each kind that has something in it, and may change it.
std::unique_ptr<node::Cluster> run_history(const std::function<void(v1::PeerMessage&)>& meet) {
  static const v1::Transaction payment = node::sign_payment({});
  auto cluster = std::make_unique<node::Cluster>(1);
  std::set<v1::PeerMessage::KindCase> met;
  cluster->filter = [&](size_t /*from*/, size_t to, v1::PeerMessage& message) {
    if (to == 3 && message.has_announcement()) return false;
    const bool is_bare = message.has_update() && message.update().statements().empty();
    if (!is_bare && met.insert(message.kind_case()).second) meet(message);
    return true;
  };
  invariant(cluster->reach(1), "no peer's message stops the first block");
  cluster->submit(0, payment);
  invariant(cluster->reach(3), "no peer's message stops the chain");
  cluster->crash(3);
  invariant(cluster->reach(4), "no peer's message stops three producers");
  cluster->start(3);
  invariant(cluster->reach(4), "no peer's message stops a node from catching up");
  cluster->filter = nullptr;
  return cluster;
}

/// The input takes the place of the first message of its kind, so an answer meets the request that it is for.
bool fuzz_replica(ByteView input) {
  v1::PeerMessage forged;
  if (!node::parse_from_peer(input, forged) || forged.kind_case() == v1::PeerMessage::KIND_NOT_SET) return false;
  const auto replace = [&](v1::PeerMessage& message) {
    if (message.kind_case() == forged.kind_case()) message = forged;
  };
  return run_history(replace)->disconnections.empty();
}

bool fuzz_block(const node::Chain& chain, const Block& truth, ByteView input) {
  auto wire = parsed<v1::Block>(input);
  if (!wire) return false;
  Block block{wire->header(), wire->parent_commit()};
  for (const v1::Transaction& encoded : wire->transactions()) {
    const auto transaction = node::check_transaction(encoded, node::test_chain_id);
    if (!transaction) return false;
    block.transactions.push_back(*transaction);
  }
  if (transactions_root(block.transactions).view() != block.header.transactions_root()) return false;
  const auto candidate = chain.execute(block);
  if (!candidate) return false;
  invariant(header_hash(parsed<v1::Block>(block.encode()).value().header()) == candidate->hash,
            "a block survives encoding");
  // The builder is free to choose these.
  block.header.set_time_ms(truth.header.time_ms());
  block.header.set_transactions_root(truth.header.transactions_root());
  block.header.set_next_beacon_commitment(truth.header.next_beacon_commitment());
  invariant(header_hash(block.header) == header_hash(truth.header), "the chain settles the rest of a header");
  return true;
}

/// Its seed is the first of these blocks that holds a transaction.
Decoder block_decoder(const std::vector<node::CommittedBlock>& blocks) {
  const auto store = std::make_shared<node::MemoryStore>(node::test_genesis(4));
  const auto chain = std::make_shared<node::Chain>(*store, node::test_genesis_ms);
  size_t next = 0;
  for (; blocks.at(next).block.transactions.empty(); ++next) {
    chain->commit(chain->execute(blocks[next].block).value(), blocks[next].certificate);
  }
  const Block& truth = blocks[next].block;
  return {
      "block", {truth.encode()}, [store, chain, truth](ByteView input) { return fuzz_block(*chain, truth, input); }};
}

}  // namespace

Target peers_target() {
  std::vector<Bytes> messages;
  Bytes bodies;
  const auto cluster = run_history([&](v1::PeerMessage& message) {
    messages.push_back(message.SerializeAsString());
    if (message.has_bodies()) bodies = messages.back();
  });
  invariant(messages.size() >= v1::PeerMessage::kGossipAnswerFieldNumber, "the history has every kind up to that one");
  const consensus::Committee committee;
  const Bytes stream = stream_of({{p2p::Channel::blocks, "one"}, {p2p::Channel::exchange, ""}});
  return {{"frames", {stream + Bytes(p2p::keepalive_frame) + stream}, fuzz_frames},
          {"long message", {bodies}, fuzz_long_message},
          statement_decoder(committee),
          certificate_decoder(committee),
          block_decoder((*cluster)[0].store.blocks),
          {"message to a replica", messages, fuzz_replica}};
}

}  // namespace crosscheck::fuzz
