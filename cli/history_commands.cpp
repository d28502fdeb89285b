#include "cli/commands.h"
#include "cli/news_queries.h"
#include "cli/sending_options.h"
#include "core/address.h"
#include "core/text.h"
#include "crosscheck/v1/history.pb.h"

namespace crosscheck::cli {
namespace {

std::string payment_words(const v1::Payment& payment) {
  return fmt::format("{} {} in cycle {} ({})", payment.lost() > 0 ? "lost" : "earned",
                     Amount{std::max(payment.paid(), payment.lost())}.text(), payment.cycle(), words(payment.reason()));
}

/// As `owner` sees it.
std::string activity_words(const v1::Activity& activity, const Address& owner) {
  std::vector<std::string> parts;
  const std::string amount = Amount{activity.amount()}.text();
  const bool is_own = activity.sender() == owner.view();
  if (!is_own && activity.amount() > 0)
    parts.push_back(fmt::format("received {} from {}", amount, address_text(activity.sender())));
  for (int index = 0; is_own && index < activity.kinds_size(); ++index) {
    std::string kind = activity.kinds(index);
    if (kind == "send") {
      kind = fmt::format("sent {} to {}", amount,
                         activity.recipient().empty() ? "several" : address_text(activity.recipient()));
    }
    if (kind == "ballot") kind = "cast " + counted(activity.votes(), "vote");
    if (kind == "post_item") kind = "posted " + counted(activity.items(), "item");
    std::ranges::replace(kind, '_', ' ');
    parts.push_back(kind);
  }
  for (const v1::Payment& payment : activity.payments()) parts.push_back(payment_words(payment));
  const std::string failure =
      activity.code() == v1::CODE_OK ? "" : fmt::format("failed ({}): ", words(activity.code()));
  return fmt::format("{}{}", failure, fmt::join(parts, "; "));
}

struct HistoryOptions : AccountOptions {
  uint32_t limit = 20;
  std::string cursor;
};

Result<Report> show_history(const HistoryOptions& options) {
  const auto inquiry = options.inquire();
  CROSSCHECK_TRY(inquiry);
  const auto& [owner, node] = *inquiry;
  CROSSCHECK_TRY(wait_for_index(*node));
  v1::ListActivityRequest request;
  request.set_account(owner.str());
  request.set_limit(options.limit);
  request.set_cursor(options.cursor);
  const auto page = node->call(request);
  CROSSCHECK_TRY(page);

  boost::json::array entries;
  std::vector<std::vector<std::string>> rows{{"Block", "Transaction", "Fee", ""}};
  for (const v1::Activity& activity : page->entries()) {
    const std::string fee = Amount{activity.sender() == owner.view() ? activity.fee() : 0}.text();
    const std::string what = activity_words(activity, owner);
    entries.push_back({{"height", activity.height()},
                       {"time_ms", activity.time_ms()},
                       {"tx", activity.transaction().empty() ? boost::json::value()
                                                             : boost::json::value(to_hex(activity.transaction()))},
                       {"kinds", boost::json::array(activity.kinds().begin(), activity.kinds().end())},
                       {"succeeded", activity.code() == v1::CODE_OK},
                       {"amount", Amount{activity.amount()}.text()},
                       {"fee", fee},
                       {"summary", what}});
    rows.push_back({std::to_string(activity.height()), to_hex(activity.transaction()), fee, what});
  }
  std::string text = entries.empty() ? "Nothing yet.\n" : table(rows);
  if (!page->next_cursor().empty()) {
    text += fmt::format("For earlier ones, add: --cursor {}\n", printable(page->next_cursor()));
  } else if (page->first_height() > 1) {
    text += fmt::format("This node has no blocks before {}.\n", page->first_height());
  }
  return Report{{{"address", to_text(owner)},
                 {"entries", entries},
                 {"next_cursor", page->next_cursor()},
                 {"first_height", page->first_height()}},
                text};
}

struct TransactionOptions : NodeOptions {
  std::string id;
};

Result<Report> show_transaction(const TransactionOptions& options) {
  const auto id = TransactionId::parse(from_hex(lower_case(trim(options.id))).value_or(""));
  if (!id) return reject(Code::malformed, "a transaction's id is 64 hex digits: copy all of it");
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  v1::GetTransactionRequest request;
  request.set_id(id->str());
  const auto answer = (*node)->call(request);
  CROSSCHECK_TRY(answer);
  const v1::FinalTransaction* found = &answer->transaction();

  const v1::Receipt& receipt = found->receipt();
  const bool succeeded = receipt.code() == v1::CODE_OK;
  const std::string fee = Amount{receipt.fee()}.text();
  Report report = transaction_report(*id, found->body());
  report.json["fee"] = fee;
  report.json.insert({{"height", found->height()}, {"succeeded", succeeded}, {"detail", receipt.detail()}});
  report.text += fmt::format("It is final in block {}, paid {} in all, and {}.\n", found->height(), fee,
                             succeeded ? "succeeded" : "failed: " + printable(receipt.detail()));
  for (const v1::Event& event : receipt.events()) {
    if (event.has_payment())
      report.text += fmt::format("{} {}\n", address_text(event.payment().account()), payment_words(event.payment()));
  }
  return report;
}

}  // namespace

void add_history_commands(Command program) {
  auto history = program.add({"history", "List what an account has sent, received and earned, newest first",
                              "crosscheck history --key alice --limit 50"});
  auto& listing = with_options<HistoryOptions>(history);
  history.number("--limit", listing.limit, "How many entries", 1, 200);
  history.option("--cursor", listing.cursor, "Go on from where the page before ended");
  history.run([&listing] { return show_history(listing); });

  auto transaction = program.add({"tx", "Show a transaction and what became of it", "crosscheck tx 9f2c..."});
  auto& asking = with_options<TransactionOptions>(transaction);
  transaction.option("id", asking.id, "In hex, as the command that sent it gave it").required();
  transaction.run([&asking] { return show_transaction(asking); });
}

}  // namespace crosscheck::cli
