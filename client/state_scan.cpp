#include "client/state_scan.h"

namespace crosscheck::client {

Result<std::unique_ptr<StateScan>> StateScan::open(NodeApi& node) {
  auto opened = node.call(v1::OpenScanRequest());
  CROSSCHECK_TRY(opened);
  return std::unique_ptr<StateScan>(new StateScan(node, std::move(*opened)));
}

StateScan::~StateScan() {
  v1::CloseScanRequest request;
  request.set_scan(opened_.scan());
  // The node closes it by itself before long.
  std::ignore = node_->call(request);
}

Verdict StateScan::read(char table, size_t key_bytes, const std::function<Verdict(const Entry&)>& take) {
  v1::ScanStateRequest request;
  request.set_scan(opened_.scan());
  request.set_prefix(Bytes(1, table));
  while (true) {
    const auto page = node_->call(request);
    CROSSCHECK_TRY(page);
    if (page->entries().empty()) return {};
    for (const Entry& entry : page->entries()) {
      if (entry.key().size() != key_bytes || (request.has_after() && entry.key() <= request.after())) {
        return reject(Code::malformed, "the node sent a key that does not belong where it is: use another node");
      }
      CROSSCHECK_TRY(take(entry));
      request.set_after(entry.key());
    }
  }
}

}  // namespace crosscheck::client
