#include "p2p/reputation.h"

#include <algorithm>

namespace crosscheck::p2p {

Result<std::string> Reputation::parse_subject(const std::string& text) {
  if (const auto node = NodeId::parse(from_hex(text).value_or(""))) return subject_of(*node);
  if (const auto ip = IpAddress::parse(text)) return subject_of(*ip);
  return reject(Code::malformed, "{:?} is neither a node id of 64 hex digits nor an IP address", text.substr(0, 80));
}

bool Reputation::blame(const NodeId& node, const IpAddress& ip, const std::string& reason, Time now) {
  const bool host_banned = ip.scope() == Scope::global && add_points(subject_of(ip), reason, now);
  return add_points(subject_of(node), reason, now) || host_banned;
}

bool Reputation::add_points(const std::string& subject, const std::string& reason, Time now) {
  constexpr size_t max_reason_bytes = 200;
  if (forgiven_.size() >= max_records && !forgiven_.contains(subject)) {
    forgiven_.erase(std::ranges::min_element(forgiven_, {}, [](const auto& score) { return score.second; }));
  }
  Time& forgiven = forgiven_[subject];
  forgiven = std::max(forgiven, now) + breach_points * point_life;
  if (points(subject, now) < ban_points || find_ban(subject, now) != nullptr) return false;
  v1::Ban earned;
  earned.set_subject(subject);
  earned.set_until_ms((now + ban_length).count());
  // A reason may quote the peer, and Protobuf takes only UTF-8.
  std::string& plain = *earned.mutable_reason() = reason.substr(0, max_reason_bytes);
  std::ranges::replace_if(plain, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
  ban(std::move(earned));
  return true;
}

void Reputation::ban(v1::Ban ban) {
  v1::Ban& kept = bans_[ban.subject()];
  kept = std::move(ban);
  if (bans_.size() <= max_records) return;
  bans_.erase(std::ranges::min_element(
      bans_, {}, [](const auto& entry) { return std::pair(entry.second.by_operator(), entry.second.until_ms()); }));
}

bool Reputation::pardon(const std::string& subject, Time now) {
  const bool was_banned = find_ban(subject, now) != nullptr;
  forgiven_.erase(subject);
  bans_.erase(subject);
  return was_banned;
}

const v1::Ban* Reputation::find_ban(const std::string& subject, Time now) const {
  const auto found = bans_.find(subject);
  return found != bans_.end() && found->second.until_ms() > now.count() ? &found->second : nullptr;
}

bool Reputation::bars(const NodeId& node, const IpAddress& ip, bool is_trusted, Time now) const {
  if (bans_.empty()) return false;
  return std::ranges::any_of(std::array{subject_of(node), subject_of(ip)}, [&](const std::string& subject) {
    const v1::Ban* ban = find_ban(subject, now);
    return ban != nullptr && (ban->by_operator() || !is_trusted);
  });
}

unsigned Reputation::points(const std::string& subject, Time now) const {
  const auto found = forgiven_.find(subject);
  if (found == forgiven_.end() || found->second <= now) return 0;
  return static_cast<unsigned>((found->second - now + point_life - Time{1}) / point_life);
}

}  // namespace crosscheck::p2p
