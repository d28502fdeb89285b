#pragma once

#include <map>
#include <ranges>

#include "crosscheck/v1/discovery.pb.h"
#include "p2p/address.h"
#include "p2p/network.h"

namespace crosscheck::p2p {

/// Points for misbehaviour, and bans.
///
/// One breach ends a connection and no more, since an honest node with a damaged disk can commit one. A second soon
/// after brings a ban. Ids are free, so a global address earns the points too. Slowness earns none.
class Reputation {
 public:
  static constexpr unsigned breach_points = 60;
  static constexpr unsigned ban_points = 100;
  /// One point is forgiven in this time.
  static constexpr Time point_life = std::chrono::minutes(1);
  static constexpr Time ban_length = std::chrono::hours(1);
  /// Of scores, and of bans. The one that would end first makes way, and an operator's ban last of all.
  static constexpr size_t max_records = 4096;

  static std::string subject_of(const NodeId& node) { return node.hex(); }
  static std::string subject_of(const IpAddress& ip) { return ip.host().text(); }
  static Result<std::string> parse_subject(const std::string& text);

  /// Says whether that brought a ban.
  bool blame(const NodeId& node, const IpAddress& ip, const std::string& reason, Time now);
  void ban(v1::Ban ban);
  /// False if the subject had no ban.
  bool pardon(const std::string& subject, Time now);

  /// Null unless one is in force.
  const v1::Ban* find_ban(const std::string& subject, Time now) const;
  /// Only the operator's bans hold against a trusted node.
  bool bars(const NodeId& node, const IpAddress& ip, bool is_trusted, Time now) const;
  unsigned points(const std::string& subject, Time now) const;
  auto bans(Time now) const {
    return bans_ | std::views::values |
           std::views::filter([now](const v1::Ban& ban) { return ban.until_ms() > now.count(); });
  }

 private:
  bool add_points(const std::string& subject, const std::string& reason, Time now);

  /// When all of a subject's points will be forgiven.
  std::map<std::string, Time> forgiven_;
  std::map<std::string, v1::Ban> bans_;
};

}  // namespace crosscheck::p2p
