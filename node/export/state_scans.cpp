#include "node/export/state_scans.h"

#include "contracts/tables.h"

namespace crosscheck::node {

Result<v1::OpenScanResponse> StateScans::open(const std::string& caller, Time now) {
  close_stale(now);
  const std::scoped_lock lock(mutex_);
  size_t remote = 0;
  size_t own = 0;
  for (const auto& [name, scan] : scans_) {
    remote += scan.caller.empty() ? 0 : 1;
    own += scan.caller == caller ? 1 : 0;
  }
  const bool is_past_share = !caller.empty() && (own >= max_scans_of_one_caller || remote >= max_remote_scans);
  if (scans_.size() >= max_open_scans || is_past_share) {
    return reject(Code::busy, "the node is serving {} exports already: try again in a minute", scans_.size());
  }
  const auto state = store_->snapshot();
  v1::OpenScanResponse response;
  response.set_scan(random_bytes(16));
  response.set_height(state->height().value);
  response.set_state_root(state->block().state_root());
  scans_.emplace(response.scan(), Scan{state, caller, now, now});
  return response;
}

std::shared_ptr<const Snapshot> StateScans::use(const Bytes& scan, Time now) {
  const std::scoped_lock lock(mutex_);
  const auto found = scans_.find(scan);
  if (found == scans_.end()) return nullptr;
  found->second.used = now;
  return found->second.state;
}

Result<v1::ScanStateResponse> StateScans::read(const v1::ScanStateRequest& request, Time now) {
  constexpr size_t page_bytes = size_t{1} << 20U;
  constexpr size_t entries_per_read = 128;
  const auto state = use(request.scan(), now);
  if (!state) return reject(Code::not_found, "the node has closed that scan, or has restarted: begin again");
  const bool is_of_items = request.prefix() == ByteView(&contracts::tables::items.prefix, 1);

  v1::ScanStateResponse response;
  if (auto value = request.has_after() ? std::nullopt : state->get(request.prefix())) {
    response.add_entries()->set_value(std::move(*value));
  }
  Bytes after = request.after();
  for (size_t bytes = 0; bytes < page_bytes;) {
    auto entries = state->scan(request.prefix(), after, entries_per_read);
    if (entries.empty()) break;
    after = entries.back().first;
    for (auto& [key, value] : entries) {
      auto& entry = *response.add_entries();
      if (is_of_items) entry.set_document(store_->blobs().document(ItemId::of(key)).value_or(""));
      bytes += key.size() + value.size() + entry.document().size();
      entry.set_key(std::move(key));
      entry.set_value(std::move(value));
      if (bytes >= page_bytes) break;
    }
  }
  return response;
}

void StateScans::close(const Bytes& scan) {
  const std::scoped_lock lock(mutex_);
  scans_.erase(scan);
}

void StateScans::close_stale(Time now) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(scans_, [&](const auto& entry) {
    return now - entry.second.used > std::chrono::minutes(1) || now - entry.second.opened > std::chrono::hours(1);
  });
}

}  // namespace crosscheck::node
