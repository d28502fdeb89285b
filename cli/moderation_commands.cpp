#include <thread>

#include "cli/commands.h"
#include "cli/news_queries.h"
#include "cli/options.h"
#include "core/item.h"
#include "crosscheck/v1/moderation.pb.h"

namespace crosscheck::cli {
namespace {

struct ModerationOptions : NodeOptions {
  std::vector<std::string> ids;

  void declare(Command& command) {
    NodeOptions::declare(command);
    command.option("ids", ids, "The items' ids").required();
  }

  template <class Request>
  Result<ResponseTo<Request>> call(client::NodeApi& node) const {
    Request request;
    for (const std::string& text : ids) {
      const auto id = parse_item_id(text);
      CROSSCHECK_TRY(id);
      request.add_ids(id->str());
    }
    return node.call(request);
  }
};

/// False if it takes over a minute.
Result<bool> wait_until_scrubbed(client::NodeApi& node) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  v1::ListDeniedItemsRequest past_the_end;
  past_the_end.set_after(Bytes(ItemId::size, '\xff'));
  while (std::chrono::steady_clock::now() < deadline) {
    const auto listed = node.call(past_the_end);
    CROSSCHECK_TRY(listed);
    if (!listed->scrubbing()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return false;
}

Result<Report> purge_items(const ModerationOptions& options) {
  const auto node = options.connect_as_operator();
  CROSSCHECK_TRY(node);
  const auto purged = options.call<v1::PurgeItemsRequest>(**node);
  CROSSCHECK_TRY(purged);
  const auto scrubbed = wait_until_scrubbed(**node);
  CROSSCHECK_TRY(scrubbed);
  return Report{
      {{"denied", options.ids.size()}, {"erased", purged->erased()}, {"scrubbed", *scrubbed}},
      fmt::format(
          "Denied {}, and erased {}. {}", counted(options.ids.size(), "item"), counted(purged->erased(), "document"),
          *scrubbed ? "The store's files hold none of them."
                    : "The store's files are still being rewritten: `crosscheck denied` tells when that is done.")};
}

Result<Report> allow_items(const ModerationOptions& options) {
  const auto node = options.connect_as_operator();
  CROSSCHECK_TRY(node);
  const auto allowed = options.call<v1::AllowItemsRequest>(**node);
  CROSSCHECK_TRY(allowed);
  return Report{{{"allowed", allowed->allowed()}},
                fmt::format("Took {} off the deny list. The node fetches them again if a peer has them.",
                            counted(allowed->allowed(), "item"))};
}

Result<Report> list_denied(const NodeOptions& options) {
  const auto node = options.connect_as_operator();
  CROSSCHECK_TRY(node);
  boost::json::array items;
  std::string text;
  for (v1::ListDeniedItemsRequest request;;) {
    const auto page = (*node)->call(request);
    CROSSCHECK_TRY(page);
    for (const Bytes& id : page->ids()) {
      items.emplace_back(item_text(id));
      text += item_text(id) + '\n';
      request.set_after(id);
    }
    if (!page->ids().empty()) continue;
    if (page->scrubbing()) progress("The store's files are still being rewritten.");
    return Report{{{"items", items}, {"scrubbing", page->scrubbing()}},
                  items.empty() ? "The deny list is empty." : text};
  }
}

}  // namespace

void add_moderation_commands(Command program) {
  auto purge = program.add({"purge", "Erase items' text from your node, and deny them from then on",
                            "crosscheck purge bafkrei... --home mynode"});
  purge.run([&options = with_options<ModerationOptions>(purge)] { return purge_items(options); });

  auto allow =
      program.add({"allow", "Take items off your node's deny list", "crosscheck allow bafkrei... --home mynode"});
  allow.run([&options = with_options<ModerationOptions>(allow)] { return allow_items(options); });

  auto denied = program.add({"denied", "Show your node's deny list", "crosscheck denied --home mynode"});
  denied.run([&options = with_options<NodeOptions>(denied)] { return list_denied(options); });
}

}  // namespace crosscheck::cli
