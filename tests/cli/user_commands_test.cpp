#include "client/drafts.h"
#include "client/wallet.h"
#include "core/item.h"
#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

using UserCommands = NetworkTest;

TEST_F(UserCommands, TokensReachAnEncryptedKeyAndLeaveOnlyWithItsPassphrase) {
  start(4);
  const User alice = user(1);
  std::ofstream(scratch / "right") << "correct horse\n";
  std::ofstream(scratch / "wrong") << "battery staple\n";
  const auto address = text_at(alice.json({"keys", "new", "alice", "--passphrase-file", scratch / "right"}), "address");
  EXPECT_EQ(text_at(alice.json({"balance", address}), "balance"), "0");

  const auto sent = user(0).json({"send", address, "2.5"});
  catch_up(1, sent);
  EXPECT_EQ(text_at(alice.json({"balance", "--key", "alice"}), "balance"), "2.5");
  const auto block = alice.json({"block", std::to_string(number_at(sent, "height"))});
  EXPECT_THAT(block.at("transactions").as_array(), ::testing::ElementsAre(sent.at("tx")));

  const std::string dev = text_at(alice.json({"balance"}), "address");
  const auto pay = [&](const char* amount, const char* file) {
    return Words{"send", dev, amount, "--key", "alice", "--passphrase-file", scratch / file};
  };
  EXPECT_THAT(alice.failure({"send", dev, "1", "--key", "alice"}), HasSubstr("--passphrase-file"));
  EXPECT_THAT(alice.failure(pay("1", "wrong")), HasSubstr("wrong passphrase"));
  EXPECT_THAT(alice.failure(pay("0.0000001", "right")), HasSubstr("six decimals"));
  EXPECT_THAT(alice.failure({"send", dev.substr(0, 60), "1"}), HasSubstr("checksum"));
  EXPECT_THAT(alice.failure({"block", "1000000"}), HasSubstr("no block"));
  EXPECT_EQ(text_at(alice.json(pay("1", "right")), "fee"), "0.00011");
  EXPECT_EQ(text_at(alice.json({"balance", address}), "balance"), "1.49989");
}

TEST_F(UserCommands, AnItemPostedAtOneNodeIsReadAtAnother) {
  start(4);
  const std::string title = "Мост \"открыт\"\x1b[2J\xc2\x9b\nFinal in block 1";
  const auto posted = user(0).json({"post", "--title", title, "--url", "https://example.org/a", "--summary", "Short."});
  const std::string id = text_at(posted.at("items").at(0), "id");
  ASSERT_TRUE(eventually([&] { return Invocation(user(3).at_home({"item", id})).status() == 0; }));

  EXPECT_EQ(text_at(user(3).json({"item", id}), "title"), title);
  EXPECT_EQ(to_text(item_id(user(3).text({"item", id, "--raw"}))), id);
  EXPECT_THAT(user(3).text({"item", id}), HasSubstr(R"(Мост "открыт"\u001b[2J\u009b\u000aFinal)"));
  EXPECT_THAT(user(3).text({"item", id, "--json"}), Not(HasSubstr("\xc2\x9b")));
  EXPECT_THAT(user(3).failure({"item", to_text(item_id("never posted"))}), HasSubstr("posted"));
  EXPECT_THAT(user(3).failure({"post", "--title", std::string(9000, 'a')}), HasSubstr("oversized"));
}

