#pragma once

#include "client/node_api.h"
#include "core/bytes.h"
#include "crosscheck/v1/export.pb.h"

namespace crosscheck::client {

/// A node's whole state, held at one height while this lives. What it reads is taken on trust.
class StateScan {
 public:
  using Entry = v1::ScanStateResponse::Entry;

  static Result<std::unique_ptr<StateScan>> open(NodeApi& node);
  StateScan(const StateScan&) = delete;
  StateScan& operator=(const StateScan&) = delete;
  ~StateScan();

  uint64_t height() const { return opened_.height(); }
  const Bytes& state_root() const { return opened_.state_root(); }

  /// Hands `take` each entry of the table with this first byte, in order of key. The keys come without that byte, and
  /// have `key_bytes` bytes.
  Verdict read(char table, size_t key_bytes, const std::function<Verdict(const Entry&)>& take);

 private:
  StateScan(NodeApi& node, v1::OpenScanResponse opened) : node_(&node), opened_(std::move(opened)) {}

  NodeApi* node_;
  v1::OpenScanResponse opened_;
};

}  // namespace crosscheck::client
