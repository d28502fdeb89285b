#include <random>

#include "contracts/news.h"
#include "core/files.h"
#include "node/store/layout.h"
#include "tests/index/reading.h"

namespace crosscheck::node {
namespace {

class Following : public Reading {
 protected:
  /// Enough for voters' pages of standing votes to be filed and split, with votes changed and ballots that fail.
  void vote_at_random() {
    for (int number = 0; number < 40; ++number) {
      items_.push_back(news_.post({fmt::format("item {}", number), fmt::format("https://a.example/{}", number % 30)}));
    }
    std::mt19937 random(7);
    for (int block = 0; block < 6; ++block) {
      for (uint32_t voter = 0; voter < 5; ++voter) {
        std::map<std::pair<size_t, size_t>, int> values;
        while (values.size() < 1 + 25 * voter) {
          const size_t first = random() % 39;
          values[{first, first + 1 + random() % (39 - first)}] = static_cast<int>(random() % 3) - 1;
        }
        std::vector<v1::Vote> votes;
        votes.reserve(values.size());
        for (const auto& [pair, value] : values) {
          votes.push_back(client::vote_on(items_[pair.first], items_[pair.second], value));
        }
        if (block == 3) votes.push_back(client::vote_on(items_[0], ItemId(), 1));
        news_.vote(voter, votes);
      }
      commit();
    }
  }

  /// The answers that depend on the state alone.
  std::string pages() {
    await_model();
    std::string text;
    const auto add = [&](auto request) {
      request.set_limit(200);
      auto response = ask(request);
      response.clear_index();
      text += response.DebugString();
    };
    add(v1::ListStoriesRequest());
    add(v1::GetGraphRequest());
    add(v1::GetViewpointMapRequest());
    add(v1::ListOpenPairsRequest());
    add(story_request(items_[3]));
    v1::GetVoterRequest voter;
    voter.set_account(Newsroom::voter(4).str());
    add(voter);
    v1::SearchStoriesRequest found;
    found.set_query("item");
    add(found);
    return text;
  }

  v1::ListActivityResponse activity(const Bytes& account = {}) {
    v1::ListActivityRequest request;
    request.set_account(account);
    request.set_limit(200);
    return ask(request);
  }

  bool index_files_hold(std::string_view text) {
    return std::ranges::any_of(std::filesystem::directory_iterator(home_.index_folder()), [&](const auto& file) {
      return read_file(file.path(), 1U << 30U).value().contains(text);
    });
  }

  void erase_document(const ItemId& item) {
    Database::Batch batch(chain_.store().database());
    batch.erase(Table::blobs, blob_key(Blob::document, item.view()));
    chain_.store().database().write(batch);
  }

  std::vector<ItemId> items_;
};

}  // namespace

TEST_F(Following, TalliesAreTheChains) {
  vote_at_random();
  for (size_t first = 0; first < items_.size(); ++first) {
    for (size_t second = 0; second < first; ++second) {
      const v1::VoteTally tally = assessment(items_[first], items_[second]).tally();
      ASSERT_EQ((contracts::Tally{tally.opposes(), tally.neutral(), tally.supports()}),
                contracts::read_tally(*chain_.store().snapshot(), items_[first], items_[second]).value());
    }
  }
}

TEST_F(Following, ARebuiltIndexGivesTheSameAnswers) {
  vote_at_random();
  const std::string followed = pages();
  const int entries = activity().entries_size();
  start_reader();
  EXPECT_TRUE(pages() == followed);

  stop_reader();
  std::filesystem::remove_all(home_.index_folder());
  start_reader();
  EXPECT_TRUE(pages() == followed);
  EXPECT_EQ(activity().entries_size(), entries);

  stop_reader();
  for (const char* name : {"search.sqlite", "activity.sqlite"}) {
    ASSERT_TRUE(replace_file(home_.index_folder() / name, std::string(9000, 'x')));
  }
  start_reader();
  EXPECT_TRUE(cli::eventually([&] { return pages() == followed; }));
  EXPECT_EQ(activity().entries_size(), entries);
}

TEST_F(Following, NeedsNoOldBlocks) {
  vote_at_random();
  // The index hears of none of these before they are pruned.
  const ItemId late = news_.post({"Posted in a pruned block"});
  news_.vote(0, late, items_[0], -1);
  news_.commit();
  news_.commit();
  news_.vote(1, late, items_[0], -1);
  news_.commit();
  chain_.store().prune(chain_.store().height());
  commit();
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(assessment(late, items_[0]).tally().opposes(), 2U);
    EXPECT_THAT(search("pruned"), ElementsAre("Posted in a pruned block"));
    EXPECT_EQ(activity().entries_size(), 1);
    EXPECT_EQ(activity().first_height(), 9U);
    EXPECT_THAT(activity(Newsroom::voter(0).str()).entries(), IsEmpty());
    stop_reader();
    std::filesystem::remove_all(home_.index_folder());
    start_reader();
  }
}

TEST_F(Following, ForgetsBlocksThatTheStoreNoLongerHas) {
  news_.post({"Undone"});
  commit();
  commit();
  StoredChain shorter;
  Newsroom other(shorter);
  const ItemId kept = other.post({"Kept"});
  other.vote(0, kept, other.post({"Kept too"}), 1);
  other.commit();
  start_reader_on(shorter.store());
  EXPECT_THAT(front_page(), UnorderedElementsAre("Kept", "Kept too"));
  EXPECT_THAT(search("undone"), IsEmpty());
  EXPECT_EQ(activity().entries_size(), 4);
  stop_reader();
}

