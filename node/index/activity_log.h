#pragma once

#include <atomic>

#include "crosscheck/v1/reader.pb.h"
#include "node/index/chain_reading.h"
#include "node/index/sqlite.h"

namespace crosscheck::node::index {

v1::Activity summarise(const v1::FinalTransaction& transaction, const v1::Header& header);

/// Who did what in the blocks that the store holds, and each account's results in past cycles. One thread follows the
/// chain; any may read.
class ActivityLog {
 public:
  struct Page {
    std::vector<v1::Activity> entries;
    /// Where the next page starts, or 0.
    int64_t next = 0;
  };

  ActivityLog(const std::filesystem::path& folder, const Store& store);

  IndexFile& file() { return file_; }
  Height height() const { return {height_.load()}; }

  /// Carries on from the file's last block, or starts afresh if the store's chain no longer has that block.
  void resume();
  /// Takes a bounded step: adds blocks, and drops those that the store has pruned. False once there is none to take.
  bool advance();

  /// Newest first, from `start`, or from the newest if that is 0.
  Page of_account(const Address& account, int64_t start, uint32_t limit);
  /// Of one block, or of all if `height` is 0.
  Page of_chain(Height height, int64_t start, uint32_t limit);
  /// The rows that the account has been paid for, by cycle.
  std::map<uint64_t, v1::Row> results(const Address& account, uint32_t limit);

 private:
  const Store* store_;
  IndexFile file_;
  std::atomic<uint64_t> height_ = 0;
  Height pruned_below_;
};

}  // namespace crosscheck::node::index
