#include "node/peers/routes.h"

#include <future>

#include "node/peers/settings.h"
#include "p2p/overlay.h"

namespace crosscheck::node {
namespace {

constexpr uint32_t usual_ban_hours = 24;

/// `method` runs on the transport's thread, which never blocks, so the wait is short.
template <class Request, class Method>
void add_overlay_route(Routes& routes, p2p::Transport& transport, Method method) {
  using Answer = Result<ResponseTo<Request>>;
  routes.add<Request>([&transport, method](const Request& request) -> Answer {
    const auto promise = std::make_shared<std::promise<Answer>>();
    auto answer = promise->get_future();
    transport.with_overlay(
        [=](p2p::Overlay& overlay, p2p::Time now) { promise->set_value(method(request, overlay, now)); });
    if (answer.wait_for(std::chrono::seconds(5)) == std::future_status::ready) return answer.get();
    return reject(Code::unavailable, "the node is starting or stopping: try again");
  });
}

Result<v1::BanPeerResponse> ban_peer(const v1::BanPeerRequest& request, p2p::Overlay& overlay, p2p::Time now) {
  const std::chrono::hours length(request.hours() == 0 ? usual_ban_hours : request.hours());
  auto ban = overlay.ban(request.subject(), length, now);
  CROSSCHECK_TRY(ban);
  v1::BanPeerResponse response;
  *response.mutable_ban() = std::move(*ban);
  return response;
}

Result<v1::UnbanPeerResponse> unban_peer(const v1::UnbanPeerRequest& request, p2p::Overlay& overlay, p2p::Time now) {
  CROSSCHECK_TRY(overlay.unban(request.subject(), now));
  return {};
}

Result<v1::ConnectPeerResponse> connect_peer(const v1::ConnectPeerRequest& request, p2p::Overlay& overlay,
                                             p2p::Time now) {
  const auto peer = NamedPeer::parse(request.peer());
  CROSSCHECK_TRY(peer);
  CROSSCHECK_TRY(overlay.connect(address_of(*peer), now));
  return {};
}

}  // namespace

void add_peer_routes(Routes& routes, p2p::Transport& transport) {
  add_overlay_route<v1::GetPeersRequest>(
      routes, transport, [](const auto& /*request*/, p2p::Overlay& overlay, p2p::Time) { return overlay.counts(); });
  add_overlay_route<v1::ListPeersRequest>(
      routes, transport,
      [](const auto& /*request*/, p2p::Overlay& overlay, p2p::Time now) { return overlay.list(now); });
  add_overlay_route<v1::BanPeerRequest>(routes, transport, ban_peer);
  add_overlay_route<v1::UnbanPeerRequest>(routes, transport, unban_peer);
  add_overlay_route<v1::ConnectPeerRequest>(routes, transport, connect_peer);
}

}  // namespace crosscheck::node