TEST_F(Following, PicksUpADocumentThatComesLate) {
  const Bytes document = encode_document({"Late news"}).value();
  const ItemId early = news_.post({"Early news"});
  const ItemId late = news_.announce(document);
  const ItemId junk = news_.announce("no JSON");
  news_.vote(0, early, late, 1);
  news_.vote(0, early, junk, 1);
  commit();
  EXPECT_THAT(front_page(), ElementsAre("Early news"));
  EXPECT_EQ(ask(story_request(early)).supporting().total(), 0U);

  chain_.store().blobs().put_document(junk, "no JSON");
  chain_.store().blobs().put_document(late, document);
  EXPECT_TRUE(cli::eventually([&] { return search("late") == Titles{"Late news"}; }));
  EXPECT_THAT(titles_of(ask(story_request(early)).supporting().neighbours()), ElementsAre("Late news"));
  EXPECT_EQ(status().missing_documents(), 1U);
}

TEST_F(Following, APurgedItemLeavesTheReaderSearchAndTheIndexsFiles) {
  vote_at_random();
  const Document document{"Zqxforbidden words", "https://zqxhost.example/zqxpath", "zqxsummary"};
  const ItemId purged = news_.post(document);
  const ItemId while_stopped = news_.post({"Wvkremoved"});
  news_.vote(4, purged, items_[3], 1);
  commit();
  const Hash root = chain_.store().state_root();
  ASSERT_THAT(pages(), HasSubstr("Zqx"));
  ASSERT_TRUE(index_files_hold("zqxforbidden"));
  const auto votes_on_neighbour = [&] { return ask(story_request(items_[3])).story().evidence().votes(); };
  const uint64_t votes = votes_on_neighbour();

  erase_document(purged);
  reader_->purge({&purged, 1});
  for (const char* trace : {"zqx", "forbidden", "summary"}) EXPECT_FALSE(index_files_hold(trace)) << trace;
  EXPECT_EQ(call(story_request(purged)).error().code, Code::not_found);
  EXPECT_EQ(votes_on_neighbour(), votes - 1);
  EXPECT_THAT(search("zqxforbidden"), IsEmpty());
  EXPECT_THAT(search(document.url), IsEmpty());
  EXPECT_THAT(search(to_text(purged)), IsEmpty());
  EXPECT_FALSE(pages().contains("Zqx"));
  EXPECT_THAT(http_get("/feed.atom"), Not(HasSubstr(to_text(purged))));
  EXPECT_EQ(chain_.store().state_root(), root);

  stop_reader();
  ASSERT_TRUE(index_files_hold("wvkremoved"));
  erase_document(while_stopped);
  start_reader();
  EXPECT_FALSE(index_files_hold("wvk"));

  chain_.store().blobs().put_document(purged, encode_document(document).value());
  reader_->purge({&purged, 1});
  EXPECT_EQ(votes_on_neighbour(), votes);
  EXPECT_TRUE(cli::eventually([&] { return search("zqxsummary").size() == 1; }));
}

TEST_F(Following, TellsAWaitingPageOfAVote) {
  const ItemId first = news_.post({"first"});
  const ItemId second = news_.post({"second"});
  news_.post({"untouched"});
  commit();
  await_model();
  v1::WaitForChangeRequest request;
  request.set_revision(status().index().revision());
  request.set_wait_ms(1);
  commit();
  EXPECT_EQ(ask(request).index().revision(), request.revision());

  request.set_wait_ms(long_wait_ms);
  auto waiting = std::async(std::launch::async, [&] { return ask(request); });
  news_.vote(0, first, second, 1);
  commit();
  const auto change = waiting.get();
  EXPECT_GT(change.index().revision(), request.revision());
  // On a busy machine the next refit may have come first.
  if (!change.everything()) {
    EXPECT_THAT(change.items(), UnorderedElementsAre(first.str(), second.str()));
  }
  EXPECT_EQ(assessment(first, second).tally().supports(), 1U);

  start_reader();
  EXPECT_TRUE(ask(request).everything());
}

TEST_F(Following, StopsWhileAPageWaits) {
  const std::string wait = http_post("Reader/WaitForChange", R"({"minHeight": 99, "waitMs": 60000})");
  const PlainConnection page(server_->http_address().port, wait);
  commit();
  stop_reader();
  EXPECT_THAT(page.read_through(), Not(HasSubstr("200 OK")));
}

TEST_F(Following, ListsWhatAnAccountSentAndReceived) {
  const Address friend_of_voter = Newsroom::voter(1);
  const TransactionId paid = news_.act(0, {client::send_message(friend_of_voter, Amount::tokens(2)),
                                           client::send_message(Newsroom::voter(2), Amount::tokens(3))});
  commit();
  news_.act(0, {client::send_message(friend_of_voter, Amount::tokens(1000))});
  commit();

  const auto sent = activity(Newsroom::voter(0).str()).entries();
  ASSERT_EQ(sent.size(), 3);
  EXPECT_EQ(sent[0].code(), v1::CODE_UNFUNDED);
  EXPECT_EQ(sent[1].amount(), Amount::tokens(5).units);
  EXPECT_THAT(sent[1].kinds(), ElementsAre("send"));
  EXPECT_EQ(sent[2].sender(), Newsroom::treasury().view());
  const auto received = activity(friend_of_voter.str()).entries();
  ASSERT_EQ(received.size(), 1);
  EXPECT_EQ(received[0].amount(), Amount::tokens(2).units);
  EXPECT_EQ(received[0].transaction(), paid.view());
  EXPECT_EQ(activity().entries_size(), 3);

  v1::GetActivityRequest request;
  request.set_transaction(paid.str());
  EXPECT_EQ(ask(request).body().messages_size(), 2);
  request.set_transaction(TransactionId().str());
  EXPECT_EQ(call(request).error().code, Code::not_found);
}

}  // namespace crosscheck::node
