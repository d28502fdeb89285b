#include <benchmark/benchmark.h>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <google/protobuf/util/json_util.h>

#include <random>

#include "crosscheck/v1/reader.pb.h"
#include "node/api/api_server.h"
#include "node/index/reader_service.h"
#include "tests/index/newsroom.h"

namespace crosscheck::node {
namespace {

namespace http = boost::beast::http;
using BenchClock = std::chrono::steady_clock;

constexpr uint32_t site_items = 100'000;
constexpr uint32_t site_relations = 200'000;
constexpr uint32_t hub_relations = 5000;
constexpr uint32_t site_voters = 10'000;
constexpr uint32_t votes_per_voter = 100;

double seconds_since(BenchClock::time_point start) {
  return std::chrono::duration<double>(BenchClock::now() - start).count();
}

/// A node's store, index and HTTP port, with 100,000 items and a million votes that the real contracts took.
class Site {
 public:
  Site() {
    const size_t cache_bytes = size_t{StoreConfig().cache_mebibytes} << 20U;
    chain_.reopen(cache_bytes);
    post_items();
    cast_votes();
    // As after a restart, nothing is in memory.
    chain_.reopen(cache_bytes);
    exchange_.emplace(chain_.store(), network_, chain_);
    const auto start = BenchClock::now();
    const auto fail = [](const auto& /*fault*/) { std::abort(); };
    reader_ = ReaderService::start(home_, {}, chain_.store(), fail);
    Routes routes;
    reader_->add_routes(routes);
    const Endpoint any_port{"127.0.0.1", 0};
    server_ = ApiServer::start(home_, {any_port, any_port}, std::move(routes), chain_.store(), chain_, *exchange_, fail)
                  .value();
    socket_.connect({boost::asio::ip::address_v4::loopback(), server_->http_address().port});
    const auto await = [&](const char* stage, auto is_reached) {
      while (!is_reached(status())) std::this_thread::sleep_for(std::chrono::milliseconds(20));
      fmt::print("{} after {:.2f} s\n", stage, seconds_since(start));
    };
    await("pages are served", [](const auto& now) { return !now.index().loading(); });
    await("the model is fitted", [](const auto& now) { return now.index().model_current(); });
    await("search covers all", [](const auto& now) { return now.unsearchable_items() == 0; });
    const auto now = status();
    fmt::print("{} items, {} relations, {} votes, {} viewpoints\n", now.items(), now.relations(), now.votes(),
               now.index().viewpoints());
  }

  std::string fetch(const std::string& target, const std::string& json) {
    http::request<http::string_body> request(json.empty() ? http::verb::get : http::verb::post, target, 11, json);
    request.set(http::field::host, "localhost");
    request.set(http::field::content_type, "application/json");
    request.prepare_payload();
    http::write(socket_, request);
    http::response<http::string_body> response;
    http::read(socket_, buffer_, response);
    if (response.result() != http::status::ok) throw std::runtime_error(target + ": " + response.body());
    return std::move(response.body());
  }

  template <class Request>
  std::string fetch(const Request& request) {
    std::string json;
    invariant(google::protobuf::util::MessageToJsonString(request, &json).ok(), "a request has a JSON form");
    return fetch(v1::MethodOf<Request>::path, json);
  }

  v1::GetIndexStatusResponse status() {
    v1::GetIndexStatusResponse response;
    invariant(google::protobuf::util::JsonStringToMessage(fetch(v1::GetIndexStatusRequest()), &response).ok(),
              "the status is JSON");
    return response;
  }

  /// Gives the block's height once it is in the store.
  Height commit_vote() {
    news_.vote(random_() % site_voters, hub(), items_[1 + random_() % hub_relations], 1);
    news_.commit();
    reader_->wake();
    return chain_.store().height();
  }

  const ItemId& hub() const { return items_[0]; }
  const ItemId& item(size_t number) const { return items_[number]; }
  TransactionId last_transaction() { return chain_.store().transaction_ids(chain_.store().height()).back(); }

