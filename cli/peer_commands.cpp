#include "cli/commands.h"
#include "cli/options.h"
#include "crosscheck/v1/peers.pb.h"

namespace crosscheck::cli {
namespace {

struct PeerOptions : NodeOptions {
  std::string subject;
  uint32_t hours = 24;
};

template <class Request>
auto ask_as_operator(const NodeOptions& options, const Request& request)
    -> decltype(options.connect().value()->call(request)) {
  const auto node = options.connect_as_operator();
  CROSSCHECK_TRY(node);
  return (*node)->call(request);
}

Result<Report> show_peer_counts(const NodeOptions& options) {
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  const auto counts = (*node)->call(v1::GetPeersRequest());
  CROSSCHECK_TRY(counts);
  return Report{{{"node_id", counts->node_id()},
                 {"outbound", counts->outbound()},
                 {"inbound", counts->inbound()},
                 {"known", counts->known()}},
                table({{"Node id", counts->node_id()},
                       {"Peers", fmt::format("{} outbound, {} inbound", counts->outbound(), counts->inbound())},
                       {"Address book", counted(counts->known(), "node")}})};
}

boost::json::object ban_json(const v1::Ban& ban) {
  return {{"subject", ban.subject()},
          {"until_ms", ban.until_ms()},
          {"reason", ban.reason()},
          {"by_operator", ban.by_operator()}};
}

std::string time_left_of(const v1::Ban& ban) {
  using std::chrono::milliseconds;
  const auto now = std::chrono::duration_cast<milliseconds>(std::chrono::system_clock::now().time_since_epoch());
  return duration_text(std::max(milliseconds(ban.until_ms()), now) - now);
}

Result<Report> list_peers(const NodeOptions& options) {
  const auto list = ask_as_operator(options, v1::ListPeersRequest());
  CROSSCHECK_TRY(list);
  boost::json::array peers;
  std::vector<std::vector<std::string>> peer_rows{{"Node id", "Address", "Link", "For", "Points"}};
  for (const v1::ConnectedPeer& peer : list->peers()) {
    const std::string address =
        peer.port() == 0 ? peer.ip() : node::Endpoint{peer.ip(), static_cast<uint16_t>(peer.port())}.text();
    peers.push_back({{"node_id", peer.node_id()},
                     {"address", address},
                     {"outbound", peer.outbound()},
                     {"trusted", peer.trusted()},
                     {"connected_ms", peer.connected_ms()},
                     {"points", peer.points()}});
    peer_rows.push_back({peer.node_id(), address,
                         fmt::format("{}{}", peer.outbound() ? "out" : "in", peer.trusted() ? ", trusted" : ""),
                         duration_text(std::chrono::milliseconds(peer.connected_ms())), std::to_string(peer.points())});
  }
  boost::json::array bans;
  std::vector<std::vector<std::string>> ban_rows{{"Banned", "Ends in", "Reason"}};
  for (const v1::Ban& ban : list->bans()) {
    bans.push_back(ban_json(ban));
    ban_rows.push_back({ban.subject(), time_left_of(ban), ban.reason()});
  }
  std::string text = peers.empty() ? "No peer is connected.\n" : table(peer_rows);
  if (!bans.empty()) text += '\n' + table(ban_rows);
  return Report{{{"peers", std::move(peers)}, {"bans", std::move(bans)}}, std::move(text)};
}

Result<Report> run_ban(const PeerOptions& options) {
  v1::BanPeerRequest request;
  request.set_subject(options.subject);
  request.set_hours(options.hours);
  const auto answer = ask_as_operator(options, request);
  CROSSCHECK_TRY(answer);
  return Report{ban_json(answer->ban()),
                fmt::format("Banned {} for {}.\n", answer->ban().subject(), counted(options.hours, "hour"))};
}

Result<Report> run_unban(const PeerOptions& options) {
  v1::UnbanPeerRequest request;
  request.set_subject(options.subject);
  CROSSCHECK_TRY(ask_as_operator(options, request));
  return Report{{{"subject", options.subject}}, "The ban is lifted.\n"};
}

Result<Report> run_connect(const PeerOptions& options) {
  v1::ConnectPeerRequest request;
  request.set_peer(options.subject);
  CROSSCHECK_TRY(ask_as_operator(options, request));
  return Report{
      {{"peer", options.subject}},
      "The node now dials that peer, and keeps it until the node stops. Add it to peers.persistent to keep it "
      "longer.\nSee whether it answered with: crosscheck peers list\n"};
}

}  // namespace

void add_peer_commands(Command program) {
  auto peers = program.add({"peers", "Show a node's id and peers; as its operator, list, ban or add them",
                            "crosscheck peers\ncrosscheck peers list --home mynode"});
  auto& options = with_options<NodeOptions>(peers);
  peers.run([&options] { return show_peer_counts(options); });

  auto list = peers.add({"list", "List the connected peers and the bans", "crosscheck peers list --home mynode"});
  auto& list_options = with_options<NodeOptions>(list);
  list.run([&list_options] { return list_peers(list_options); });

  auto ban =
      peers.add({"ban", "Drop a node or an IP address, and keep it out", "crosscheck peers ban NODE_ID --hours 48"});
  auto& ban_options = with_options<PeerOptions>(ban);
  ban.option("subject", ban_options.subject, "A node id or an IP address").required();
  ban.number("--hours", ban_options.hours, "How long", 1, 1'000'000);
  ban.run([&ban_options] { return run_ban(ban_options); });

  auto unban = peers.add({"unban", "Lift a ban", "crosscheck peers unban NODE_ID"});
  auto& unban_options = with_options<PeerOptions>(unban);
  unban.option("subject", unban_options.subject, "A node id or an IP address").required();
  unban.run([&unban_options] { return run_unban(unban_options); });

  auto connect = peers.add(
      {"connect", "Dial a peer, and keep it until the node stops", "crosscheck peers connect NODE_ID@HOST:7600"});
  auto& connect_options = with_options<PeerOptions>(connect);
  connect.option("peer", connect_options.subject, "As NODE_ID@HOST:PORT").required();
  connect.run([&connect_options] { return run_connect(connect_options); });
}

}  // namespace crosscheck::cli
