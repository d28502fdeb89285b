#include "cli/news_queries.h"

#include "core/address.h"
#include "core/item.h"

namespace crosscheck::cli {

Verdict wait_for_index(client::NodeApi& node) {
  const auto status = node.call(v1::GetStatusRequest());
  CROSSCHECK_TRY(status);
  v1::WaitForChangeRequest request;
  request.set_min_height(status->height());
  request.set_wait_ms(10'000);
  const auto change = node.call(request);
  CROSSCHECK_TRY(change);
  if (change->index().loading() || change->index().height() < status->height()) {
    return reject(Code::busy, "the node's index is at block {} of {}: try again shortly", change->index().height(),
                  status->height());
  }
  return {};
}

std::string item_text(ByteView id) { return id.size() == ItemId::size ? to_text(ItemId::of(id)) : "?"; }

std::string address_text(ByteView address) {
  return address.size() == Address::size ? to_text(Address::of(address)) : "?";
}

boost::json::object posting_json(const v1::Posting& posting) {
  return {{"id", item_text(posting.id())}, {"title", posting.title()}, {"url", posting.url()}};
}

}  // namespace crosscheck::cli
