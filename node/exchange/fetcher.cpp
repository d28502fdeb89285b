#include "node/exchange/fetcher.h"

#include <algorithm>

namespace crosscheck::node {

void Fetcher::peer_up(p2p::PeerId peer, p2p::Time now) {
  peers_.insert(peer);
  shelf_->restart_inquiries();
  tick(now);
}

void Fetcher::peer_down(p2p::PeerId peer) {
  peers_.erase(peer);
  planner_.peer_down(peer);
}

Result<size_t> Fetcher::receive(p2p::PeerId peer, const v1::ExchangeMessage& message, p2p::Time now) {
  const size_t list_bytes = message.inquiry().size() + message.offer().size() + message.request().size();
  const size_t cost_bytes = list_bytes / shelf_->key_bytes() * key_cost_bytes + message.delivery().content().size();
  if (message.has_request()) {
    const auto served_bytes = serve_request(peer, message.request());
    CROSSCHECK_TRY(served_bytes);
    return cost_bytes + *served_bytes;
  }
  if (message.has_inquiry()) {
    CROSSCHECK_TRY(answer_inquiry(peer, message.inquiry()));
    return cost_bytes;
  }
  CROSSCHECK_TRY(message.has_offer() ? note_offer(peer, message.offer())
                                     : take_delivery(peer, message.delivery(), now));
  request_what_is_due(now);
  return cost_bytes;
}

void Fetcher::tick(p2p::Time now) {
  planner_.expire(now);
  now_lacking(shelf_->due_inquiries(now));
  request_what_is_due(now);
}

void Fetcher::now_lacking(std::span<const Bytes> keys) { send_list(peers_, List::inquiry, keys); }

void Fetcher::now_held(std::span<const Bytes> keys) {
  no_longer_wanted(keys);
  send_list(peers_, List::offer, keys);
}

void Fetcher::no_longer_wanted(std::span<const Bytes> keys) {
  for (const Bytes& key : keys) planner_.forget(key);
}

Result<std::vector<Bytes>> Fetcher::split_keys(ByteView list, size_t most) const {
  const size_t length = shelf_->key_bytes();
  if (list.size() % length != 0) return reject(Code::malformed, "a list of keys ends within a key");
  if (list.size() / length > most) return reject(Code::oversized, "a list has over {} keys", most);
  std::vector<Bytes> keys;
  for (; !list.empty(); list.remove_prefix(length)) keys.emplace_back(list.substr(0, length));
  return keys;
}

Verdict Fetcher::answer_inquiry(p2p::PeerId peer, ByteView list) {
  auto keys = split_keys(list, max_listed_keys);
  CROSSCHECK_TRY(keys);
  std::erase_if(*keys, [&](const Bytes& key) { return !shelf_->holds(key); });
  send_list({peer}, List::offer, *keys);
  return {};
}

Verdict Fetcher::note_offer(p2p::PeerId peer, ByteView list) {
  const auto keys = split_keys(list, max_listed_keys);
  CROSSCHECK_TRY(keys);
  for (const Bytes& key : *keys) {
    if (shelf_->lacks(key)) planner_.offered(peer, key);
  }
  return {};
}

Result<size_t> Fetcher::serve_request(p2p::PeerId peer, ByteView list) {
  const auto keys = split_keys(list, window_);
  CROSSCHECK_TRY(keys);
  size_t served_bytes = 0;
  for (const Bytes& key : *keys) {
    v1::ExchangeMessage message;
    message.mutable_delivery()->set_key(key);
    message.mutable_delivery()->set_content(shelf_->content(key).value_or(""));
    served_bytes += message.delivery().content().size();
    send({peer}, std::move(message));
  }
  return served_bytes;
}

Verdict Fetcher::take_delivery(p2p::PeerId peer, const v1::Delivery& delivery, p2p::Time now) {
  const Bytes& key = delivery.key();
  if (key.size() != shelf_->key_bytes()) return reject(Code::malformed, "a delivery has no proper key");
  planner_.answered(peer, key);
  if (delivery.content().empty() || !shelf_->lacks(key)) return {};
  CROSSCHECK_TRY(shelf_->accept(key, delivery.content(), now));
  now_held({&key, 1});
  return {};
}

void Fetcher::request_what_is_due(p2p::Time now) {
  for (const auto& request : planner_.plan(now)) send_list({request.peer}, List::request, request.keys);
}

void Fetcher::send_list(const std::set<p2p::PeerId>& peers, List kind, std::span<const Bytes> keys) {
  while (!keys.empty()) {
    const size_t count = std::min(keys.size(), max_listed_keys);
    Bytes list;
    for (const Bytes& key : keys.first(count)) list += key;
    keys = keys.subspan(count);

    v1::ExchangeMessage message;
    if (kind == List::inquiry) message.set_inquiry(list);
    if (kind == List::offer) message.set_offer(list);
    if (kind == List::request) message.set_request(list);
    send(peers, std::move(message));
  }
}

void Fetcher::send(const std::set<p2p::PeerId>& peers, v1::ExchangeMessage message) {
  message.set_cargo(cargo_);
  const auto bytes = std::make_shared<const Bytes>(message.SerializeAsString());
  for (const p2p::PeerId peer : peers) network_->send(peer, p2p::Channel::exchange, bytes);
}

}  // namespace crosscheck::node
