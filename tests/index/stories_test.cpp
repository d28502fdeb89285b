#include <pugixml.hpp>

#include "tests/index/reading.h"

namespace crosscheck::node {

TEST_F(Reading, ShowsThePapersExample) {
  const std::vector<ItemId> item{{},
                                 news_.post({"Paris agreement in effect"}),
                                 news_.post({"US withdraws"}),
                                 news_.post({"US economy will rise"}),
                                 news_.post({"Warming harms the economy"}),
                                 news_.post({"Agreement costs jobs"}),
                                 news_.post({"Sea level rises"})};
  constexpr uint32_t alice = 0;
  constexpr uint32_t bob = 1;
  for (const uint32_t voter : {alice, bob}) {
    news_.vote(voter, item[1], item[2], 0);
    news_.vote(voter, item[4], item[6], 1);
  }
  news_.vote(alice, item[3], item[4], -1);
  news_.vote(alice, item[2], item[3], -1);
  news_.vote(bob, item[3], item[5], 1);
  news_.vote(bob, item[3], item[2], 1);
  commit();
  await_model();

  auto request = story_request(item[3]);
  request.set_viewer(Newsroom::voter(alice).str());
  const auto economy = ask(request);
  EXPECT_THAT(titles_of(economy.supporting().neighbours()), ElementsAre("Agreement costs jobs"));
  EXPECT_THAT(titles_of(economy.opposing().neighbours()), ElementsAre("Warming harms the economy"));
  ASSERT_THAT(titles_of(economy.contested().neighbours()), ElementsAre("US withdraws"));
  EXPECT_EQ(economy.supporting().neighbours(0).assessment().verdict(), v1::VERDICT_TOO_FEW_VOTES);
  EXPECT_EQ(economy.contested().neighbours(0).assessment().own_vote(), v1::STANCE_OPPOSES);
  EXPECT_THAT(economy.contested().neighbours(0).assessment().reason(), Not(IsEmpty()));
  EXPECT_EQ(economy.story().evidence().votes(), 4U);
  EXPECT_EQ(assessment(item[1], item[2]).verdict(), v1::VERDICT_NEUTRAL);
  EXPECT_EQ(assessment(item[6], item[4]).verdict(), v1::VERDICT_SUPPORTS);
  EXPECT_EQ(assessment(item[1], item[6]).leading(), v1::STANCE_UNSPECIFIED);
  EXPECT_THAT(front_page(v1::STORY_ORDER_CONTESTED), UnorderedElementsAre("US withdraws", "US economy will rise"));
  EXPECT_EQ(front_page(v1::STORY_ORDER_EVIDENCE).front(), "US withdraws");

  v1::GetGraphRequest around;
  around.set_item(item[1].str());
  for (const auto& [depth, nodes] : {std::pair(1, 2), {2, 3}, {3, 5}, {4, 6}}) {
    around.set_depth(depth);
    const auto graph = ask(around);
    EXPECT_EQ(graph.nodes_size(), nodes);
    EXPECT_EQ(graph.edges_size(), nodes - 1);
    EXPECT_FALSE(graph.truncated());
  }
  around.set_limit(4);
  EXPECT_EQ(ask(around).nodes_size(), 4);
  EXPECT_TRUE(ask(around).truncated());
}

TEST_F(Reading, MergesVariantsOfALinkAndTheirEvidence) {
  const ItemId first = news_.post({"Dam fails", "https://example.org/story?id=1"});
  commit();
  const ItemId variant = news_.post({"DAM FAILS!", "http://www.example.org/story/?utm_source=feed&id=1#top"});
  const ItemId other = news_.post({"Dam holds", "https://example.org/story?id=2"});
  const ItemId flood = news_.post({"Valley flooded"});
  news_.vote(0, first, flood, 1);
  news_.vote(0, variant, other, -1);
  news_.vote(0, first, variant, 0);
  commit();

  EXPECT_THAT(front_page(), UnorderedElementsAre("Dam fails", "Dam holds", "Valley flooded"));
  const auto story = ask(story_request(first));
  EXPECT_EQ(story.story().postings(), 2U);
  EXPECT_EQ(story.story().evidence().too_few_votes(), 3U);
  EXPECT_EQ(story.variants(0).title(), "DAM FAILS!");
  EXPECT_THAT(titles_of(story.supporting().neighbours()), ElementsAre("Valley flooded"));
  EXPECT_THAT(titles_of(story.neutral().neighbours()), ElementsAre("DAM FAILS!"));
  ASSERT_THAT(titles_of(story.opposing().neighbours()), ElementsAre("Dam holds"));
  EXPECT_EQ(story.opposing().neighbours(0).via(), variant.view());

  v1::FindLinkRequest link;
  link.set_url("example.org/story?id=1&fbclid=abc");
  EXPECT_EQ(ask(link).items_size(), 2);
  EXPECT_EQ(ask(link).story().item().id(), first.view());
  link.set_url("https://example.org/story?id=3");
  EXPECT_FALSE(ask(link).has_story());
}

TEST_F(Reading, SearchFindsLinksDomainsShortWordsAndEveryScript) {
  const ItemId treaty = news_.post({"EU signs a treaty", "https://www.daily.example.co.uk/world/2031?id=5"});
  for (const char* title :
       {"Europe's museums reopen", "東京都で大規模な地震が発生", "京都の桜", "Выборы в Москве", "الانتخابات في مصر",
        "서울에서 선거가 열렸다", "น้ำท่วมกรุงเทพมหานคร", "Café São Paulo closes", "भारत में चुनाव"}) {
    news_.post({title});
  }
  news_.post({"A quiet day", "https://other.example/a", "Nothing came of the treaty"});
  commit();

  const std::map<std::string, std::string> finds{
      {"EU", "EU signs a treaty"},
      {"daily.example.co.uk", "EU signs a treaty"},
      {"www.daily.example.co.uk treaty", "EU signs a treaty"},
      {"http://daily.example.co.uk/world/2031/?utm_medium=x&id=5", "EU signs a treaty"},
      {to_text(treaty), "EU signs a treaty"},
      {"museum", "Europe's museums reopen"},
      {"地震", "東京都で大規模な地震が発生"},
      {"東京　地震", "東京都で大規模な地震が発生"},
      {"桜", "京都の桜"},
      {"ВЫБОРЫ", "Выборы в Москве"},
      {"مِصر", "الانتخابات في مصر"},
      {"서울", "서울에서 선거가 열렸다"},
      {"กรุงเทพ", "น้ำท่วมกรุงเทพมหานคร"},
      {"sao CAFE", "Café São Paulo closes"},
      {"चुनाव", "भारत में चुनाव"}};
  for (const auto& [query, title] : finds) EXPECT_THAT(search(query), ElementsAre(title)) << query;
  EXPECT_THAT(search("treaty"), ElementsAre("EU signs a treaty", "A quiet day"));
  EXPECT_THAT(search("震地"), IsEmpty());
}

TEST_F(Reading, AQueryStaysText) {
  news_.post({"Cats OR dogs"});
  news_.post({"Cats alone"});
  commit();
  for (const char* query : {"cats OR dogs", "\"cats\" dogs\"", "-dogs", "(dogs", "^dogs*", "dogs';--"}) {
    EXPECT_THAT(search(query), ElementsAre("Cats OR dogs")) << query;
  }
  for (const std::string& query : Titles{"", " ", "*", "\"", "title:cats", "cats NOT dogs", "NEAR(cats dogs)",
                                         "'; DROP TABLE words; --", std::string("a\0b", 3)}) {
    EXPECT_THAT(search(query), IsEmpty()) << query;
  }
  EXPECT_EQ(search("cats").size(), 2U);
}

TEST_F(Reading, PagesGiveEachEntryOnceWhileMoreArrive) {
  const ItemId hub = news_.post({"hub"});
  std::vector<v1::Vote> votes;
  votes.reserve(70);
  for (int number = 0; number < 70; ++number) {
    votes.push_back(client::vote_on(hub, news_.post({fmt::format("spoke {}", number)}), 1));
  }
  news_.vote(0, votes);
  news_.vote(1, std::span(votes).first(30));
  commit();

  const auto read_all = [&](auto request, auto page_of, auto entries_of) {
    std::set<std::string> seen;
    request.set_limit(16);
    do {
      const auto page = page_of(ask(request));
      for (const auto& entry : entries_of(page)) EXPECT_TRUE(seen.insert(entry.SerializeAsString()).second);
      request.set_cursor(page.next_cursor());
      news_.post({fmt::format("late {}", chain_.store().height().value)});
      commit();
    } while (!request.cursor().empty());
    return seen.size();
  };
  const auto whole = [](auto response) { return response; };
  const auto stories = [](const auto& page) { return page.stories(); };
  v1::SearchStoriesRequest spokes;
  spokes.set_query("spoke");
  v1::ListOpenPairsRequest open;
  open.set_account(Newsroom::voter(1).str());
  v1::GetVoterRequest voter;
  voter.set_account(Newsroom::voter(0).str());
  v1::ListActivityRequest block;
  block.set_height(1);

  EXPECT_EQ(read_all(v1::ListStoriesRequest(), whole, stories), 71U);
  EXPECT_EQ(read_all(spokes, whole, stories), 70U);
  EXPECT_EQ(read_all(
                story_request(hub), [](const auto& story) { return story.supporting(); },
                [](const auto& page) { return page.neighbours(); }),
            70U);
  EXPECT_EQ(read_all(open, whole, [](const auto& page) { return page.pairs(); }), 40U);
  EXPECT_EQ(read_all(voter, whole, [](const auto& page) { return page.votes(); }), 70U);
  EXPECT_EQ(read_all(block, whole, [](const auto& page) { return page.entries(); }), 75U);
  const uint64_t blocks = chain_.store().height().value;
  EXPECT_EQ(read_all(v1::ListRecentBlocksRequest(), whole, [](const auto& page) { return page.blocks(); }), blocks);
}

TEST_F(Reading, RefusesBadRequestsPlainly) {
  const ItemId item = news_.post({"one"});
  commit();
  EXPECT_EQ(call(v1::GetStoryRequest()).error().code, Code::malformed);
  EXPECT_EQ(call(story_request(ItemId())).error().code, Code::not_found);
  EXPECT_EQ(call(v1::GetVoterRequest()).error().code, Code::malformed);
  EXPECT_EQ(call(v1::FindLinkRequest()).error().code, Code::malformed);
  EXPECT_EQ(call(v1::GetActivityRequest()).error().code, Code::malformed);
  for (const char* cursor : {"x", "1", "1.2", "1.2.", "1.2.3.4", "-1.2.3", "1.2.99999999999999999999999"}) {
    auto request = story_request(item);
    request.set_cursor(cursor);
    EXPECT_EQ(call(request).error().code, Code::malformed) << cursor;
  }
  v1::SearchStoriesRequest search;
  search.set_query(std::string(3000, 'a'));
  EXPECT_EQ(call(search).error().code, Code::oversized);
  start_reader({.enabled = false});
  EXPECT_THAT(call(v1::ListStoriesRequest()).error().detail, HasSubstr("index.enabled"));
  EXPECT_FALSE(std::filesystem::exists(home_.index_folder()));
}

TEST_F(Reading, TitlesStayTextInTheFeed) {
  const std::string title = "</title><script>alert(1)</script> ]]> &amp; \"é\"";
  const std::string url = "https://example.org/a?b=\"><x>&c=1";
  const ItemId item = news_.post({title, url, "bell\a and \xef\xbf\xbf"});
  commit();

  const std::string reply = http_get("/feed.atom");
  EXPECT_THAT(reply, AllOf(HasSubstr("application/atom+xml"), Not(HasSubstr("<script")), Not(HasSubstr("\a")),
                           Not(HasSubstr("&#07")), Not(HasSubstr("\xef\xbf\xbf"))));
  pugi::xml_document feed;
  ASSERT_TRUE(feed.load_string(reply.substr(reply.find("<?xml")).c_str()));
  const pugi::xml_node entry = feed.child("feed").child("entry");
  EXPECT_EQ(entry.child_value("title"), title);
  EXPECT_STREQ(entry.child_value("updated"), "2023-11-14T22:13:20Z");
  EXPECT_EQ(entry.child("link").attribute("href").value(), "http://localhost/item/" + to_text(item));
  EXPECT_EQ(entry.find_child_by_attribute("link", "rel", "related").attribute("href").value(), url);

  const std::string tag = reply.substr(reply.find("ETag: ") + 6, 34);
  EXPECT_THAT(http_get("/feed.atom", "If-None-Match: " + tag + "\r\n"), StartsWith("HTTP/1.1 304"));
  EXPECT_THAT(http_get("/feed.atom?order=contested"), AllOf(StartsWith("HTTP/1.1 200"), Not(HasSubstr("<entry"))));
  EXPECT_THAT(http_get("/feed.atom?order=best"), StartsWith("HTTP/1.1 400"));
}

}  // namespace crosscheck::node
