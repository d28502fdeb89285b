#include <spdlog/spdlog.h>

#include "core/item.h"
#include "node/exchange/exchange.h"
#include "p2p/sim/internet.h"
#include "tests/fuzz/target.h"
#include "tests/node/stored_chain.h"

namespace crosscheck::fuzz {
namespace {

using namespace std::chrono_literals;

bool fuzz_greeting(ByteView input) {
  const auto greeting = p2p::Greeting::decode(input, "chain");
  if (!greeting) return false;
  invariant(p2p::Greeting::decode(greeting->encode(), "chain").value() == *greeting, "a greeting survives encoding");
  return true;
}

/// A newcomer, its seed and one more node, all public and all simulated.
struct Hamlet {
  p2p::sim::Internet net{1};
  p2p::sim::Internet::Host& seed = net.add("11.0.0.1");
  p2p::sim::Internet::Host& other = net.add("12.0.0.1", {.seeds = {seed.contact.address()}});
  p2p::sim::Internet::Host& newcomer = net.add("13.0.0.1", {.persistent = {seed.contact.address()}});
};

/// The input takes the place of the seed's messages, and is sent unasked too.
bool fuzz_discovery(ByteView input) {
  Hamlet hamlet;
  const auto forged = parsed<v1::DiscoveryMessage>(input);
  hamlet.seed.tamper = [&](v1::DiscoveryMessage& message) {
    if (!forged || !forged->has_nearest() || !message.has_nearest()) return;
    *message.mutable_nearest() = forged->nearest();
  };
  hamlet.net.run_for(2s);
  hamlet.seed.tamper = nullptr;
  const auto peers = hamlet.seed.peers;
  for (const auto& [link, host] : peers) {
    hamlet.seed.write(link, p2p::Channel::discovery, std::make_shared<const Bytes>(input));
  }
  hamlet.net.run_for(60ms);
  for (const p2p::PeerAddress& address : hamlet.newcomer.dialled) {
    invariant(p2p::IpAddress::parse(address.host).value().scope() == p2p::Scope::global,
              "a public node aims nobody at a private address");
  }
  invariant(hamlet.newcomer.overlay->counts().known() <= 2, "hearsay is not listed");
  return !peers.empty() && hamlet.seed.peers == peers;
}

Decoder discovery_decoder() {
  v1::DiscoveryMessage question;
  question.set_target(Hash{}.str());
  v1::DiscoveryMessage answer;
  for (const char* ip : {"14.0.0.1", "2a00::1", "10.0.0.1"}) {
    *answer.mutable_nearest()->add_contacts() =
        p2p::encode_contact({{sha256(ip).bytes}, *p2p::IpAddress::parse(ip), 1});
  }
  return {"discovery message", {question.SerializeAsString(), answer.SerializeAsString()}, fuzz_discovery};
}

bool fuzz_address_book(ByteView input) {
  Hamlet hamlet;
  if (!hamlet.newcomer.overlay->load_address_book(input, 0s)) return false;
  hamlet.net.run_for(200ms);
  const Bytes book = hamlet.newcomer.stop();
  invariant(hamlet.other.overlay->load_address_book(book, 0s).has_value(), "a node can read the book that it wrote");
  return true;
}

Decoder address_book_decoder() {
  Hamlet hamlet;
  hamlet.net.run_for(2s);
  invariant(hamlet.newcomer.overlay->ban("2a00::1", 1h, 2s).has_value(), "an address can be banned");
  return {"address book", {hamlet.newcomer.stop()}, fuzz_address_book};
}

/// A node that lacks one document and one matrix, and holds another matrix.
class HungryNode final : p2p::Network {
 public:
  HungryNode() {
    chain_.commit({node::StoredChain::posting(std::array{document_})});
    chain_.list_matrices(&lacked_, &held_);
  }

  /// Every kind of message, as an honest peer would send it.
  std::vector<Bytes> seeds() {
    meet("");
    std::vector<Bytes> seeds;
    for (const Bytes& sent : sent_) {
      v1::ExchangeMessage message = parsed<v1::ExchangeMessage>(sent).value();
      const Bytes key = message.inquiry();
      for (const auto list : {&v1::ExchangeMessage::mutable_inquiry, &v1::ExchangeMessage::mutable_offer,
                              &v1::ExchangeMessage::mutable_request}) {
        *(message.*list)() = key;
        seeds.push_back(message.SerializeAsString());
      }
      message.mutable_delivery()->set_key(key);
      message.mutable_delivery()->set_content(
          message.cargo() == v1::CARGO_DOCUMENT ? document_ : lacked_.chunks.at(0).SerializeAsString());
      seeds.push_back(message.SerializeAsString());
    }
    invariant(sent_.size() == 2, "the node asks for both kinds of cargo");
    v1::ExchangeMessage request;
    request.set_cargo(v1::CARGO_FACTOR_CHUNK);
    request.set_request(chain_.store().blobs().chunk_keys().at(0));
    seeds.push_back(request.SerializeAsString());
    v1::ExchangeMessage posting;
    *posting.mutable_posted()->mutable_transaction() = node::StoredChain::posting(std::array{document_});
    posting.mutable_posted()->add_documents(document_);
    seeds.push_back(posting.SerializeAsString());
    return seeds;
  }

  bool meet(ByteView input) {
    constexpr p2p::PeerId peer{1};
    node::BlobStore& blobs = chain_.store().blobs();
    blobs.erase_pending_documents(std::array{item_id(document_)});
    blobs.erase_chunks(blobs.chunk_keys());
    sent_.clear();
    is_blamed_ = false;
    node::Exchange exchange(chain_.store(), *this, chain_);
    invariant(exchange.put_chunk(held_.chunks.at(0)).has_value(), "a true chunk is taken");
    exchange.peer_up(peer, 1s);
    exchange.receive(peer, input, 1s);
    invariant(blobs.document(item_id(document_)).value_or(document_) == document_, "no false document is kept");
    const v1::FactorChunk& truth = lacked_.chunks.at(0);
    invariant(same(exchange.find_chunk(truth.root(), 0, 0).value_or(truth), truth), "no false chunk is kept");
    return !is_blamed_;
  }

 private:
  void send(p2p::PeerId /*peer*/, p2p::Channel /*channel*/, p2p::SharedBytes message) override {
    sent_.push_back(*message);
  }
  void disconnect(p2p::PeerId /*peer*/, std::string /*reason*/) override { is_blamed_ = true; }

  const Bytes document_ = "a story";
  const node::ChunkedMatrix lacked_ = node::ChunkedMatrix::make(5, 1);
  const node::ChunkedMatrix held_ = node::ChunkedMatrix::make(5, 2);
  node::StoredChain chain_;
  std::vector<Bytes> sent_;
  bool is_blamed_ = false;
};

}  // namespace

Target overlay_target() {
  spdlog::set_level(spdlog::level::off);
  const auto hungry = std::make_shared<HungryNode>();
  return {{"greeting", {p2p::Greeting{"chain", 7600, true}.encode()}, fuzz_greeting},
          discovery_decoder(),
          address_book_decoder(),
          {"exchange message", hungry->seeds(), [hungry](ByteView input) { return hungry->meet(input); }}};
}

}  // namespace crosscheck::fuzz
