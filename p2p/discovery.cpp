#include "p2p/discovery.h"

#include <spdlog/spdlog.h>

#include "core/hash.h"

namespace crosscheck::p2p {
namespace {

constexpr Time longest_refresh_wait = std::chrono::minutes(2);
/// While the node knows nobody who answers.
constexpr Time lonely_refresh_wait = std::chrono::seconds(5);
constexpr Time forgotten_after = std::chrono::days(14);
constexpr size_t seeds_per_refresh = 4;

Located locate(const Contact& contact) { return {position_of(contact.id), contact}; }

}  // namespace

Position position_of(const NodeId& node) {
  static const Hasher tag = Hasher::tagged("crosscheck/node-position");
  return Hasher(tag).add(node).finish();
}

v1::Contact encode_contact(const Contact& contact) {
  v1::Contact wire;
  wire.set_node_id(contact.id.str());
  wire.set_ip(Bytes(contact.ip.packed()));
  wire.set_port(contact.port);
  return wire;
}

Result<Contact> decode_contact(const v1::Contact& wire) {
  const auto id = NodeId::parse(wire.node_id());
  const auto ip = IpAddress::unpack(wire.ip());
  if (!id || !ip || wire.port() == 0 || wire.port() > UINT16_MAX) {
    return reject(Code::malformed, "it names a node with a malformed address");
  }
  return Contact{*id, *ip, static_cast<uint16_t>(wire.port())};
}

Discovery::Discovery(const NodeId& self, const OverlaySettings& settings, Courier& courier, uint64_t seed, Time now)
    : self_(self),
      settings_(&settings),
      courier_(&courier),
      random_(seed),
      table_(position_of(self)),
      next_refresh_(now) {}

bool Discovery::may_list(const Contact& contact) const {
  const Scope scope = contact.ip.scope();
  return settings_->discovers && contact.id != self_ && !settings_->private_ids.contains(contact.id) &&
         (settings_->stays_on_loopback ? scope == Scope::loopback : scope != Scope::unusable);
}

bool Discovery::knows_a_live_node() const {
  return !std::ranges::all_of(table_.entries(), &RoutingTable::Entry::is_failing);
}

void Discovery::remember(const Contact& contact, Time seen) {
  if (may_list(contact)) table_.confirm(locate(contact), seen);
}

void Discovery::greeted(const Link& link, Time now) {
  const Located node = locate({link.node, link.ip, link.dialled ? link.dialled->port : link.listen_port});
  if (link.listen_port == 0) return table_.remove(node.position);
  if (!may_list(node.contact)) return;
  if (link.dialled) {
    if (!knows_a_live_node()) next_refresh_ = now;
    table_.confirm(node, now);
    return;
  }
  const RoutingTable::Entry* known = table_.find(node.position);
  if (known != nullptr && known->contact == node.contact) {
    table_.confirm(node, now);
  } else if (table_.has_place_for(node)) {
    courier_->probe(node.contact.address());
  }
}

void Discovery::unreachable(const PeerAddress& address, const std::string& reason, Time now) {
  for (Question& question : std::views::values(questions_)) {
    if (question.asked.contact.id == address.id && question.asked.contact.address() == address) question.deadline = now;
  }
  if (std::ranges::count(settings_->seeds, address) > 0 &&
      std::exchange(seed_failures_[address.id], reason) != reason) {
    spdlog::warn("cannot reach the seed {}:{}, and will try again: {}", address.host, address.port, reason);
  }
  // A failure at another address says nothing about the node: anyone can name one.
  const Position position = position_of(address.id);
  const RoutingTable::Entry* known = table_.find(position);
  if (known == nullptr || known->contact.address() != address) return;
  table_.mark_failing(position);
  if (now > known->seen + forgotten_after && knows_a_live_node()) table_.remove(position);
}

Result<SharedBytes> Discovery::receive(const NodeId& sender, const IpAddress& ip, ByteView bytes, Time now) {
  v1::DiscoveryMessage message;
  if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    if (const auto target = Position::parse(message.target())) return answer(message.number(), *target, sender, ip);
    if (message.has_nearest()) {
      CROSSCHECK_TRY(take_answer(message, sender, ip, now));
      return nullptr;
    }
  }
  return reject(Code::malformed, "it sent a malformed discovery message");
}

