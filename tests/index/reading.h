#pragma once

#include "crosscheck/v1/reader.pb.h"
#include "node/index/reader_service.h"
#include "tests/api/serving.h"
#include "tests/cli/program.h"
#include "tests/index/newsroom.h"

namespace crosscheck::node {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;
using Titles = std::vector<std::string>;

/// The Reader on real ports, over a real store and real contracts.
class Reading : public Serving {
 protected:
  Reading() { start_reader(); }
  ~Reading() override { stop_reader(); }

  void start_reader(const IndexConfig& config = {.model_cpu_percent = 100}) { start_reader_on(chain_.store(), config); }

  void start_reader_on(Store& store, const IndexConfig& config = {}) {
    stop_reader();
    reader_ = ReaderService::start(home_, config, store, [](const std::exception& fault) { FAIL() << fault.what(); });
    Routes routes;
    reader_->add_routes(routes);
    restart({}, std::move(routes));
    if (config.enabled) await_index(store.height());
  }

  void stop_reader() {
    server_.reset();
    reader_.reset();
  }

  template <class Request>
  auto ask(const Request& request) {
    auto response = call(request);
    if (!response) throw std::runtime_error(response.error().detail);
    return *std::move(response);
  }

  v1::GetIndexStatusResponse status() { return ask(v1::GetIndexStatusRequest()); }

  void await_index(Height height) {
    ASSERT_TRUE(cli::eventually([&] {
      const auto now = status();
      return !now.index().loading() && now.index().height() == height.value && now.activity_height() == height.value &&
             now.unsearchable_items() == 0;
    })) << status().DebugString();
  }

  void await_model() {
    ASSERT_TRUE(cli::eventually([&] { return status().index().model_current(); }));
  }

  SharedCommit commit() {
    SharedCommit block = news_.commit();
    reader_->wake();
    await_index(chain_.store().height());
    return block;
  }

  static Titles titles_of(const auto& entries) {
    Titles titles;
    for (const auto& entry : entries) titles.push_back(entry.item().title());
    return titles;
  }

  Titles front_page(v1::StoryOrder order = v1::STORY_ORDER_NEW) {
    v1::ListStoriesRequest request;
    request.set_order(order);
    request.set_limit(200);
    return titles_of(ask(request).stories());
  }

  Titles search(const std::string& query) {
    v1::SearchStoriesRequest request;
    request.set_query(query);
    return titles_of(ask(request).stories());
  }

  static v1::GetStoryRequest story_request(const ItemId& item) {
    v1::GetStoryRequest request;
    request.set_item(item.str());
    return request;
  }

  v1::Assessment assessment(const ItemId& a, const ItemId& b, uint32_t viewer = 0) {
    v1::GetPairRequest request;
    request.set_item_a(a.str());
    request.set_item_b(b.str());
    request.set_viewer(Newsroom::voter(viewer).str());
    return ask(request).pair().assessment();
  }

  std::string http_get(const std::string& target, const std::string& headers = "") {
    return http_exchange("GET " + target + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n" + headers + "\r\n");
  }

  Newsroom news_{chain_};
  std::unique_ptr<ReaderService> reader_;
};

}  // namespace crosscheck::node
