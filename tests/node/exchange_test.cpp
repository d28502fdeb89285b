#include "node/exchange/exchange.h"

#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include "core/item.h"
#include "tests/node/stored_chain.h"

namespace crosscheck::node {
namespace {

/// Nodes with real stores, whose messages and clock the test moves. A peer's id is its place.
class Exchanging : public ::testing::Test {
 protected:
  struct Letter {
    size_t from;
    size_t to;
    v1::ExchangeMessage message;
  };

  struct Member final : p2p::Network {
    Member(Exchanging& owner, size_t number) : test(&owner), place(number) { restart(); }

    void restart() {
      exchange.reset();
      chain.reopen();
      exchange = std::make_unique<Exchange>(chain.store(), *this, chain);
    }
    void send(p2p::PeerId peer, p2p::Channel /*channel*/, p2p::SharedBytes message) override {
      Letter& letter = test->letters_.emplace_back(place, static_cast<size_t>(peer));
      EXPECT_TRUE(letter.message.ParseFromString(*message));
    }
    void disconnect(p2p::PeerId /*peer*/, std::string reason) override { complaints.push_back(std::move(reason)); }

    bool holds(const Bytes& document) { return chain.store().blobs().document(item_id(document)) == document; }
    size_t chunks() { return chain.store().blobs().chunk_keys().size(); }

    Exchanging* test;
    size_t place;
    StoredChain chain;
    std::unique_ptr<Exchange> exchange;
    std::vector<std::string> complaints;
  };

  Exchanging() {
    for (size_t place = 0; place < 3; ++place) nodes_.emplace_back(*this, place);
  }

  void link(size_t one, size_t other) {
    nodes_[one].exchange->peer_up(p2p::PeerId{other}, now_);
    nodes_[other].exchange->peer_up(p2p::PeerId{one}, now_);
    deliver();
  }

  void deliver() {
    for (; !letters_.empty(); letters_.pop_front()) {
      Letter& letter = letters_.front();
      if (tamper_ && !tamper_(letter)) continue;
      deliveries_ += letter.message.has_delivery() ? 1 : 0;
      nodes_[letter.to].exchange->receive(p2p::PeerId{letter.from}, letter.message.SerializeAsString(), now_);
    }
  }

  void pass(p2p::Time time) {
    for (const p2p::Time end = now_ + time; now_ < end; deliver()) {
      now_ += PeerService::tick_interval;
      for (Member& node : nodes_) node.exchange->tick(now_);
    }
  }

  void commit(const std::vector<v1::Transaction>& transactions = {}) {
    for (Member& node : nodes_) node.exchange->committed(*node.chain.commit(transactions), now_);
    deliver();
  }

  void list(size_t node, const ChunkedMatrix* u, const ChunkedMatrix* v) {
    nodes_[node].exchange->committed(*nodes_[node].chain.list_matrices(u, v), now_);
    deliver();
  }

  void list_everywhere() {
    for (size_t node = 0; node < nodes_.size(); ++node) list(node, &u_, &v_);
  }

  void put(size_t node, const ChunkedMatrix& matrix) {
    for (const auto& chunk : matrix.chunks) ASSERT_TRUE(nodes_[node].exchange->put_chunk(chunk));
  }

  void publish(size_t node, const v1::Transaction& wire, std::span<const Bytes> contents) {
    Documents documents;
    for (const Bytes& content : contents) documents[item_id(content)] = std::make_shared<const Bytes>(content);
    nodes_[node].exchange->publish({std::make_shared<const Transaction>(Transaction::decode(wire).value()), documents});
    deliver();
  }

