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

  explicit StateScans(Store& store) : store_(&store) {}

  Result<v1::OpenScanResponse> open(Time now);
  Result<v1::ScanStateResponse> read(const v1::ScanStateRequest& request, Time now);
  void close(const Bytes& scan);
  /// A held state keeps old values on the disk, so none may be held for good.
  void close_stale(Time now);

 private:
  struct Scan {
    std::shared_ptr<const Snapshot> state;
    Time opened;
    Time used;
  };

  std::shared_ptr<const Snapshot> use(const Bytes& scan, Time now);

  Store* store_;
  std::mutex mutex_;
  std::map<Bytes, Scan> scans_;
};

}  // namespace crosscheck::node
