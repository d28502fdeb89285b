// The overlay as its operator and its address book see it.

#include "p2p/overlay.h"

namespace crosscheck::p2p {
namespace {

constexpr uint32_t address_book_version = 1;
constexpr Time one_day = std::chrono::days(1);

}  // namespace

Result<v1::Ban> Overlay::ban(const std::string& subject, Time length, Time now) {
  now_ = now;
  const auto parsed = Reputation::parse_subject(subject);
  CROSSCHECK_TRY(parsed);
  v1::Ban ban;
  ban.set_subject(*parsed);
  ban.set_until_ms((now + length).count());
  ban.set_reason("the operator's choice");
  ban.set_by_operator(true);
  reputation_.ban(ban);
  drop_the_barred();
  return ban;
}

Verdict Overlay::unban(const std::string& subject, Time now) {
  const auto parsed = Reputation::parse_subject(subject);
  CROSSCHECK_TRY(parsed);
  if (reputation_.pardon(*parsed, now)) return {};
  return reject(Code::not_found, "{} is not banned: `crosscheck peers list` shows the bans", *parsed);
}

Verdict Overlay::connect(const PeerAddress& address, Time now) {
  if (address.id == self_) return reject(Code::not_allowed, "that is this node's own id");
  if (address.port == 0) return reject(Code::malformed, "no node listens on port 0");
  if (reputation_.bars(address.id, IpAddress::parse(address.host).value_or(IpAddress{}), true, now)) {
    return reject(Code::not_allowed, "that peer is banned: lift the ban with `crosscheck peers unban`");
  }
  planner_.add_persistent(address);
  for (Link& link : std::views::values(links_)) {
    if (link.node == address.id && !link.is_visit()) link.kind = Link::Kind::trusted;
  }
  return {};
}

v1::GetPeersResponse Overlay::counts() const {
  v1::GetPeersResponse counts;
  counts.set_node_id(self_.hex());
  counts.set_known(static_cast<uint32_t>(discovery_.table().size()));
  for (const Link& link : std::views::values(links_)) {
    if (link.is_peer() && link.dialled) counts.set_outbound(counts.outbound() + 1);
    if (link.is_peer() && !link.dialled) counts.set_inbound(counts.inbound() + 1);
  }
  return counts;
}

v1::ListPeersResponse Overlay::list(Time now) const {
  v1::ListPeersResponse list;
  for (const Link& link : std::views::values(links_)) {
    if (!link.is_peer()) continue;
    v1::ConnectedPeer& peer = *list.add_peers();
    peer.set_node_id(link.node.hex());
    peer.set_ip(link.ip.text());
    peer.set_port(link.dialled ? link.dialled->port : link.listen_port);
    peer.set_outbound(link.dialled.has_value());
    peer.set_trusted(link.kind == Link::Kind::trusted);
    peer.set_connected_ms((now - link.opened).count());
    peer.set_points(std::max(reputation_.points(Reputation::subject_of(link.node), now),
                             reputation_.points(Reputation::subject_of(link.ip), now)));
  }
  for (const v1::Ban& ban : reputation_.bans(now)) *list.add_bans() = ban;
  return list;
}

Bytes Overlay::address_book(Time now) const {
  v1::AddressBook book;
  book.set_format_version(address_book_version);
  for (const RoutingTable::Entry& entry : discovery_.table().entries()) {
    v1::AddressBook::Entry& stored = *book.add_entries();
    *stored.mutable_contact() = encode_contact(entry.contact);
    // Coarse, so that the book seldom changes.
    stored.set_seen_day(static_cast<uint32_t>(entry.seen / one_day));
  }
  for (const v1::Ban& ban : reputation_.bans(now)) *book.add_bans() = ban;
  return book.SerializeAsString();
}

Verdict Overlay::load_address_book(ByteView bytes, Time now) {
  v1::AddressBook book;
  const bool parsed = book.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  if (parsed && book.format_version() > address_book_version) {
    return reject(Code::not_allowed, "it has format {}, and this node reads only {}", book.format_version(),
                  address_book_version);
  }
  const auto is_sound_entry = [](const auto& entry) { return decode_contact(entry.contact()).has_value(); };
  const auto is_sound_ban = [](const v1::Ban& ban) { return Reputation::parse_subject(ban.subject()).has_value(); };
  if (!parsed || book.format_version() == 0 || !std::ranges::all_of(book.entries(), is_sound_entry) ||
      !std::ranges::all_of(book.bans(), is_sound_ban)) {
    return reject(Code::malformed, "it is damaged");
  }
  for (const auto& entry : book.entries()) {
    discovery_.remember(*decode_contact(entry.contact()), std::min(now, entry.seen_day() * one_day));
  }
  for (const v1::Ban& ban : book.bans()) reputation_.ban(ban);
  return {};
}

}  // namespace crosscheck::p2p