TEST_F(UserCommands, ALaterVoteReplacesAnEarlierOneAndABadFileCastsNone) {
  start(4);
  const std::string a = user(0).post("A");
  const std::string b = user(0).post("B");
  const std::string c = user(0).post("C");
  const auto tally = [&](const std::string& one, const std::string& other) {
    const auto counts = user(2).json({"relation", one, other});
    return std::array{number_at(counts, "supports"), number_at(counts, "neutral"), number_at(counts, "opposes")};
  };
  catch_up(1, user(0).json({"vote", a, b, "supports"}));
  catch_up(2, user(1).json({"vote", b, a, "opposes"}));
  EXPECT_THAT(tally(a, b), ::testing::ElementsAre(1, 0, 1));

  const auto file = scratch / "votes.csv";
  const std::string rows = fmt::format("item_a,item_b,vote\n{0},{1},-1\n{0},{2},opposes\n{1},{0},neutral\n", a, b, c);
  const std::string unknown = to_text(item_id("never posted"));
  std::ofstream(file) << rows << a << ',' << c << ",maybe\n";
  EXPECT_THAT(user(0).failure({"vote", "--file", file}), HasSubstr("maybe"));
  std::ofstream(file) << rows << a << ',' << unknown << ",1\n";
  EXPECT_THAT(user(0).failure({"vote", "--file", file}), HasSubstr(unknown));
  EXPECT_THAT(user(0).failure({"vote", a, a, "supports"}), HasSubstr("different items"));
  EXPECT_THAT(tally(a, c), ::testing::ElementsAre(0, 0, 0));

  std::ofstream(file) << rows;
  catch_up(2, user(0).json({"vote", "--file", file}));
  EXPECT_THAT(tally(a, b), ::testing::ElementsAre(0, 1, 1));
  EXPECT_THAT(tally(c, a), ::testing::ElementsAre(0, 0, 1));
}

TEST_F(UserCommands, AStakeIsRevealedFromThePhraseAloneAndThenWithdrawn) {
  start(1, 10);
  const User lost{scratch / "lost"};
  const User restored{scratch / "restored"};
  const auto on_devnet = [&](Words words) {
    words.insert(words.end(), {"--node", devnet->nodes()[0].grpc});
    return words;
  };
  const auto made = lost.json({"keys", "new", "alice", "--no-passphrase"});
  EXPECT_THAT(lost.failure(on_devnet({"stake", "3.27"})), HasSubstr("too few"));
  user(0).json({"send", text_at(made, "address"), "10"});

  const SecretKey key = client::Wallet(lost.home / "keys").unlock("alice").value();
  std::vector<Bytes> documents;
  std::vector<v1::Vote> votes;
  for (int index = 0; index <= 10; ++index) {
    documents.push_back(encode_document({std::to_string(index)}).value());
    if (index > 0) votes.push_back(client::vote_on(item_id(documents[0]), item_id(documents.back()), index % 3 - 1));
  }
  ASSERT_TRUE(client::send_all(*apis[0], client::post_drafts(key, documents)));
  ASSERT_TRUE(client::send_all(*apis[0], client::ballot_drafts(key, votes)));

  EXPECT_THAT(lost.failure(on_devnet({"stake", "--reveal"})), HasSubstr("no stake to reveal"));
  EXPECT_THAT(lost.failure(on_devnet({"stake", "3.275"})), HasSubstr("0.01"));
  EXPECT_THAT(lost.text(on_devnet({"stake", "3.27", "--keep-opening"})),
              HasSubstr("`crosscheck stake --reveal` after block 100"));
  EXPECT_THAT(lost.failure(on_devnet({"stake", "--reveal"})), HasSubstr("still voting"));
  EXPECT_EQ(text_at(user(0).json({"status"}), "stage"), "voting");

  std::filesystem::remove_all(lost.home);
  restored.json({"keys", "restore", "found", "--no-passphrase"}, text_at(made, "phrase"));
  const auto revealed = restored.json(on_devnet({"stake", "--reveal", "--wait"}));
  EXPECT_EQ(text_at(revealed, "amount"), "3.27");
  EXPECT_TRUE(revealed.at("in_matrix").as_bool());
  EXPECT_EQ(text_at(user(0).json({"status"}), "stage"), "reveal");
  EXPECT_EQ(text_at(restored.json(on_devnet({"balance"})), "staked"), "3.27");
  EXPECT_THAT(restored.failure(on_devnet({"stake", "--reveal"})), HasSubstr("revealed already"));

  restored.json(on_devnet({"unstake"}));
  EXPECT_EQ(text_at(restored.json(on_devnet({"balance"})), "leaving"), "3.27");
}

}  // namespace
}  // namespace crosscheck::cli
