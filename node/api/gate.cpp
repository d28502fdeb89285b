#include "node/api/gate.h"

#include <arpa/inet.h>
#include <sodium/utils.h>

namespace crosscheck::node {

Caller caller_at(const std::string& ip) {
  in6_addr address{};
  if (inet_pton(AF_INET6, ip.substr(0, ip.find('%')).c_str(), &address) != 1) return {ip, ip.starts_with("127.")};
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (IN6_IS_ADDR_V4MAPPED(&address)) {
    return caller_at(inet_ntop(AF_INET, &address.s6_addr[12], text.data(), text.size()));
  }
  if (IN6_IS_ADDR_LOOPBACK(&address)) return {"::1", true};
  std::memset(&address.s6_addr[8], 0, 8);
  return {fmt::format("{}/64", inet_ntop(AF_INET6, &address, text.data(), text.size()))};
}

Gate::Gate(const ApiConfig& config, ByteView operator_token)
    : requests_per_second_(config.requests_per_second),
      limits_loopback_(config.limit_loopback),
      authorization_("Bearer " + to_hex(operator_token)),
      holdings_(std::make_shared<std::array<Holdings, limits.size()>>()) {
  invariant(!operator_token.empty(), "the operator's token is not empty");
}

Verdict Gate::admit(const Route& route, const Caller& caller, size_t size_bytes, std::string_view authorization) {
  CROSSCHECK_TRY(count_request(caller, std::min(size_bytes, max_request_bytes)));
  if (size_bytes > route.max_bytes) {
    return reject(Code::oversized, "a request to {} takes at most {} bytes", route.path, route.max_bytes);
  }
  if (!is_operator_method(route.path)) return {};
  if (authorization.size() == authorization_.size() &&
      sodium_memcmp(authorization.data(), authorization_.data(), authorization.size()) == 0) {
    return {};
  }
  return reject(Code::not_allowed,
                "only the node's operator may do this: give its --home, or send the operator.token of that home as "
                "`Authorization: Bearer TOKEN`");
}

Gate::Clock::duration Gate::cost_of(size_t requests) const {
  return Clock::duration(std::chrono::seconds(requests)) / requests_per_second_;
}

Verdict Gate::count_request(const Caller& caller, size_t size_bytes, Clock::time_point now) {
  if (!is_limited(caller)) return {};
  const std::scoped_lock lock(rate_mutex_);
  if (now >= next_sweep_) {
    std::erase_if(repaid_, [now](const auto& entry) { return entry.second <= now; });
    next_sweep_ = now + burst;
  }
  Clock::time_point& repaid = repaid_[caller.address];
  if (repaid >= now + burst) {
    return reject(Code::busy, "this node takes {} requests a second from one address; try again in {} ms",
                  requests_per_second_, (repaid - now - burst) / std::chrono::milliseconds(1) + 1);
  }
  repaid = std::max(repaid, now) + cost_of(1 + size_bytes / bytes_per_request);
  return {};
}

void Gate::count_answer(const Caller& caller, size_t size_bytes) {
  if (!is_limited(caller) || size_bytes < bytes_per_request) return;
  const std::scoped_lock lock(rate_mutex_);
  Clock::time_point& repaid = repaid_[caller.address];
  repaid = std::max(repaid, Clock::now()) + cost_of(size_bytes / bytes_per_request);
}

Result<Gate::Lease> Gate::hold(Holding kind, const Caller& caller, size_t size_bytes) {
  const Limit& limit = limits.at(std::to_underlying(kind));
  const std::shared_ptr<Holdings> holdings(holdings_, &holdings_->at(std::to_underlying(kind)));
  const auto give_back = [holdings, address = caller.address, size_bytes](void* /*nothing*/) {
    const std::scoped_lock lock(holdings->mutex);
    Held& own = holdings->by_caller[address];
    for (Held* held : {&own, &holdings->in_all}) *held = {held->count - 1, held->bytes - size_bytes};
    if (own.count == 0) holdings->by_caller.erase(address);
  };
  // Made before the lock and so destroyed after it, if the caller is refused.
  Lease lease(nullptr, give_back);
  const std::scoped_lock lock(holdings->mutex);
  Held& own = holdings->by_caller[caller.address];
  for (Held* held : {&own, &holdings->in_all}) *held = {held->count + 1, held->bytes + size_bytes};
  if (is_limited(caller) && (own.count > limit.for_one_caller || own.bytes > max_held_bytes_for_one_caller)) {
    return reject(Code::busy, "your address has too many {} open on this node; end some first", limit.name);
  }
  // The last eighth is kept for the node's own services and commands.
  const size_t eighths = is_limited(caller) ? 7 : 8;
  if (holdings->in_all.count > limit.in_all / 8 * eighths || holdings->in_all.bytes > max_held_bytes / 8 * eighths) {
    return reject(Code::busy, "the node has too many {} open; try again shortly", limit.name);
  }
  return lease;
}

}  // namespace crosscheck::node
