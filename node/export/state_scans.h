#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "crosscheck/v1/export.pb.h"
#include "node/store/store.h"

namespace crosscheck::node {

/// States that are held still while clients page through them. Safe on any thread.
class StateScans {
 public:
  using Time = std::chrono::steady_clock::time_point;

  static constexpr size_t max_open_scans = 8;
  /// So that no one stranger keeps others out, and all of them together do not keep out the operator.
  static constexpr size_t max_scans_of_one_caller = 2;
  static constexpr size_t max_remote_scans = 6;

  explicit StateScans(Store& store) : store_(&store) {}

  /// `caller` is a network address, or empty for this machine.
  Result<v1::OpenScanResponse> open(const std::string& caller, Time now);
  Result<v1::ScanStateResponse> read(const v1::ScanStateRequest& request, Time now);
  void close(const Bytes& scan);
  /// A held state keeps old values on the disk, so none may be held for good.
  void close_stale(Time now);

 private:
  struct Scan {
    std::shared_ptr<const Snapshot> state;
    std::string caller;
    Time opened;
    Time used;
  };

  std::shared_ptr<const Snapshot> use(const Bytes& scan, Time now);

  Store* store_;
  std::mutex mutex_;
  std::map<Bytes, Scan> scans_;
};

}  // namespace crosscheck::node
