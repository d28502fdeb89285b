#include "node/user_services.h"

#include "node/api/routes.h"
#include "node/api/task_queue.h"
#include "node/export/state_scans.h"
#include "node/moderation/moderator.h"
#include "node/sponsor/faucet.h"
#include "node/sponsor/opening_keeper.h"
#include "node/sponsor/sponsor_key.h"

namespace crosscheck::node {
namespace {

class RunningUserServices final : public UserServices {
 public:
  RunningUserServices(const Home& home, const SecretKey& sponsor, Store& store, Submitter& submitter,
                      PurgeListener on_purge, const TaskQueue::OnException& on_fault)
      : store_(&store),
        sponsor_(sponsor.address()),
        faucet_(sponsor, submitter),
        openings_(sponsor, store, submitter),
        moderator_(home, store, std::move(on_purge)),
        scans_(store),
        reveal_thread_(1, on_fault),
        sponsor_thread_(1, on_fault),
        moderation_thread_(2, on_fault) {}

  Verdict start(Submitter& submitter) {
    CROSSCHECK_TRY(moderator_.load());
    submitter.on_commit([this](const SharedCommit& /*committed*/) {
      if (reveals_queued_.exchange(true)) return;
      reveal_thread_.post([this] {
        reveals_queued_ = false;
        openings_.reveal_due();
      });
    });
    moderation_thread_.post([this] { tidy(); });
    return {};
  }

  void add_to(Routes& routes) override {
    constexpr size_t id_list_bytes = size_t{1} << 20U;
    routes.add<v1::GetSponsorRequest>([this](const auto& request) { return describe_sponsor(request); });
    add_slow<v1::RequestTokensRequest>(routes, sponsor_thread_, [this](const auto& request, const Caller& caller) {
      return faucet_.request(*store_->snapshot(), request.address(), remote_address(caller), now());
    });
    add_slow<v1::HoldOpeningRequest>(routes, sponsor_thread_, [this](const auto& request, const Caller& /*caller*/) {
      return openings_.hold(request.opening());
    });

    add_slow<v1::PurgeItemsRequest>(
        routes, moderation_thread_,
        [this](const auto& request, const Caller& /*caller*/) { return moderator_.purge(request); }, id_list_bytes);
    add_slow<v1::AllowItemsRequest>(
        routes, moderation_thread_,
        [this](const auto& request, const Caller& /*caller*/) { return moderator_.allow(request); }, id_list_bytes);
    routes.add<v1::ListDeniedItemsRequest>([this](const auto& request) { return moderator_.list(request); });

    routes.add<v1::OpenScanRequest>(
        [this](const auto& /*request*/, const Caller& caller) { return scans_.open(remote_address(caller), now()); });
    routes.add<v1::ScanStateRequest>([this](const auto& request) { return scans_.read(request, now()); });
    routes.add<v1::CloseScanRequest>([this](const auto& request) {
      scans_.close(request.scan());
      return Result<v1::CloseScanResponse>();
    });
    routes.on_stop([this] {
      for (TaskQueue* thread : {&reveal_thread_, &sponsor_thread_, &moderation_thread_}) thread->stop();
    });
  }

 private:
  static std::chrono::steady_clock::time_point now() { return std::chrono::steady_clock::now(); }
  static std::string remote_address(const Caller& caller) { return caller.is_loopback ? "" : caller.address; }

  /// For a method that waits on the disk or the mempool, which the API's own threads must not.
  template <class Request, class Handler>
  static void add_slow(Routes& routes, TaskQueue& thread, Handler handler, size_t max_bytes = usual_request_bytes) {
    const auto defer = [&thread, handler](OpenCall call) {
      thread.post([handler, call = std::move(call)] {
        call->answer(handler(call->template request<Request>(), call->caller()));
      });
    };
    routes.add_deferred<Request>(defer, max_bytes);
  }

  Result<v1::GetSponsorResponse> describe_sponsor(const v1::GetSponsorRequest& request) {
    const auto account = Address::parse(request.address());
    if (!account && !request.address().empty()) return reject(Code::malformed, "an address has 32 bytes");
    const auto state = store_->snapshot();
    v1::GetSponsorResponse response;
    response.set_sponsor(sponsor_.str());
    if (faucet_.check_open(*state)) response.set_grant(Faucet::grant.units);
    response.set_takes_openings(openings_.check_room(*state).has_value());
    if (!account) return response;
    for (const uint64_t cycle : openings_.cycles_held_for(*account)) response.add_held_cycles(cycle);
    return response;
  }

  void tidy() {
    scans_.close_stale(now());
    store_->blobs().scrub();
    moderation_thread_.post_after(std::chrono::milliseconds(250), [this] { tidy(); });
  }

  Store* store_;
  Address sponsor_;
  Faucet faucet_;
  OpeningKeeper openings_;
  Moderator moderator_;
  StateScans scans_;
  std::atomic<bool> reveals_queued_ = false;
  /// Apart, so that neither a crowd of callers nor a long scrub makes a reveal late.
  TaskQueue reveal_thread_;
  TaskQueue sponsor_thread_;
  TaskQueue moderation_thread_;
};

}  // namespace

Result<std::unique_ptr<UserServices>> UserServices::start(const Home& home, Store& store, Submitter& submitter,
                                                          PurgeListener on_purge,
                                                          const std::function<void(const std::exception&)>& on_fault) {
  const auto sponsor = load_sponsor_key(home);
  CROSSCHECK_TRY(sponsor);
  auto services =
      std::make_unique<RunningUserServices>(home, *sponsor, store, submitter, std::move(on_purge), on_fault);
  CROSSCHECK_TRY(services->start(submitter));
  return services;
}

}  // namespace crosscheck::node
