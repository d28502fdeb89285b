#include "node/moderation/moderator.h"

#include <spdlog/spdlog.h>

#include <ranges>

#include "contracts/views.h"
#include "core/byte_order_mark.h"
#include "core/files.h"
#include "core/item.h"
#include "core/text.h"

namespace crosscheck::node {
namespace {

constexpr int max_moderated_ids = 10'000;
constexpr size_t max_denied_items = 1'000'000;
constexpr size_t max_deny_list_bytes = size_t{256} << 20U;

Result<std::vector<ItemId>> moderated_ids(const google::protobuf::RepeatedPtrField<Bytes>& ids) {
  if (ids.size() > max_moderated_ids)
    return reject(Code::oversized, "one call takes at most {} ids", max_moderated_ids);
  std::vector<ItemId> items;
  for (const Bytes& id : ids) {
    if (id.size() != ItemId::size)
      return reject(Code::malformed, "an id has {} bytes, not {}", ItemId::size, id.size());
    items.push_back(ItemId::of(id));
  }
  return items;
}

}  // namespace

Verdict Moderator::load() {
  if (!std::filesystem::exists(file_)) return {};
  const auto text = read_file(file_, max_deny_list_bytes);
  CROSSCHECK_TRY(text);
  std::vector<ItemId> items;
  size_t number = 0;
  for (const auto part : std::views::split(without_byte_order_mark(*text), '\n')) {
    ++number;
    const std::string_view line = trim({part.begin(), part.end()});
    if (line.empty()) continue;
    const auto item = parse_item_id(line);
    if (!item) return reject(Code::malformed, "{}, line {}: {}", file_.string(), number, item.error().detail);
    items.push_back(*item);
  }
  deny(items);
  return {};
}

Verdict Moderator::save(const std::set<ItemId>& denied) const {
  std::string text;
  for (const ItemId& item : denied) text += to_text(item) + '\n';
  return replace_file(file_, text);
}

uint32_t Moderator::deny(std::span<const ItemId> items) {
  const auto is_on_chain = [this](const ItemId& item) {
    return contracts::find_item(*store_->snapshot(), item).has_value();
  };
  const uint32_t erased = store_->blobs().deny(items, is_on_chain);
  if (erased > 0) spdlog::info("purged the documents of {} denied items", erased);
  return erased;
}

Result<v1::PurgeItemsResponse> Moderator::purge(const v1::PurgeItemsRequest& request) {
  const auto items = moderated_ids(request.ids());
  CROSSCHECK_TRY(items);
  const std::scoped_lock lock(mutex_);
  std::set<ItemId> denied = store_->blobs().denied_items();
  denied.insert(items->begin(), items->end());
  if (denied.size() > max_denied_items) {
    return reject(Code::oversized, "the deny list holds at most {} items", max_denied_items);
  }
  // The list goes first, so that a restart finishes what a crash cut short.
  CROSSCHECK_TRY(save(denied));
  v1::PurgeItemsResponse response;
  response.set_erased(deny(*items));
  listener_(*items);
  return response;
}

Result<v1::AllowItemsResponse> Moderator::allow(const v1::AllowItemsRequest& request) {
  const auto items = moderated_ids(request.ids());
  CROSSCHECK_TRY(items);
  const std::scoped_lock lock(mutex_);
  std::set<ItemId> denied = store_->blobs().denied_items();
  v1::AllowItemsResponse response;
  for (const ItemId& item : *items) response.set_allowed(response.allowed() + denied.erase(item));
  CROSSCHECK_TRY(save(denied));
  store_->blobs().allow(*items);
  listener_(*items);
  return response;
}

Result<v1::ListDeniedItemsResponse> Moderator::list(const v1::ListDeniedItemsRequest& request) const {
  const auto after = ItemId::parse(request.after());
  if (!after && !request.after().empty()) return reject(Code::malformed, "`after` is an id of {} bytes", ItemId::size);
  const std::set<ItemId> denied = store_->blobs().denied_items();
  v1::ListDeniedItemsResponse response;
  auto next = after ? denied.upper_bound(*after) : denied.begin();
  for (; next != denied.end() && response.ids_size() < max_moderated_ids; ++next) response.add_ids(next->str());
  response.set_scrubbing(store_->blobs().needs_scrubbing());
  return response;
}

}  // namespace crosscheck::node