  std::deque<Letter> letters_;
  std::deque<Member> nodes_;
  /// May change a letter, and loses it by returning false.
  std::function<bool(Letter&)> tamper_;
  size_t deliveries_ = 0;
  p2p::Time now_{1'000'000};
  ChunkedMatrix u_ = ChunkedMatrix::make(11'000, 1);
  ChunkedMatrix v_ = ChunkedMatrix::make(5, 2);
  std::vector<Bytes> story_{"a story"};
};

TEST_F(Exchanging, ADocumentReachesPeersBeforeItsBlockAndEveryNodeAfter) {
  link(0, 1);
  link(1, 2);
  const auto transaction = StoredChain::posting(story_);
  publish(0, transaction, story_);
  pass(PeerService::tick_interval);
  EXPECT_TRUE(nodes_[1].holds(story_[0]));
  EXPECT_FALSE(nodes_[2].holds(story_[0]));

  commit({transaction});
  for (Member& node : nodes_) {
    EXPECT_TRUE(node.holds(story_[0]));
    EXPECT_TRUE(node.chain.store().blobs().awaited_documents({}, 1).empty());
    EXPECT_TRUE(node.chain.store().blobs().pending_documents().empty());
  }
}

TEST_F(Exchanging, ADocumentIsKeptOnlyWhileItsTransactionIsPending) {
  link(0, 1);
  auto forged = StoredChain::posting(story_, 2);
  forged.mutable_signature()->back() ^= 1;
  publish(0, forged, story_);
  pass(PeerService::tick_interval);
  EXPECT_FALSE(nodes_[1].holds(story_[0]));

  publish(0, StoredChain::posting(story_, 2), story_);
  commit();
  nodes_[1].restart();
  EXPECT_TRUE(nodes_[1].holds(story_[0]));
  commit();
  EXPECT_FALSE(nodes_[0].holds(story_[0]));
  EXPECT_FALSE(nodes_[1].holds(story_[0]));
}

TEST_F(Exchanging, ACrashRightAfterItsBlockDoesNotLoseADocument) {
  const auto transaction = StoredChain::posting(story_, 2);
  publish(0, transaction, story_);
  nodes_[0].chain.commit({transaction});
  nodes_[0].restart();
  commit();
  EXPECT_TRUE(nodes_[0].holds(story_[0]));
}

TEST_F(Exchanging, ANodeThatWasDownFetchesEveryDocumentThatItMissed) {
  std::vector<Bytes> documents;
  documents.reserve(900);
  for (int number = 0; number < 900; ++number) documents.push_back(std::to_string(number));
  const auto transaction = StoredChain::posting(documents);
  // Nobody ever publishes the first hundred.
  const auto published = std::span(documents).subspan(100);
  publish(0, transaction, published);
  commit({transaction});
  nodes_[1].restart();
  link(0, 1);
  pass(PeerService::tick_interval * 4);
  for (const Bytes& document : published) ASSERT_TRUE(nodes_[1].holds(document)) << document;
  EXPECT_EQ(deliveries_, published.size());

  EXPECT_TRUE(nodes_[0].exchange->supply({{item_id("0"), std::make_shared<const Bytes>("0")}}).empty());
  deliver();
  EXPECT_TRUE(nodes_[1].holds("0"));
}

TEST_F(Exchanging, AFalseDocumentCostsThePeerItsConnection) {
  const auto transaction = StoredChain::posting(story_);
  publish(0, transaction, story_);
  commit({transaction});
  tamper_ = [](Letter& letter) {
    if (letter.message.has_delivery()) letter.message.mutable_delivery()->set_content("another story");
    return true;
  };
  link(0, 1);
  EXPECT_THAT(nodes_[1].complaints, ::testing::ElementsAre(::testing::HasSubstr("does not hash")));
  EXPECT_FALSE(nodes_[1].chain.store().blobs().document(item_id(story_[0])));
}

TEST_F(Exchanging, ChunksCrossSeveralHopsWithoutWaitingForATick) {
  link(0, 1);
  link(1, 2);
  list(0, &u_, &v_);
  list(2, &u_, &v_);
  put(0, u_);
  deliver();
  // The node in the middle hears of the bid last, after it has passed over the offers.
  list(1, &u_, &v_);
  for (const auto& chunk : u_.chunks) {
    EXPECT_EQ(nodes_[2].exchange->find_chunk(chunk.root(), 0, chunk.index()).value().factors(), chunk.factors());
  }
  EXPECT_EQ(deliveries_, 2 * u_.chunks.size());
}

TEST_F(Exchanging, ChunksAreKeptOnlyWhileTheChainListsThem) {
  Member& node = nodes_[0];
  EXPECT_EQ(node.exchange->put_chunk(u_.chunks[0]).error().code, Code::not_found);
  // The block is in the store, but the exchange has yet to hear of it.
  node.chain.list_matrices(&u_, &v_);
  v1::FactorChunk moved = u_.chunks[0];
  moved.set_index(1);
  EXPECT_EQ(node.exchange->put_chunk(moved).error().code, Code::bad_proof);
  put(0, u_);
  put(0, v_);
  put(0, v_);
  node.restart();
  EXPECT_TRUE(node.exchange->find_chunk(v_.chunks[0].root(), 0, 0));

  const auto other = ChunkedMatrix::make(5, 3);
  list(0, &other, &v_);
  EXPECT_EQ(node.chunks(), 1);
  EXPECT_FALSE(node.exchange->find_chunk(u_.chunks[0].root(), 0, 0));
  node.chain.list_matrices(nullptr, nullptr);
  node.restart();
  EXPECT_EQ(node.chunks(), 0);
}

TEST_F(Exchanging, AFalseShapeForTheSameRootDisplacesNoChunk) {
  const auto honest = ChunkedMatrix::make(5 * 1024, 1);
  ChunkedMatrix squatter{honest.root};
  squatter.root.rows = 2 * 1024;
  // The root's right child is the last chunk of five, and would be the second of two.
  v1::FactorChunk last_as_second = honest.chunks[4];
  last_as_second.set_index(1);
  list(0, &honest, &squatter);
  ASSERT_TRUE(nodes_[0].exchange->put_chunk(last_as_second));
  put(0, honest);
  for (const uint32_t rows : {0U, honest.root.rows}) {
    EXPECT_EQ(nodes_[0].exchange->find_chunk(last_as_second.root(), rows, 1).value().factors(),
              honest.chunks[1].factors());
  }
}

TEST_F(Exchanging, APeerThatSendsBadChunksDoesNotHoldUpAnHonestOne) {
  list_everywhere();
  put(0, u_);
  put(1, u_);
  tamper_ = [](Letter& letter) {
    if (letter.from == 0 && letter.message.has_delivery())
      letter.message.mutable_delivery()->mutable_content()->at(99) ^= 1;
    return true;
  };
  for (const size_t holder : {0, 1}) {
    nodes_[holder].exchange->peer_up(p2p::PeerId{2}, now_);
    nodes_[2].exchange->peer_up(p2p::PeerId{holder}, now_);
  }
  deliver();
  EXPECT_EQ(nodes_[2].complaints.size(), 1);
  EXPECT_EQ(nodes_[2].chunks(), u_.chunks.size());
}

TEST_F(Exchanging, APeerThatSendsNothingDelaysChunksOnlyByThePatience) {
  list_everywhere();
  put(0, u_);
  put(1, u_);
  tamper_ = [](const Letter& letter) { return letter.from != 0 || !letter.message.has_delivery(); };
  link(0, 2);
  link(1, 2);
  EXPECT_LT(nodes_[2].chunks(), u_.chunks.size());
  pass(FetchPlanner::patience);
  EXPECT_EQ(nodes_[2].chunks(), u_.chunks.size());
}

TEST_F(Exchanging, LostOffersAreMadeUpFor) {
  link(0, 1);
  list_everywhere();
  put(0, u_);
  letters_.clear();
  pass(FactorShelf::inquiry_interval);
  EXPECT_EQ(nodes_[1].chunks(), u_.chunks.size());
}

TEST_F(Exchanging, RequestsPastTheAllowanceWaitAndDoNotHoldUpAnotherPeer) {
  list_everywhere();
  put(0, v_);
  link(0, 1);
  link(0, 2);
  v1::ExchangeMessage request;
  request.set_cargo(v1::CARGO_FACTOR_CHUNK);
  request.set_request(nodes_[0].chain.store().blobs().chunk_keys().at(0));
  std::map<size_t, size_t> served;
  tamper_ = [&](const Letter& letter) {
    served[letter.to] += letter.message.has_delivery() ? 1 : 0;
    return false;
  };
  constexpr size_t most = p2p::Allowance::bytes_per_second / p2p::Allowance::answer_overhead_bytes;
  const Bytes bytes = request.SerializeAsString();
  for (size_t asked = 0; asked < most; ++asked) nodes_[0].exchange->receive(p2p::PeerId{1}, bytes, now_);
  nodes_[0].exchange->receive(p2p::PeerId{2}, bytes, now_);
  deliver();
  EXPECT_LT(served[1], most);
  EXPECT_EQ(served[2], 1);
  pass(p2p::Time{1000});
  EXPECT_EQ(served[1], most);
  EXPECT_TRUE(nodes_[0].complaints.empty());
}

TEST_F(Exchanging, MalformedMessagesAreRefusedByName) {
  const auto message = [](auto fill) {
    v1::ExchangeMessage result;
    result.set_cargo(v1::CARGO_FACTOR_CHUNK);
    fill(result);
    return result.SerializeAsString();
  };
  const auto posting_of = [&](const Bytes& document) {
    return message([&](auto& out) {
      *out.mutable_posted()->mutable_transaction() = StoredChain::posting(story_);
      out.mutable_posted()->add_documents(document);
    });
  };
  for (const auto& [bytes, cause] : std::vector<std::pair<Bytes, std::string>>{
           {"\xff", "does not decode"},
           {"", "no known cargo"},
           {Bytes(size_t{2} << 20U, 'x'), "over 1 MiB"},
           {message([](auto& out) { out.set_offer("short"); }), "ends within a key"},
           {message([](auto& out) { out.set_request(Bytes(size_t{36} * 9, 'k')); }), "over 8 keys"},
           {message([](auto& out) { out.mutable_delivery()->set_key("short"); }), "no proper key"},
           {posting_of("another story"), "does not post it"},
           {posting_of(Bytes(max_document_bytes + 1, 'x')), "the most is 8192"},
       }) {
    nodes_[0].complaints.clear();
    nodes_[0].exchange->peer_up(p2p::PeerId{1}, now_);
    nodes_[0].exchange->receive(p2p::PeerId{1}, bytes, now_);
    EXPECT_THAT(nodes_[0].complaints, ::testing::ElementsAre(::testing::HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace crosscheck::node
