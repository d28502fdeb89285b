#include <gtest/gtest.h>

#include <future>

#include "node/config.h"
#include "node/node.h"
#include "node/runtime/disk_file.h"
#include "node/runtime/replica_runner.h"
#include "p2p/transport/transport.h"
#include "tests/replica/test_chain.h"
#include "tests/support/memory_file.h"
#include "tests/support/scratch_folder.h"

namespace crosscheck::node {
namespace {

template <class T>
T awaited(std::promise<T>& promise) {
  auto future = promise.get_future();
  if (future.wait_for(std::chrono::seconds(60)) != std::future_status::ready) throw std::runtime_error("no answer");
  return future.get();
}

TEST(DiskFiles, AreAbsentUntilWrittenAndKeepTheirBytes) {
  const testing::ScratchFolder folder;
  DiskFile file(folder.path() / "record");
  EXPECT_EQ(file.read(), std::nullopt);
  file.write(0, "abcdef");
  file.write(1, "XY");
  file.truncate(4);
  EXPECT_EQ(DiskFile(folder.path() / "record").read(), "aXYd");
  file.truncate(0);
  EXPECT_EQ(file.read(), "");
}

/// A follower with no peers, on real threads.
class Runners : public ::testing::Test {
 protected:
  void submit(std::vector<v1::Transaction> transactions, std::promise<std::vector<SubmitResult>>& answer) {
    runner.submit(std::move(transactions),
                  [&answer](std::vector<SubmitResult> results) { answer.set_value(std::move(results)); });
  }

  v1::Genesis genesis = test_genesis(1);
  MemoryStore store{genesis};
  testing::MemoryFile log;
  std::unique_ptr<p2p::Transport> network = p2p::Transport::listen({.listen_host = "127.0.0.1"}).value();
  std::promise<std::vector<SubmitResult>> first;
  std::promise<std::vector<SubmitResult>> second;
  ReplicaRunner runner{{.store = &store, .network = network.get(), .log = &log}, genesis, {}};
};

TEST_F(Runners, AnswerALargeBatchInOrder) {
  runner.start([](const std::exception& failure) { ADD_FAILURE() << failure.what(); });
  std::vector<v1::Transaction> batch;
  for (uint64_t nonce = 0; nonce < 300; ++nonce) {
    batch.push_back(sign_payment({.nonce = nonce}));
    if (nonce % 7 == 0) batch.back().mutable_signature()->back() ^= 1;
  }
  submit(batch, first);
  const auto results = awaited(first);
  ASSERT_EQ(results.size(), batch.size());
  for (size_t index = 0; index < batch.size(); ++index) {
    EXPECT_EQ(results[index].id, transaction_id(batch[index].body()));
    EXPECT_EQ(results[index].verdict.has_value(), index % 7 != 0);
  }
}

TEST_F(Runners, AnswerOpenAndLaterBatchesWhenStopped) {
  submit({sign_payment({})}, first);
  runner.stop();
  submit({sign_payment({})}, second);
  EXPECT_EQ(awaited(first).at(0).verdict.error().code, Code::unavailable);
  EXPECT_EQ(awaited(second).at(0).verdict.error().code, Code::unavailable);
}

TEST_F(Runners, RefuseMoreThanTheyCanHoldUnchecked) {
  submit(std::vector<v1::Transaction>(ReplicaRunner::max_unchecked_transactions), first);
  submit({sign_payment({})}, second);
  EXPECT_EQ(awaited(second).at(0).verdict.error().code, Code::busy);
}

class Nodes : public ::testing::Test {
 protected:
  Nodes() {
    const Endpoint any_port{"127.0.0.1", 0};
    EXPECT_TRUE(write_config(home, {.log_level = "off", .peers = {any_port}, .api = {any_port, any_port}}));
    EXPECT_TRUE(write_genesis(home, test_genesis(1)));
    EXPECT_TRUE(write_secret_file(home.node_key_file(), random_bytes(32)));
    EXPECT_TRUE(write_signing_key(home, producer_key(0)));
  }

  testing::ScratchFolder folder;
  Home home{folder.path()};
};

TEST_F(Nodes, ShareNoHomeAndFreeItWhenStopped) {
  auto running = Node::start(home.root, {});
  ASSERT_TRUE(running) << running.error().detail;
  EXPECT_FALSE(Node::start(home.root, {}));
  running->reset();
  EXPECT_TRUE(Node::start(home.root, {}));
}

TEST_F(Nodes, ReportAFailedWriteAndNameTheFile) {
  std::filesystem::create_directories(home.data_folder());
  std::filesystem::create_symlink(folder.path() / "unmounted" / "log", home.consensus_log_file());
  std::promise<Error> fault;
  const auto running = Node::start(home.root, [&](const Error& error) { fault.set_value(error); });
  ASSERT_TRUE(running) << running.error().detail;
  EXPECT_TRUE(awaited(fault).detail.contains(home.consensus_log_file().string()));
}

TEST_F(Nodes, RefuseBlocksTooLargeToFetch) {
  v1::Genesis genesis = test_genesis(1);
  genesis.mutable_parameters()->set_max_block_bytes((16U << 20U) + 1);
  ASSERT_TRUE(write_genesis(home, genesis));
  const auto running = Node::start(home.root, {});
  ASSERT_FALSE(running);
  EXPECT_TRUE(running.error().detail.contains("max_block_bytes"));
}

}  // namespace
}  // namespace crosscheck::node
