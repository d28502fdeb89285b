#include "p2p/sim/internet.h"

#include "core/hash.h"

namespace crosscheck::p2p::sim {
namespace {

constexpr Time unanswered_call_time{4000};
constexpr uint64_t silent_link_ticks = 150;

}  // namespace

Internet::Host::Host(Internet& internet, const Contact& given_contact, OverlaySettings given_settings)
    : contact(given_contact), settings(std::move(given_settings)), internet_(&internet) {}

void Internet::Host::start() {
  Wires& wires = *this;
  TransportListener& listener = *this;
  overlay.emplace(contact.id, settings, wires, listener, internet_->timeline_.below(UINT64_MAX), internet_->now());
}

Bytes Internet::Host::stop() {
  Bytes book = overlay->address_book(internet_->now());
  while (!wires_.empty()) hang_up(wires_.begin()->first, "");
  overlay.reset();
  peers.clear();
  return book;
}

PeerId Internet::Host::dial(const PeerAddress& address, bool is_visit) {
  const PeerId link{internet_->next_link_++};
  dialled.push_back(address);
  wires_[link] = nullptr;
  internet_->timeline_.after(3 * delay, [=, this] { internet_->answer_call(*this, link, address, is_visit); });
  return link;
}

void Internet::Host::write(PeerId link, Channel channel, SharedBytes message) {
  Host* to = far_end(*this, link);
  if (to == nullptr || to->side != side) return;
  if (v1::DiscoveryMessage parsed; tamper && channel == Channel::discovery && parsed.ParseFromString(*message)) {
    tamper(parsed);
    message = std::make_shared<const Bytes>(parsed.SerializeAsString());
  }
  internet_->timeline_.after(delay, [=, this] {
    if (to->wires_.contains(link)) to->overlay->received(link, channel, message, internet_->now());
  });
}

void Internet::Host::hang_up(PeerId link, const std::string& /*reason*/) {
  if (Host* other = far_end(*this, link)) internet_->close_after(delay, *other, link, "it closed the connection");
  wires_.erase(link);
}

void Internet::Host::greet(PeerId link, const Host& other, bool is_visit) {
  const uint16_t listed_port = other.settings.discovers ? other.contact.port : 0;
  overlay->greeted(link, other.contact.id, other.contact.ip, {"", listed_port, is_visit}, internet_->now());
}

Internet::Internet(uint64_t seed) : timeline_(seed) { tick(); }

Internet::Host& Internet::add(const std::string& ip, OverlaySettings settings) {
  Contact contact{
      {Hasher().add_integer(timeline_.below(UINT64_MAX)).finish().bytes}, IpAddress::parse(ip).value(), port};
  for (const Host& other : hosts) contact.port += other.contact.ip == contact.ip ? 1 : 0;
  Host& host = hosts.emplace_back(*this, contact, std::move(settings));
  host.start();
  return host;
}

void Internet::run_for(Time duration) {
  for (const Time end = now() + duration; now() < end;) timeline_.step(end);
}

void Internet::tick() {
  const bool ends_silent_links = ++ticks_ % silent_link_ticks == 0;
  for (Host& host : hosts) {
    if (host.overlay) host.overlay->tick(now());
    if (!ends_silent_links) continue;
    for (const auto& [link, other] : host.wires_) {
      if (other != nullptr && other->side != host.side) close_after(Time{0}, host, link, "it went silent");
    }
  }
  timeline_.after(Overlay::tick_interval, [this] { tick(); });
}

void Internet::answer_call(Host& caller, PeerId link, const PeerAddress& address, bool is_visit) {
  if (!caller.wires_.contains(link)) return;
  const Contact wanted{address.id, IpAddress::parse(address.host).value_or(IpAddress{}), address.port};
  const auto callee = std::ranges::find(hosts, wanted, &Host::contact);
  if (callee == hosts.end() || !callee->overlay || !callee->takes_calls || callee->side != caller.side) {
    return close_after(unanswered_call_time, caller, link, "it does not answer");
  }
  if (!callee->overlay->admits(caller.contact.ip, now())) return close_after(delay, caller, link, "it hung up");
  caller.wires_[link] = &*callee;
  callee->wires_[link] = &caller;
  callee->greet(link, caller, is_visit);
  caller.greet(link, *callee, false);
}

void Internet::close_after(Time wait, Host& host, PeerId link, const std::string& reason) {
  timeline_.after(wait, [this, &host, link, reason] {
    if (host.wires_.erase(link) > 0) host.overlay->closed(link, reason, now());
  });
}

Internet::Host* Internet::far_end(const Host& host, PeerId link) {
  const auto found = host.wires_.find(link);
  return found == host.wires_.end() ? nullptr : found->second;
}

}  // namespace crosscheck::p2p::sim
