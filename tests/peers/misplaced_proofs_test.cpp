// A proof that is valid for another position, at the checks whose own tests do not try one.

#include "node/replica/assembly.h"
#include "tests/consensus/committee.h"
#include "tests/contracts/common.h"
#include "tests/replica/cluster.h"

namespace crosscheck::testing {

/// At the start of the challenge stage of a true bid.
class MisplacedRows : public ::testing::Test {
 protected:
  MisplacedRows() {
    make_bids(chain, {{"solver", workings.solution().value()}});
    attest_all(chain, CourtPlan().attesters, &workings);
  }

  v1::ProvenRow proven(v1::Tree tree, uint64_t index) const {
    v1::ProvenRow row;
    row.set_factors(Bytes(view_of(workings.row(tree, index))));
    row.set_proof(workings.factor_tree(tree).prove({index, index + 1}));
    return row;
  }

  LocalChain chain = court();
  const Workings workings = arbitrary_workings(chain);
};

TEST_F(MisplacedRows, AreRefusedAtAnErrorLeaf) {
  must(challenge(chain, "validator", target_of(0, v1::TREE_ERROR)));
  for (chain.end_block(); !contracts::is_at_leaf(chain.dispute(0));) {
    must(chain.send("solver", move_in(chain, 0, workings)));
    must(chain.send("validator", pick_in(chain, 0, 0)));
  }
  const v1::Message truth = move_in(chain, 0, workings);
  v1::Message other_voter = truth;
  *other_voter.mutable_show_leaf()->mutable_u_row() = proven(v1::TREE_U, 1);
  EXPECT_EQ(code_of(chain.put("solver", other_voter)), Code::bad_proof);
  v1::Message other_relation = truth;
  *other_relation.mutable_show_leaf()->mutable_v_row() = proven(v1::TREE_V, workings.matrix->row(0)[1].column());
  EXPECT_EQ(code_of(chain.put("solver", other_relation)), Code::bad_proof);
  EXPECT_EQ(code_of(chain.put("solver", truth)), accepted);
}

TEST_F(MisplacedRows, AreRefusedInACustodySample) {
  must(chain.send("rival", sample_of(chain, target_of(0, v1::TREE_V, address_of("attester0").view()), 4)));
  const v1::Message truth = move_in(chain, 0, workings);
  v1::Message other_path = truth;
  other_path.mutable_show_leaf()->set_custody_proof(
      workings.custody_tree(v1::TREE_V, salt_of(chain, "attester0")).prove({5, 6}));
  EXPECT_EQ(code_of(chain.put("attester0", other_path)), Code::bad_proof);
  v1::Message other_row = other_path;
  *other_row.mutable_show_leaf()->mutable_v_row() = proven(v1::TREE_V, 5);
  EXPECT_EQ(code_of(chain.put("attester0", other_row)), Code::bad_proof);
  EXPECT_EQ(code_of(chain.put("attester0", truth)), accepted);
}

TEST(MisplacedSignatures, AreRefusedInACertificate) {
  const consensus::Committee committee;
  const Hash block = sha256("block");
  const auto verifies = [&](const v1::Certificate& certificate) {
    return verify_certificate(consensus::test_chain, committee.set, consensus::test_height, block, certificate)
        .has_value();
  };
  v1::Certificate certificate = committee.certify(block, {0, 2, 3});
  ASSERT_TRUE(verifies(certificate));
  certificate.mutable_precommits(0)->set_producer(1);
  EXPECT_FALSE(verifies(certificate));
}

TEST(MisplacedLeaves, AreRefusedInABlocksOutline) {
  node::Cluster cluster(1);
  for (uint64_t nonce = 0; nonce < 2; ++nonce) cluster.submit(0, node::sign_payment({.nonce = nonce}));
  ASSERT_TRUE(cluster.reach(5));
  const auto& blocks = cluster[0].store.blocks;
  const auto both = std::ranges::find_if(blocks, [](const auto& one) { return one.block.transactions.size() == 2; });
  ASSERT_NE(both, blocks.end());
  Block block = both->block;
  const node::Mempool mempool({});
  ASSERT_TRUE(node::Assembly::start(node::outline_message(block).outline(), mempool));
  std::swap(block.transactions[0], block.transactions[1]);
  EXPECT_EQ(node::Assembly::start(node::outline_message(block).outline(), mempool).error().code, Code::bad_proof);
}

}  // namespace crosscheck::testing
