#pragma once

#include "p2p/links.h"

namespace crosscheck::p2p {

/// Rations handshakes, before any cryptography is spent on them. A host is limited first, then its subnet, so that
/// neither can use up what all callers share. Loopback has only the shared limit.
class Doorman {
 public:
  bool admits(const IpAddress& ip, Time now);

 private:
  std::map<IpAddress, RateLimit<2, 16>> hosts_;
  std::map<IpAddress, RateLimit<20, 64>> subnets_;
  RateLimit<200, 400> all_;
  Time next_sweep_{0};
};

/// Whether an ordinary caller gets a slot. It never takes one that this node dials for.
Verdict check_inbound_room(const Links& links, const IpAddress& ip, size_t max_inbound);

/// The visit that must end before there is room for one more: the idlest from the same subnet, or of all. Nothing if
/// there is room.
std::optional<PeerId> visit_in_the_way(const Links& links, const Link& visit);

}  // namespace crosscheck::p2p