SharedBytes Discovery::answer(uint64_t number, const Position& target, const NodeId& asker, const IpAddress& ip) const {
  v1::DiscoveryMessage message;
  message.set_number(number);
  v1::Contacts& nearest = *message.mutable_nearest();
  const auto may_tell = [&](const RoutingTable::Entry& entry) {
    return !entry.is_failing && entry.contact.id != asker && may_share(entry.contact.ip, ip);
  };
  for (const Located& node : table_.nearest(target, may_tell)) *nearest.add_contacts() = encode_contact(node.contact);
  return std::make_shared<const Bytes>(message.SerializeAsString());
}

Verdict Discovery::take_answer(const v1::DiscoveryMessage& message, const NodeId& sender, const IpAddress& ip,
                               Time now) {
  if (std::cmp_greater(message.nearest().contacts_size(), RoutingTable::bucket_size)) {
    return reject(Code::oversized, "it named over {} nodes at once", RoutingTable::bucket_size);
  }
  std::vector<Located> told;
  for (const v1::Contact& wire : message.nearest().contacts()) {
    const auto contact = decode_contact(wire);
    CROSSCHECK_TRY(contact);
    if (may_list(*contact) && may_share(contact->ip, ip)) told.push_back(locate(*contact));
  }
  const auto found = questions_.find(message.number());
  if (found == questions_.end() || found->second.asked.contact.id != sender) return {};
  const Question question = questions_.extract(found).mapped();
  // Behind a proxy a stranger's call seems to come from nearby, so the address that it is known at counts as well.
  std::erase_if(told, [&](const Located& node) { return !may_share(node.contact.ip, question.asked.contact.ip); });
  searches_.at(question.search).lookup.answered(question.asked, told);
  advance(question.search, now);
  return {};
}

void Discovery::tick(Time now) {
  for (auto next = questions_.begin(); next != questions_.end();) {
    const auto current = next++;
    if (current->second.deadline > now) continue;
    const Question question = questions_.extract(current).mapped();
    searches_.at(question.search).lookup.failed(question.asked);
    advance(question.search, now);
  }
  if (settings_->discovers && now >= next_refresh_) refresh(now);
}

void Discovery::refresh(Time now) {
  const bool is_lonely = !knows_a_live_node();
  next_refresh_ = now + (is_lonely ? std::min(refresh_wait_, lonely_refresh_wait) : refresh_wait_);
  refresh_wait_ = std::min(2 * refresh_wait_, is_lonely ? lonely_refresh_wait : longest_refresh_wait);

  // Seeds are spared once the table can stand without them.
  const auto& seeds = settings_->seeds;
  if (is_lonely || table_.size() < RoutingTable::bucket_size) {
    const uint64_t first = random_() % std::max<size_t>(seeds.size(), 1);
    for (size_t step = 0; step < std::min(seeds.size(), seeds_per_refresh); ++step) {
      if (const PeerAddress& seed = seeds[(first + step) % seeds.size()]; seed.id != self_) courier_->probe(seed);
    }
  }
  if (table_.size() == 0) return;
  // The dead must be found out, or their places would never come free.
  const auto entries = table_.entries();
  courier_->probe(
      (*std::ranges::next(entries.begin(), static_cast<ptrdiff_t>(random_() % table_.size()))).contact.address());
  // A search for its own position makes a node known to its neighbours; a random one fills the far buckets.
  const Position target = refreshes_++ % 2 == 0 ? position_of(self_) : Hasher().add_integer(random_()).finish();
  find_nearest(target, {}, now);
}

bool Discovery::find_nearest(const Position& target, Found found, Time now) {
  if (searches_.size() >= max_lookups) return false;
  const bool is_lonely = !knows_a_live_node();
  const auto start = table_.nearest(target, [&](const auto& entry) { return is_lonely || !entry.is_failing; });
  const uint64_t number = next_number_++;
  searches_.emplace(number, Search{Lookup(target, start), std::move(found)});
  advance(number, now);
  return true;
}

void Discovery::advance(uint64_t search, Time now) {
  Lookup& lookup = searches_.at(search).lookup;
  for (const Located& node : lookup.next()) {
    v1::DiscoveryMessage message;
    message.set_number(next_number_++);
    message.set_target(lookup.target().str());
    questions_.emplace(message.number(), Question{search, node, now + question_timeout});
    courier_->deliver(node.contact.address(), Channel::discovery,
                      std::make_shared<const Bytes>(message.SerializeAsString()));
  }
  if (!lookup.is_done()) return;
  const Search done = std::move(searches_.extract(search).mapped());
  if (done.found) done.found(done.lookup.nearest());
}

}  // namespace crosscheck::p2p
