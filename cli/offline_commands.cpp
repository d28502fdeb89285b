#include <google/protobuf/util/json_util.h>

#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "cli/news_queries.h"
#include "cli/sending_options.h"
#include "cli/signing_limits.h"
#include "cli/stop_signal.h"
#include "client/queries.h"
#include "core/byte_order_mark.h"
#include "core/files.h"
#include "crosscheck/v1/rehearsal.pb.h"

namespace crosscheck::cli {
namespace {

constexpr size_t max_carried_file_bytes = size_t{16} << 20U;

std::string message_json(const google::protobuf::Message& message) {
  std::string json;
  invariant(google::protobuf::util::MessageToJsonString(message, &json).ok(), "a message has a JSON form");
  return json + '\n';
}

/// `source` is the command that makes such a file.
template <class Message>
Result<Message> read_message(const std::filesystem::path& file, std::string_view source) {
  const auto text = read_file(file, max_carried_file_bytes);
  CROSSCHECK_TRY(text);
  Message message;
  if (!google::protobuf::util::JsonStringToMessage(std::string(without_byte_order_mark(*text)), &message).ok() ||
      message.ByteSizeLong() == 0) {
    return reject(Code::malformed, "{} is not a whole file from {}: make or copy it again", file.string(), source);
  }
  return message;
}

std::string message_words(const v1::Message& message) {
  switch (message.kind_case()) {
    case v1::Message::kSend:
      return fmt::format("send {} to {}", Amount{message.send().amount()}.text(),
                         address_text(message.send().recipient()));
    case v1::Message::kPostItem:
      return "post " + item_text(message.post_item().item());
    case v1::Message::kBallot:
      return "cast " + counted(message.ballot().votes_size(), "vote");
    case v1::Message::kCommitStake:
      return fmt::format("commit a stake in cycle {}", message.commit_stake().cycle());
    case v1::Message::kRevealStake:
      return fmt::format("reveal a stake of {} by {} in cycle {}", Amount{message.reveal_stake().amount()}.text(),
                         address_text(message.reveal_stake().account()), message.reveal_stake().cycle());
    case v1::Message::kBond:
      return fmt::format("bond {} as {}", Amount{message.bond().target()}.text(), words(message.bond().role()));
    case v1::Message::kUnbond:
      return fmt::format("unbond as {}, keeping {}", words(message.unbond().role()),
                         Amount{message.unbond().target()}.text());
    default:
      const auto* field = v1::Message::descriptor()->FindFieldByNumber(message.kind_case());
      return field == nullptr ? "nothing that this program knows" : field->name();
  }
}

/// {"transactions"}
Result<Report> batch_report(const v1::SubmitRequest& batch) {
  Report report{{{"transactions", boost::json::array()}}};
  for (const v1::Transaction& wire : batch.transactions()) {
    const auto transaction = Transaction::decode(wire);
    CROSSCHECK_TRY(transaction);
    const Report one = transaction_report(transaction->id(), transaction->body());
    report.json["transactions"].as_array().push_back(one.json);
    report.text += one.text + '\n';
  }
  return report;
}

/// Each is tried on its own, against the node's latest state. The node gets no signature, with which it could send
/// them.
Result<Report> try_batch(client::NodeApi& node, const v1::SubmitRequest& batch) {
  auto report = batch_report(batch);
  CROSSCHECK_TRY(report);
  Amount fee;
  for (const v1::Transaction& transaction : batch.transactions()) {
    v1::DryRunRequest request;
    request.mutable_transaction()->set_body(transaction.body());
    const auto outcome = node.call(request);
    CROSSCHECK_TRY(outcome);
    if (outcome->has_refusal()) {
      return reject(to_error(outcome->refusal()).code, "it would be refused: {}", outcome->refusal().detail());
    }
    fee += {outcome->receipt().fee()};
  }
  report->json.insert({{"dry_run", true}, {"fee", fee.text()}});
  report->text += fmt::format("It would succeed, for a fee of {} in all. Nothing was sent.\n", fee.text());
  return report;
}

struct TermsOptions : NodeOptions {
  std::filesystem::path file;
  uint32_t delay_minutes = 0;
};

Result<Report> save_terms(const TermsOptions& options) {
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  const auto chain = (*node)->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  v1::GetChainResponse terms;
  terms.set_chain_id(chain->chain_id());
  *terms.mutable_parameters() = chain->parameters();
  terms.set_height(chain->height() +
                   uint64_t{options.delay_minutes} * 60'000 / std::max(1U, chain->parameters().block_interval_ms()));
  CROSSCHECK_TRY(replace_file(options.file, message_json(terms)));
  const Height expiry = client::Terms::of(terms).expiry;
  return Report{{{"chain_id", terms.chain_id()}, {"expiry_height", expiry.value}},
                fmt::format("Saved the terms of {}. Broadcast what is signed with them by {}.", terms.chain_id(),
                            deadline_text(*chain, expiry.value))};
}

struct BroadcastOptions : NodeOptions {
  std::filesystem::path file;
  bool dry_run = false;
};

Result<Report> broadcast(const BroadcastOptions& options) {
  const auto batch = read_message<v1::SubmitRequest>(options.file, "--sign-only");
  CROSSCHECK_TRY(batch);
  if (batch->transactions().empty()) return reject(Code::malformed, "{} holds no transaction", options.file.string());
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  const auto chain = (*node)->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  for (const v1::Transaction& wire : batch->transactions()) {
    const auto transaction = Transaction::decode(wire);
    CROSSCHECK_TRY(transaction);
    if (!transaction->has_valid_signature(chain->chain_id())) {
      return reject(Code::bad_signature, "it is not signed for the chain {}: check --node, or sign it again",
                    chain->chain_id());
    }
  }
  if (options.dry_run) return try_batch(**node, *batch);
  const auto first = Transaction::decode(batch->transactions(0));
  CROSSCHECK_TRY(first);
  if (const uint64_t lifetime = chain->parameters().transaction_lifetime();
      first->expiry().value > chain->height() + lifetime) {
    progress("It is not valid yet. Waiting for {}", deadline_text(*chain, first->expiry().value - lifetime));
    CROSSCHECK_TRY(client::wait_for_height(**node, {first->expiry().value - lifetime}));
  }
  const auto fates = client::deliver(**node, *batch, {.stop = stop_on_signals()});
  for (const auto& fate : fates) CROSSCHECK_TRY(fate);
  const auto last = std::ranges::max_element(fates, {}, [](const auto& fate) { return fate->height; });
  return final_report(**last, "Sent " + counted(fates.size(), "transaction"));
}

}  // namespace

Report transaction_report(const TransactionId& id, const v1::TransactionBody& body) {
  const std::string fee = Amount{body.fee()}.text();
  std::vector<std::vector<std::string>> rows{{"Transaction", id.hex()}, {"From", address_text(body.sender())}};
  boost::json::array messages;
  for (const v1::Message& message : body.messages()) {
    rows.push_back({messages.empty() ? "Does" : "", message_words(message)});
    messages.emplace_back(rows.back().back());
  }
  rows.push_back({"Offers", fmt::format("a fee of {}, until block {}", fee, body.expiry_height())});
  return {{{"tx", id.hex()},
           {"sender", address_text(body.sender())},
           {"messages", messages},
           {"fee", fee},
           {"expiry_height", body.expiry_height()}},
          table(rows)};
}

void SendingOptions::declare(Command& command) {
  SigningOptions::declare(command);
  const Option trying = command.flag("--dry-run", dry_run, "Say whether it would succeed, and its fee; send nothing");
  command.option("--sign-only", signed_file, "Save it signed, for `broadcast`; send nothing")
      .value_name("FILE")
      .excludes(trying);
  command.option("--terms", terms_file, "With --sign-only: a file from `terms`, in place of a node").value_name("FILE");
}

Result<Report> SendingOptions::hold_back(const Drafting& drafting) const {
  if (!terms_file.empty() && signed_file.empty()) return reject(Code::malformed, "--terms goes with --sign-only FILE");
  const auto node = connect();
  CROSSCHECK_TRY(node);
  const auto key = unlock();
  CROSSCHECK_TRY(key);
  const auto chain = terms_file.empty() ? (*node)->call(v1::GetChainRequest())
                                        : read_message<v1::GetChainResponse>(terms_file, "`crosscheck terms`");
  CROSSCHECK_TRY(chain);
  const auto limits = SigningLimits::of(home);
  CROSSCHECK_TRY(limits);
  CROSSCHECK_TRY(limits->check(*chain));
  const client::Terms terms = client::Terms::of(*chain);
  v1::SubmitRequest batch;
  for (const client::Draft& draft : drafting(*key)) {
    *batch.add_transactions() = terms.sign(*key, draft.messages);
    for (const Bytes& document : draft.documents) batch.add_documents(document);
  }
  CROSSCHECK_TRY(limits->check(batch));
  if (dry_run) return try_batch(**node, batch);

  auto report = batch_report(batch);
  CROSSCHECK_TRY(report);
  const std::string json = message_json(batch);
  if (json.size() > max_carried_file_bytes) return reject(Code::oversized, "that is over 16 MiB: sign it in parts");
  CROSSCHECK_TRY(create_private_file(signed_file, json));
  report->text += fmt::format("Signed for {}, and not sent. Send it with: crosscheck broadcast {}\n", terms.chain_id,
                              signed_file.string());
  return report;
}

Result<Report> SendingOptions::hold_back(const v1::Message& message) const {
  return hold_back([&](const SecretKey& key) { return std::vector<client::Draft>{{&key, {message}}}; });
}

void add_offline_commands(Command program) {
  auto terms = program.add({"terms", "Save what a machine with no network needs in order to sign",
                            "crosscheck terms terms.json --delay-minutes 20\n"
                            "crosscheck send xc1... 5 --terms terms.json --sign-only signed.json"});
  auto& saving = with_options<TermsOptions>(terms);
  terms.option("file", saving.file, "Where to save them").required();
  terms.number("--delay-minutes", saving.delay_minutes, "Make what is signed valid that much later", 0, 525'600);
  terms.run([&saving] { return save_terms(saving); });

  auto sending = program.add({"broadcast", "Send what --sign-only has saved", "crosscheck broadcast signed.json"});
  auto& options = with_options<BroadcastOptions>(sending);
  sending.option("file", options.file, "The signed transactions").required();
  sending.flag("--dry-run", options.dry_run, "Show what they do and whether they would succeed; send nothing");
  sending.run([&options] { return broadcast(options); });
}

}  // namespace crosscheck::cli
