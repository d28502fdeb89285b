#include "node/index/reader_service.h"

#include <spdlog/spdlog.h>

#include "node/index/answers.h"
#include "node/index/feed.h"

namespace crosscheck::node::index {
namespace {

constexpr size_t reader_threads = 2;
constexpr uint32_t max_change_wait_ms = 60'000;
/// The files are written a moment after the graph. A call that reads them waits this long for them to draw level.
constexpr std::chrono::milliseconds archive_poll_interval{5};
constexpr int archive_polls = 40;

std::unexpected<Error> no_index() {
  return reject(Code::not_found, "this node keeps no index: ask another, or set index.enabled in its config.toml");
}

bool is_due(const v1::WaitForChangeRequest& request, const v1::IndexStatus& status) {
  if (request.has_revision() && request.revision() != status.revision()) return true;
  if (status.loading()) return false;
  return request.has_min_height() ? status.height() >= request.min_height() : !request.has_revision();
}

class RunningReader final : public ReaderService {
 public:
  RunningReader(const Home& home, const IndexConfig& config, Store& store, const TaskQueue::OnException& on_fault)
      : threads_(reader_threads, on_fault) {
    if (config.enabled) {
      index_.emplace(home.index_folder(), config, store, [this] { changed(); }, on_fault);
      return;
    }
    // No purge would reach the text in it.
    std::error_code error;
    std::filesystem::remove_all(home.index_folder(), error);
    if (error) spdlog::warn("cannot remove {}: {}", home.index_folder().string(), error.message());
  }

  ~RunningReader() override { threads_.stop(); }

  void add_routes(Routes& routes) override {
    add_prompt<v1::GetIndexStatusRequest, v1::ListStoriesRequest, v1::GetStoryRequest, v1::GetPairRequest,
               v1::GetGraphRequest, v1::FindLinkRequest, v1::ListOpenPairsRequest, v1::GetVoterRequest,
               v1::GetViewpointMapRequest, v1::ListRecentBlocksRequest, v1::GetActivityRequest>(routes);
    add_method<v1::SearchStoriesRequest>(routes, [this](OpenCall call) {
      reply_when<v1::SearchStoriesRequest>(std::move(call),
                                           [this] { return index_->archive().unsearchable_items() == 0; });
    });
    add_method<v1::ListActivityRequest>(routes, [this](OpenCall call) {
      const Height height = index_->store().height();
      reply_when<v1::ListActivityRequest>(std::move(call),
                                          [this, height] { return index_->archive().activity_height() >= height; });
    });
    add_method<v1::WaitForChangeRequest>(routes, [this](OpenCall call) { wait(std::move(call)); });
    routes.add_pages(std::string(feed_path), [this](const PageRequest& request) {
      return index_ ? front_page_feed(*index_, request) : Page{.status = 404, .body = no_index().error().detail};
    });
    routes.on_stop([this] {
      threads_.stop();
      waiting_.clear();
    });
  }

  void wake() override {
    if (index_) index_->wake();
  }

  void purge(std::span<const ItemId> items) override {
    if (index_) index_->purge(items);
  }

 private:
  struct Waiter {
    OpenCall call;
    TaskQueue::Timer timer;
  };

  template <class Request>
  void add_method(Routes& routes, std::function<void(OpenCall)> handle) {
    routes.add_deferred<Request>([this, handle = std::move(handle)](OpenCall call) {
      if (!index_) return call->finish(no_index());
      threads_.post([handle, call = std::move(call)]() mutable { handle(std::move(call)); });
    });
  }

  template <class... Requests>
  void add_prompt(Routes& routes) {
    (add_method<Requests>(routes, [this](OpenCall call) { reply<Requests>(*call); }), ...);
  }

  template <class Request>
  void reply(Call& call) {
    call.answer(answer(*index_, call.request<Request>()));
  }

  template <class Request>
  void reply_when(OpenCall call, const std::function<bool()>& is_ready, int polls = archive_polls) {
    if (polls == 0 || is_ready()) return reply<Request>(*call);
    threads_.post_after(archive_poll_interval, [this, call = std::move(call), is_ready, polls]() mutable {
      reply_when<Request>(std::move(call), is_ready, polls - 1);
    });
  }

  void wait(OpenCall call) {
    const auto& request = call->request<v1::WaitForChangeRequest>();
    std::unique_lock lock(waiting_mutex_);
    if (request.wait_ms() == 0 || is_due(request, index_->view().status())) {
      lock.unlock();
      return reply<v1::WaitForChangeRequest>(*call);
    }
    const uint64_t ticket = ++tickets_;
    const std::chrono::milliseconds patience(std::min(request.wait_ms(), max_change_wait_ms));
    waiting_[ticket] = {std::move(call), threads_.post_after(patience, [this, ticket] { release(ticket); })};
  }

  void release(uint64_t ticket) {
    std::unique_lock lock(waiting_mutex_);
    const auto waiter = waiting_.extract(ticket);
    lock.unlock();
    if (waiter.empty()) return;
    threads_.cancel(waiter.mapped().timer);
    reply<v1::WaitForChangeRequest>(*waiter.mapped().call);
  }

  void changed() {
    if (has_changed_.exchange(true)) return;
    threads_.post([this] {
      has_changed_ = false;
      std::vector<uint64_t> due;
      {
        const std::scoped_lock lock(waiting_mutex_);
        if (waiting_.empty()) return;
        const v1::IndexStatus status = index_->view().status();
        for (const auto& [ticket, waiter] : waiting_) {
          if (is_due(waiter.call->request<v1::WaitForChangeRequest>(), status)) due.push_back(ticket);
        }
      }
      for (const uint64_t ticket : due) release(ticket);
    });
  }

  std::mutex waiting_mutex_;
  std::map<uint64_t, Waiter> waiting_;
  uint64_t tickets_ = 0;
  std::atomic<bool> has_changed_ = false;
  TaskQueue threads_;
  std::optional<Index> index_;
};

}  // namespace
}  // namespace crosscheck::node::index

std::unique_ptr<crosscheck::node::ReaderService> crosscheck::node::ReaderService::start(
    const Home& home, const IndexConfig& config, Store& store, const TaskQueue::OnException& on_fault) {
  return std::make_unique<index::RunningReader>(home, config, store, on_fault);
}
