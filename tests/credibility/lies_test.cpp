#include <gmock/gmock.h>
#include <google/protobuf/unknown_field_set.h>

#include "lab/scores/tree_network.h"

namespace crosscheck::credibility {
namespace {

using lab::PaperNotary;
using lab::TreeNetwork;

ItemId numbered_item(uint32_t number) { return {Hasher().add_integer(number).finish().bytes}; }

TEST(ScoreLists, AreRefusedWithTheirCause) {
  KeyNotary notary("chain", SecretKey::from_public_seed("annotator"));
  const Scores scores{{numbered_item(1), 250'000}, {numbered_item(2), million}};
  const v1::ScoreList list = sign_list(scores, 2, notary);
  EXPECT_TRUE(check_list(list, notary));
  EXPECT_EQ(scores_of(list), scores);
  EXPECT_TRUE(check_list(sign_list({}, 3, notary), notary));

  const auto code_after = [&](const std::function<void(v1::ScoreList&)>& change) {
    v1::ScoreList changed = list;
    change(changed);
    return check_list(changed, notary).error().code;
  };
  EXPECT_EQ(code_after([](auto& it) { it.set_scores(0, 1); }), Code::bad_signature);
  EXPECT_EQ(code_after([](auto& it) { it.mutable_head()->set_sequence(9); }), Code::bad_signature);
  EXPECT_EQ(code_after([](auto& it) { it.mutable_head()->clear_root(); }), Code::bad_signature);
  EXPECT_EQ(code_after([](auto& it) { it.set_scores(0, million + 1); }), Code::out_of_range);
  EXPECT_EQ(code_after([](auto& it) { it.add_scores(1); }), Code::malformed);
  EXPECT_EQ(code_after([](auto& it) { it.set_items(it.items().substr(32) + it.items().substr(0, 32)); }),
            Code::malformed);
  EXPECT_EQ(code_after([](auto& it) { it.mutable_scores()->Resize(max_list_scores + 1, 0); }), Code::oversized);
  KeyNotary elsewhere("another chain", std::nullopt);
  EXPECT_FALSE(check_list(list, elsewhere));

  EXPECT_TRUE(check_replaces(list.head(), list.head()));
  EXPECT_EQ(check_replaces(sign_list({}, 2, notary).head(), list.head()).error().code, Code::too_late);
  EXPECT_EQ(check_replaces(sign_list(scores, 1, notary).head(), list.head()).error().code, Code::too_late);

  const Bytes proof = tree_of(list).prove({0, 1});
  EXPECT_TRUE(is_in_list(list.head(), 0, item_at(list, 0), list.scores(0), proof));
  EXPECT_FALSE(is_in_list(list.head(), 1, item_at(list, 0), list.scores(0), proof));
  EXPECT_FALSE(is_in_list(list.head(), 0, item_at(list, 1), list.scores(0), proof));
}

TEST(ScoreLists, SignTheDocumentedBytes) {
  const PaperNotary notary(0);
  const Scores scores{{ItemId{{1}}, 0}, {ItemId{{2}}, 500'000}, {ItemId{{3}}, million}};
  EXPECT_EQ(digest_of(sign_list(scores, 7, notary).head()).hex(),
            "0a6b7313fd10be579258b30c0cce2de94bd9660e397f8752fb395112557b12c6");
}

TEST(ScoreLists, OnAFullShelfAreReplacedAndOutlastThoseWithoutStake) {
  PaperNotary staked(1);
  const PaperNotary leaver(2);
  const Scores scores{{numbered_item(1), 1}, {numbered_item(2), 2}};
  std::vector<Address> erased;
  Post post{&staked};
  ListKeeper keeper(post, {.admits = [&](const Address& account) { return account != leaver.account(); },
                           .erase = [&](const Address& account) { erased.push_back(account); },
                           .room_bytes = 4 * ItemId::size});
  ASSERT_TRUE(keeper.submit(sign_list(scores, 1, staked)));
  ASSERT_TRUE(keeper.submit(sign_list(scores, 1, leaver)));
  EXPECT_TRUE(keeper.submit(sign_list(scores, 2, staked)));
  const v1::ScoreList newcomers = sign_list(scores, 1, PaperNotary(3));
  EXPECT_FALSE(keeper.submit(newcomers));

  post.epoch = std::make_shared<const Epoch>(0, Directory({}, Hash{}), [](const Address&) { return million; });
  keeper.begin_epoch();
  EXPECT_EQ(erased, std::vector{leaver.account().value()});
  EXPECT_TRUE(keeper.submit(newcomers));
}

/// Sixty annotators, each its own host, who score the same three items.
class Lies : public ::testing::Test {
 protected:
  static constexpr size_t peers = 60;

  void SetUp() override {
    network.begin_epoch();
    for (uint32_t peer = 0; peer < peers; ++peer) {
      Scores scores;
      for (uint32_t item = 0; item < 3; ++item) scores[numbered_item(item)] = 200'000 * item + 5'000 * peer;
      lists.push_back(sign_list(scores, 1, network[peer].notary));
      ASSERT_TRUE(network[peer].host.lists().submit(lists.back()));
    }
  }

  void run_epoch() {
    network.begin_epoch();
    network.run_to(TreeNetwork::schedule.epoch_steps());
  }
  Credibility look_up(uint32_t item) { return network.look_up(std::array{numbered_item(item)}).at(0).value(); }

  size_t peer_of(const HostCard* host) {
    size_t peer = 0;
    while (network[peer].contact != host->contact) ++peer;
    return peer;
  }
  const PaperNotary& host_of(const Place& place) {
    return network[peer_of(network.epoch().hosts.hosts_of(place)[0])].notary;
  }

  /// A true entry for item 0 in pass 0.
  Entry score_by(size_t peer) {
    v1::ScoreEntry proof;
    v1::ScoreContribution& contribution = *proof.mutable_contribution();
    const v1::ScoreList& list = lists[peer];
    const uint32_t index = list.items().find(numbered_item(0).view()) / ItemId::size;
    contribution.set_index(index);
    contribution.set_score(list.scores(static_cast<int>(index)));
    contribution.set_proof(tree_of(list).prove({index, index + 1}));
    v1::ScoreStanding& standing = *contribution.mutable_standing();
    standing.set_stake(million);
    standing.set_steward(list.head().annotator());
    work_out(standing, list, {.results = std::vector(3, Inputs::no_result)});
    standing.set_signature(network[peer].notary.sign(digest_of(standing)).str());
    return {line_of(proof, to_wire(root, 0, 0), checker).value(), proof};
  }

  v1::ScoreReport report_at(const Place& place, const std::vector<Entry>& entries) {
    return sign_report(to_wire(place, 0, 0), entries, host_of(place));
  }

  Entry entry_for(const v1::ScoreReport& report) {
    Entry entry{line_of(report.summary(), checker).value()};
    *entry.proof.mutable_summary() = report.summary();
    return entry;
  }

  TreeNetwork network{peers, default_list_copies, 1};
  std::vector<v1::ScoreList> lists;
  PaperNotary checker{1000};
  Place root{numbered_item(0)};
};

TEST_F(Lies, AReportIsALieOnlyIfItsHostSignedIt) {
  Entry entry = score_by(1);
  const v1::ScoreReport honest = report_at(root, {entry});
  EXPECT_EQ(open_report(honest, checker).finding, Finding::sound);

  v1::ScoreReport framed = honest;
  framed.mutable_summary()->set_count(2);
  EXPECT_EQ(open_report(framed, checker).finding, Finding::unproved);
  framed = honest;
  framed.set_backing(report_at(root, {score_by(2)}).backing());
  EXPECT_EQ(open_report(framed, checker).finding, Finding::unproved);

  const auto finding_after = [&](const std::function<void(Entry&)>& change) {
    Entry changed = entry;
    change(changed);
    return open_report(report_at(root, {changed}), checker).finding;
  };
  EXPECT_EQ(finding_after([](Entry& it) { ++it.line.sums[0]; }), Finding::lie);
  EXPECT_EQ(finding_after([](Entry& it) { ++it.line.count; }), Finding::lie);
  EXPECT_EQ(finding_after([](Entry& it) { it.proof.mutable_contribution()->set_score(1); }), Finding::lie);
  EXPECT_EQ(finding_after([](Entry& it) { it.proof.Clear(); }), Finding::lie);
  EXPECT_EQ(open_report(report_at({numbered_item(1)}, {entry}), checker).finding, Finding::lie);
}

TEST_F(Lies, PaddingCannotGetIntoAnHonestBacking) {
  Entry entry = score_by(1);
  entry.proof.GetReflection()->MutableUnknownFields(&entry.proof)->AddLengthDelimited(99, Bytes(max_entry_bytes, 'x'));
  EXPECT_EQ(open_report(report_at(root, {entry}), checker).finding, Finding::lie);
}

TEST(ScoreEntries, OfTheLongestListFit) {
  PaperNotary notary(1);
  Scores scores;
  while (scores.size() < max_list_scores) scores.emplace(numbered_item(scores.size()), million);
  const v1::ScoreList list = sign_list(scores, UINT64_MAX, notary);
  v1::ScoreEntry proof;
  proof.mutable_contribution()->set_proof(tree_of(list).prove({0, 1}));
  v1::ScoreStanding& standing = *proof.mutable_contribution()->mutable_standing();
  work_out(standing, list, {.network = {2, -1, 1, 1}, .results = std::vector(max_list_scores, 500'000)});
  standing.set_steward(list.head().annotator());
  standing.set_signature(list.head().signature());
  constexpr size_t other_numbers_bytes = 40;
  EXPECT_LT(proof.ByteSizeLong() + other_numbers_bytes, max_entry_bytes);
}

TEST_F(Lies, APaddedOutcomeIsNotPassedOn) {
  constexpr size_t padding_bytes = 200'000;
  network.begin_epoch();
  const size_t padder = peer_of(network.epoch().hosts.hosts_of(root)[0]);
  std::atomic<size_t> padded = 0;
  std::atomic<size_t> passed_on = 0;
  for (size_t peer = 0; peer < peers; ++peer) {
    network[peer].on_send = [&, peer](const Contact& /*to*/, v1::ScoreBatch& batch) {
      for (v1::ScoreOutcome& outcome : *batch.mutable_outcomes()) {
        passed_on += outcome.ByteSizeLong() > padding_bytes ? 1 : 0;
        if (peer != padder || !outcome.root().has_summary()) continue;
        outcome.add_outlines(Bytes(padding_bytes, '\0'));
        ++padded;
      }
    };
  }
  network.run_to(TreeNetwork::schedule.first_pass_step() + TreeNetwork::schedule.pass_steps());
  EXPECT_GT(padded, 0U);
  EXPECT_EQ(passed_on, 0U);
}

TEST_F(Lies, AHolderThatShowsAnOldListIsGivenTheNewOne) {
  const Address annotator = network[1].notary.account().value();
  ASSERT_TRUE(network[1].host.lists().submit(sign_list({}, 2, network[1].notary)));
  run_epoch();
  // As after a restart, when the others take it to be served.
  ListKeeper& behind = network[peer_of(network.epoch().hosts.holders_of(annotator).back())].host.lists();
  behind.restore(lists[1]);
  run_epoch();
  EXPECT_EQ(behind.find(annotator)->head().sequence(), 2U);
}

TEST_F(Lies, OneHolderWithNothingDoesNotMakeAListEmpty) {
  const Address annotator = network[1].notary.account().value();
  LookUps& reader = network[0].host.look_ups();
  std::optional<Result<SharedList>> found;
  reader.find_list(annotator, {}, [&](Result<SharedList> result) { found = std::move(result); });
  v1::ScoreAnswer nothing;
  nothing.set_number(1);
  reader.hear_answer(network.epoch().hosts.holders_of(annotator).back()->contact, nothing);
  reader.expire({});
  ASSERT_FALSE(found.value());
  EXPECT_THAT(found->error().detail, ::testing::HasSubstr("too few"));
}

TEST_F(Lies, AResultThatCannotBeCheckedIsNotCalledUnscored) {
  run_epoch();
  for (const HostCard* host : network.epoch().hosts.hosts_of(root)) {
    network[peer_of(host)].on_send = [](const Contact& /*to*/, v1::ScoreBatch& batch) {
      for (v1::ScoreAnswer& answer : *batch.mutable_answers()) answer.mutable_report()->clear_backing();
    };
  }
  EXPECT_FALSE(network.look_up(std::array{numbered_item(0)}).at(0));
}

TEST_F(Lies, TheRollKeepsOffersThatComeBeforeItsEpoch) {
  Roll roll(checker);
  roll.begin(3, [](const Address&) { return true; });
  for (const size_t peer : {1, 2}) roll.hear(offer_to_host(4, network[peer].contact, network[peer].notary));
  EXPECT_TRUE(roll.hosts().empty());
  roll.begin(4, [&](const Address& account) { return account != network[2].notary.account(); });
  ASSERT_EQ(roll.hosts().size(), 1U);
  EXPECT_EQ(roll.hosts()[0].contact, network[1].contact);
}

TEST_F(Lies, AProofTooLongToPassOnIsRefused) {
  v1::ScoreDisclosure lie;
  v1::ScoreWorkings& workings = *lie.mutable_workings();
  *workings.mutable_list() = lists[1];
  workings.set_inputs(Inputs{.results = std::vector(3, Inputs::no_result)}.encode());
  v1::ScoreStanding& standing = *workings.mutable_standing() = score_by(1).proof.contribution().standing();
  standing.set_weight(1);
  standing.set_signature(network[1].notary.sign(digest_of(standing)).str());
  workings.mutable_sample()->set_node(Bytes(Roll::max_lie_bytes, 'x'));

  Roll roll(checker);
  roll.begin(0, [](const Address&) { return true; });
  EXPECT_FALSE(roll.hear(lie));
  workings.clear_sample();
  EXPECT_TRUE(roll.hear(lie));
}

TEST_F(Lies, NoScoreCountsTwice) {
  const Entry entry = score_by(1);
  const Entry wrapped = entry_for(report_at({root.tree, entry.line.prefix().cut(1)}, {entry}));
  EXPECT_TRUE(sum_lines({}, std::array{wrapped.line}));
  EXPECT_FALSE(sum_lines({}, std::array{wrapped.line, entry.line}));
  EXPECT_FALSE(sum_lines({}, std::array{entry.line, entry.line}));
}

TEST_F(Lies, AnAuditFindsWhatTwoHostsHideTogether) {
  Entry entry = score_by(1);
  entry.line.sums[0] *= 3;
  const Place key{root.tree, entry.line.prefix()};
  const v1::ScoreReport leaf = report_at(key.above(2), {entry});
  const v1::ScoreReport middle = report_at(key.above(1), {entry_for(leaf)});
  ASSERT_EQ(open_report(middle, checker).finding, Finding::sound);

  const auto epoch = std::make_shared<const Epoch>(network.epoch());
  for (const bool answers : {true, false}) {
    Post post{&checker, TreeNetwork::schedule, epoch};
    Auditor auditor(post, Hash{});
    auditor.start(report_at(root, {entry_for(middle)}));
    v1::ScoreDisclosure disclosure;
    *disclosure.mutable_report() = middle;
    auditor.hear(post.outbox.take().at(0).to, disclosure);
    *disclosure.mutable_report() = leaf;
    if (answers) auditor.hear(post.outbox.take().at(0).to, disclosure);
    auditor.give_up(true);
    EXPECT_TRUE(post.shunned_until.contains(leaf.summary().host()));
    ASSERT_EQ(post.lies.size(), answers ? 1U : 0U);
    if (answers) {
      EXPECT_EQ(liar_in(post.lies[0], checker), host_of(key.above(2)).account());
    }
  }
}

TEST_F(Lies, AuditsExcludeAStewardThatRaisesItsOwnWeight) {
  TreeNetwork::Peer& liar = network[7];
  liar.accuses = false;
  liar.on_send = [&liar](const Contact& /*to*/, v1::ScoreBatch& batch) {
    const auto raise = [&](v1::ScoreStanding& standing) {
      standing.set_weight(million);
      standing.set_signature(liar.notary.sign(digest_of(standing)).str());
    };
    for (auto& each : *batch.mutable_deliveries()) {
      if (each.has_contribution()) raise(*each.mutable_contribution()->mutable_standing());
    }
    for (auto& each : *batch.mutable_disclosures()) {
      if (each.has_workings()) raise(*each.mutable_workings()->mutable_standing());
    }
  };
  for (int epoch = 0; epoch < 30 && !network.is_excluded(7); ++epoch) run_epoch();
  for (size_t peer = 0; peer < peers; ++peer) EXPECT_EQ(network.is_excluded(peer), peer == 7);
  // Its scores still count, through others.
  run_epoch();
  EXPECT_EQ(look_up(0).scorers, peers);
}

TEST_F(Lies, OneRootWithScoresRefutesTwoThatCallTheItemUnscored) {
  run_epoch();
  const Credibility truth = look_up(0);
  const HostCards roots = network.epoch().hosts.hosts_of(root);
  for (const HostCard* host : std::span(roots).first(2)) {
    network[peer_of(host)].on_send = [](const Contact& /*to*/, v1::ScoreBatch& batch) {
      for (v1::ScoreAnswer& answer : *batch.mutable_answers()) answer.clear_report();
    };
  }
  EXPECT_EQ(look_up(0).scorers, peers);
  EXPECT_EQ(look_up(0).value, truth.value);
  EXPECT_EQ(look_up(9).scorers, 0U);
}

TEST_F(Lies, HostsThatDieInMidEpochLoseOnlyTheirOwnScoresAndOnlyForThatEpoch) {
  run_epoch();
  const Credibility truth = look_up(1);
  network.begin_epoch();
  network.run_to(TreeNetwork::schedule.epoch_steps() / 2);
  for (size_t peer = 1; peer <= 12; ++peer) network[peer].is_online = false;
  network.run_to(TreeNetwork::schedule.epoch_steps());
  EXPECT_EQ(look_up(1).scorers, peers - 12);
  run_epoch();
  EXPECT_EQ(look_up(1).scorers, peers);
  EXPECT_EQ(look_up(1).value, truth.value);
}

TEST_F(Lies, TheRollTakesOnlySignedOffersOfStakedAccountsAndOnlyProvedLies) {
  Roll roll(checker);
  roll.begin(3, [&](const Address& account) { return account != network[2].notary.account(); });
  const auto offer_of = [&](size_t peer, uint64_t epoch) {
    return offer_to_host(epoch, network[peer].contact, network[peer].notary);
  };
  EXPECT_TRUE(roll.hear(offer_of(1, 3)));
  EXPECT_FALSE(roll.hear(offer_of(1, 3)));
  EXPECT_FALSE(roll.hear(offer_of(2, 3)));
  EXPECT_FALSE(roll.hear(offer_of(3, 2)));
  v1::ScorePresence stolen = offer_of(3, 3);
  stolen.set_node_id(network[4].contact.str());
  EXPECT_FALSE(roll.hear(stolen));

  Entry entry = score_by(5);
  v1::ScoreDisclosure accusation;
  *accusation.mutable_report() = sign_report(to_wire(root, 0, 0), std::array{entry}, network[1].notary);
  EXPECT_FALSE(roll.hear(accusation));
  EXPECT_EQ(roll.hosts().size(), 1U);
  ++entry.line.sums[1];
  *accusation.mutable_report() = sign_report(to_wire(root, 0, 0), std::array{entry}, network[1].notary);
  EXPECT_TRUE(roll.hear(accusation));
  EXPECT_TRUE(roll.hosts().empty());
}

}  // namespace
}  // namespace crosscheck::credibility
