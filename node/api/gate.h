#pragma once

#include <array>
#include <chrono>
#include <mutex>
#include <unordered_map>

#include "node/api/routes.h"
#include "node/config.h"

namespace crosscheck::node {

/// `ip` is an IPv4 or IPv6 address as text.
Caller caller_at(const std::string& ip);

/// Decides, before a request is parsed, whether its caller may have it served. Safe on any thread.
class Gate {
 public:
  using Clock = std::chrono::steady_clock;
  /// Things that stay open. Each has a limit of its own, so that one kind cannot crowd out another.
  enum class Holding : uint8_t { call, waiting_call, stream, http_connection, grpc_connection };
  /// Gives back what it holds when its last copy goes, which may be after the gate has.
  using Lease = std::shared_ptr<void>;

  struct Limit {
    std::string_view name;
    size_t in_all;
    size_t for_one_caller;
  };
  static constexpr std::array<Limit, 5> limits{{{"calls", 16'384, 256},
                                                {"waiting calls", 16'384, 256},
                                                {"streams", 1024, 16},
                                                {"HTTP connections", 512, 32},
                                                {"gRPC connections", 256, 32}}};
  /// For each kind.
  static constexpr size_t max_held_bytes = size_t{256} << 20U;
  static constexpr size_t max_held_bytes_for_one_caller = size_t{48} << 20U;
  /// A request counts once more for each so many bytes of it and of its answer.
  static constexpr size_t bytes_per_request = size_t{16} << 10U;
  /// How far a caller may run ahead of its rate.
  static constexpr std::chrono::seconds burst{2};

  Gate(const ApiConfig& config, ByteView operator_token);

  /// `authorization` is the header of that name.
  Verdict admit(const Route& route, const Caller& caller, size_t size_bytes, std::string_view authorization);
  /// Counts a request against its caller's rate, unless that is used up.
  Verdict count_request(const Caller& caller, size_t size_bytes, Clock::time_point now = Clock::now());
  void count_answer(const Caller& caller, size_t size_bytes);
  Result<Lease> hold(Holding kind, const Caller& caller, size_t size_bytes = 0);

 private:
  struct Held {
    size_t count = 0;
    size_t bytes = 0;
  };
  struct Holdings {
    std::mutex mutex;
    Held in_all;
    std::unordered_map<std::string, Held> by_caller;
  };

  bool is_limited(const Caller& caller) const { return !caller.is_loopback || limits_loopback_; }
  Clock::duration cost_of(size_t requests) const;

  uint32_t requests_per_second_;
  bool limits_loopback_;
  std::string authorization_;
  std::shared_ptr<std::array<Holdings, limits.size()>> holdings_;

  std::mutex rate_mutex_;
  /// When each caller's rate will have made up for all that it has asked.
  std::unordered_map<std::string, Clock::time_point> repaid_;
  Clock::time_point next_sweep_;
};

}  // namespace crosscheck::node