 private:
  /// From 0 to `count`, with a chance that falls as 1 / n.
  uint32_t zipf(uint32_t count) {
    return static_cast<uint32_t>(std::pow(count + 1, std::uniform_real_distribution()(random_))) - 1;
  }

  std::string sentence(int words) {
    std::string text;
    while (words-- > 0) text += fmt::format("word{} ", zipf(50'000));
    return text;
  }

  void post_items() {
    for (uint32_t number = 1; number <= site_items; ++number) {
      items_.push_back(
          news_.post({sentence(10), fmt::format("https://site{}.example/news/{}?utm_source=feed", zipf(500), number),
                      sentence(30)}));
      if (number % 2000 == 0) news_.commit();
    }
  }

  void cast_votes() {
    std::set<std::pair<uint32_t, uint32_t>> known;
    std::vector<std::pair<uint32_t, uint32_t>> relations;
    while (relations.size() < site_relations) {
      const auto count = static_cast<uint32_t>(relations.size());
      const std::pair<uint32_t, uint32_t> pair =
          count < hub_relations ? std::pair(0U, count + 1)
                                : std::pair(1 + zipf(site_items - 1), static_cast<uint32_t>(random_() % site_items));
      if (pair.first < pair.second && known.insert(pair).second) relations.push_back(pair);
    }
    for (uint32_t voter = 0; voter < site_voters; ++voter) {
      // Every relation gets one vote, and the rest go to the popular ones.
      std::set<uint32_t> chosen;
      for (uint32_t number = voter; number < site_relations; number += site_voters) chosen.insert(number);
      while (chosen.size() < votes_per_voter) chosen.insert(zipf(site_relations));
      std::vector<v1::Vote> votes;
      for (const uint32_t number : chosen) {
        const int usual = static_cast<int>(number % 3) - 1;
        const int own = number % 5 == 0 && voter % 3 == 0 ? -usual : usual;
        votes.push_back(client::vote_on(items_[relations[number].first], items_[relations[number].second],
                                        random_() % 10 == 0 ? static_cast<int>(random_() % 3) - 1 : own));
      }
      news_.stake(voter);
      news_.vote(voter, votes);
      if (voter % 400 == 399) news_.commit();
    }
  }

  struct NoPeers final : p2p::Network {
    void send(p2p::PeerId /*peer*/, p2p::Channel /*channel*/, p2p::SharedBytes /*message*/) override {}
    void disconnect(p2p::PeerId /*peer*/, std::string /*reason*/) override {}
  };

  std::mt19937 random_{1};
  testing::ScratchFolder folder_;
  Home home_{folder_.path()};
  StoredChain chain_;
  Newsroom news_{chain_};
  NoPeers network_;
  std::optional<Exchange> exchange_;
  std::vector<ItemId> items_;
  std::unique_ptr<ReaderService> reader_;
  std::unique_ptr<ApiServer> server_;
  boost::asio::io_context context_;
  boost::asio::ip::tcp::socket socket_{context_};
  boost::beast::flat_buffer buffer_;
};

Site& site() {
  static Site only;
  return only;
}

/// The slowest call counts too, and the first finds no cache warm.
void time_calls(benchmark::State& state, const std::function<std::string()>& call) {
  double worst_seconds = 0;
  while (state.KeepRunning()) {
    const auto start = BenchClock::now();
    state.counters["bytes"] = static_cast<double>(call().size());
    worst_seconds = std::max(worst_seconds, seconds_since(start));
  }
  state.counters["worst_ms"] = worst_seconds * 1000;
}

void add_benchmark(const std::string& name, const std::function<void(benchmark::State&)>& run, int iterations = 30) {
  benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(iterations)->UseRealTime()->Unit(benchmark::kMillisecond);
}

template <class Request>
void add_call(const std::string& name, const std::function<void(Request&)>& fill = [](Request&) {}) {
  add_benchmark(name, [fill](benchmark::State& state) {
    Site& served = site();
    Request request;
    fill(request);
    time_calls(state, [&] { return served.fetch(request); });
  });
}

/// From a block's commit to a waiting page's having the new tally, while the model is refitted as often as it may be.
void vote_to_page(benchmark::State& state) {
  v1::GetStoryRequest story;
  story.set_item(site().hub().str());
  v1::WaitForChangeRequest wait;
  wait.set_wait_ms(60'000);
  double worst_seconds = 0;
  while (state.KeepRunning()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    wait.set_min_height(site().commit_vote().value);
    const auto start = BenchClock::now();
    site().fetch(wait);
    site().fetch(story);
    state.SetIterationTime(seconds_since(start));
    worst_seconds = std::max(worst_seconds, seconds_since(start));
  }
  state.counters["worst_ms"] = worst_seconds * 1000;
  state.counters["model_height"] = static_cast<double>(site().status().index().model_height());
  state.counters["height"] = static_cast<double>(wait.min_height());
}

bool add_reader_benchmarks() {
  const auto viewer = Newsroom::voter(7).str();
  add_call<v1::GetIndexStatusRequest>("status");
  add_call<v1::WaitForChangeRequest>("changes", [](auto& request) { request.set_revision(1); });
  for (const auto order :
       {v1::STORY_ORDER_NEW, v1::STORY_ORDER_EVIDENCE, v1::STORY_ORDER_AGREED, v1::STORY_ORDER_CONTESTED}) {
    add_call<v1::ListStoriesRequest>("front/" + words(order), [=](auto& request) { request.set_order(order); });
  }
  for (const uint32_t limit : {25, 200}) {
    add_call<v1::GetStoryRequest>(fmt::format("story/hub/{}", limit), [=](auto& request) {
      request.set_item(site().hub().str());
      request.set_viewer(viewer);
      request.set_limit(limit);
    });
  }
  add_call<v1::GetStoryRequest>("story/usual", [](auto& request) { request.set_item(site().item(9000).str()); });
  add_call<v1::GetPairRequest>("pair", [](auto& request) {
    request.set_item_a(site().hub().str());
    request.set_item_b(site().item(1).str());
  });
  add_call<v1::GetGraphRequest>("graph/front");
  add_call<v1::GetGraphRequest>("graph/hub/200", [](auto& request) {
    request.set_item(site().hub().str());
    request.set_limit(200);
  });
  // Every word begins with "word", and "word1" begins a fifth of the vocabulary.
  for (const char* query : {"word31415", "word0", "word", "word1", "word0 word1 word2", "site0.example", "example"}) {
    add_call<v1::SearchStoriesRequest>(fmt::format("search/{}", query),
                                       [=](auto& request) { request.set_query(query); });
  }
  add_call<v1::FindLinkRequest>("link", [](auto& request) { request.set_url("site0.example/news/5"); });
  add_call<v1::ListOpenPairsRequest>("open_pairs", [=](auto& request) { request.set_account(viewer); });
  add_call<v1::GetVoterRequest>("voter", [=](auto& request) { request.set_account(viewer); });
  add_call<v1::GetViewpointMapRequest>("map", [](auto& request) { request.set_limit(2000); });
  add_call<v1::ListActivityRequest>("activity/chain");
  add_call<v1::ListActivityRequest>("activity/account",
                                    [](auto& request) { request.set_account(Newsroom::treasury().str()); });
  add_call<v1::ListRecentBlocksRequest>("blocks/200", [](auto& request) { request.set_limit(200); });
  add_call<v1::GetActivityRequest>("transaction",
                                   [](auto& request) { request.set_transaction(site().last_transaction().str()); });
  add_benchmark("feed", [](benchmark::State& state) {
    Site& served = site();
    time_calls(state, [&] { return served.fetch("/feed.atom", ""); });
  });
  benchmark::RegisterBenchmark("vote_to_page", vote_to_page)
      ->Iterations(300)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
  return true;
}

[[maybe_unused]] const bool reader_benchmarks_added = add_reader_benchmarks();

}  // namespace
}  // namespace crosscheck::node
