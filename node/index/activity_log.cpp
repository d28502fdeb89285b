#include "node/index/activity_log.h"

#include <algorithm>
#include <limits>

#include "contracts/tables.h"

namespace crosscheck::node::index {
namespace {

/// Each entry is one account's, and points to that account's previous one. So a block only appends, where an index by
/// account would rewrite a page of the file for each transaction. A transaction that touches other accounts than its
/// sender's gives each an entry that is not `listed` among the chain's.
constexpr const char* activity_schema = R"(
  CREATE TABLE entries(place INTEGER PRIMARY KEY, previous INTEGER, listed INTEGER, activity BLOB);
  CREATE TABLE latest(account BLOB PRIMARY KEY, place INTEGER) WITHOUT ROWID;
  CREATE TABLE results(account BLOB, cycle INTEGER, result BLOB, PRIMARY KEY (account, cycle)) WITHOUT ROWID;
  CREATE TABLE progress(height INTEGER, hash BLOB);
  INSERT INTO progress VALUES (0, x''))";

constexpr uint64_t blocks_per_step = 1000;
constexpr size_t entries_per_step = 1000;

/// A block's entries are numbered from here. It is too small to hold more than fit below the next.
int64_t first_place(Height height) { return static_cast<int64_t>(height.value << 24U); }

template <class Message>
Message parse_logged(ByteView bytes) {
  Message message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw FileFault("an entry of the activity log is damaged");
  }
  return message;
}

/// Adds blocks within one write.
class ActivityWriter {
 public:
  ActivityWriter(Connection& connection, const Store& store)
      : connection_(&connection), store_(&store), state_(store.snapshot()) {}

  size_t entries() const { return entries_; }

  void add_block(Height height) {
    const auto transactions = read_transactions(*store_, height);
    const std::vector<v1::Event> events = store_->block_events(height);
    if (!transactions || (transactions->empty() && events.empty())) return;
    const auto summary = store_->block_summary(height);
    if (!summary) return;
    next_place_ = first_place(height);
    for (const v1::FinalTransaction& transaction : *transactions) add_transaction(transaction, summary->header());
    for (const v1::Event& event : events) {
      if (!event.has_payment()) continue;
      v1::Activity activity;
      activity.set_height(height.value);
      activity.set_time_ms(summary->header().time_ms());
      *activity.add_payments() = event.payment();
      append(Address::of(event.payment().account()), true, activity);
      keep_result(event.payment());
    }
  }

  void finish() {
    for (const auto& [account, place] : latest_) {
      connection_->execute("INSERT OR REPLACE INTO latest VALUES (?, ?)", account.view(), place);
    }
  }

 private:
  void add_transaction(const v1::FinalTransaction& transaction, const v1::Header& header) {
    const v1::Activity activity = summarise(transaction, header);
    const Address sender = Address::of(activity.sender());
    append(sender, true, activity);
    if (activity.code() != v1::CODE_OK) return;

    std::map<Address, v1::Activity> others;
    const auto seen_by = [&](const Bytes& account) -> v1::Activity& {
      const auto [entry, is_new] = others.try_emplace(Address::of(account));
      if (is_new) {
        entry->second = activity;
        entry->second.clear_amount();
        entry->second.clear_recipient();
        entry->second.clear_payments();
      }
      return entry->second;
    };
    for (const v1::Message& message : transaction.body().messages()) {
      if (message.has_reveal_stake()) seen_by(message.reveal_stake().account());
      if (!message.has_send()) continue;
      v1::Activity& received = seen_by(message.send().recipient());
      received.set_recipient(message.send().recipient());
      received.set_amount(received.amount() + message.send().amount());
    }
    for (const v1::Payment& payment : activity.payments()) {
      *seen_by(payment.account()).add_payments() = payment;
      keep_result(payment);
    }
    others.erase(sender);
    for (const auto& [account, seen] : others) append(account, false, seen);
  }

  void append(const Address& account, bool listed, const v1::Activity& activity) {
    const auto [latest, is_new] = latest_.try_emplace(account, 0);
    if (is_new) {
      Rows row = connection_->query("SELECT place FROM latest WHERE account = ?", account.view());
      if (row.next()) latest->second = row.integer(0);
    }
    connection_->execute("INSERT INTO entries VALUES (?, ?, ?, ?)", next_place_, latest->second, listed ? 1 : 0,
                         activity.SerializeAsString());
    latest->second = next_place_++;
    ++entries_;
  }

  /// The chain clears a cycle's rows in time, so the grade is copied when it is paid.
  void keep_result(const v1::Payment& payment) {
    if (payment.reason() != v1::REASON_GRADE) return;
    const auto participant =
        contracts::tables::participants.get(*state_, payment.cycle(), Address::of(payment.account()));
    v1::Row row;
    if (participant.has_row()) row = contracts::tables::rows.get(*state_, payment.cycle(), participant.row());
    row.set_claimed(true);
    row.set_paid(payment.paid());
    connection_->execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", payment.account(), payment.cycle(),
                         row.SerializeAsString());
  }

  Connection* connection_;
  const Store* store_;
  std::shared_ptr<const Snapshot> state_;
  std::map<Address, int64_t> latest_;
  int64_t next_place_ = 0;
  size_t entries_ = 0;
};

}  // namespace

v1::Activity summarise(const v1::FinalTransaction& transaction, const v1::Header& header) {
  v1::Activity activity;
  activity.set_height(header.height());
  activity.set_time_ms(header.time_ms());
  activity.set_transaction(transaction.id());
  activity.set_sender(transaction.body().sender());
  activity.set_code(transaction.receipt().code());
  activity.set_fee(transaction.receipt().fee());
  bool has_many_recipients = false;
  for (const v1::Message& message : transaction.body().messages()) {
    const std::string& kind = v1::Message::descriptor()->FindFieldByNumber(message.kind_case())->name();
    if (std::ranges::count(activity.kinds(), kind) == 0) activity.add_kinds(kind);
    activity.set_votes(activity.votes() + message.ballot().votes_size());
    if (message.has_post_item()) activity.set_items(activity.items() + 1);
    if (!message.has_send()) continue;
    // A transaction that failed may name any amounts.
    activity.set_amount(activity.amount() + std::min(message.send().amount(), UINT64_MAX - activity.amount()));
    has_many_recipients |= !activity.recipient().empty() && activity.recipient() != message.send().recipient();
    activity.set_recipient(message.send().recipient());
  }
  if (has_many_recipients) activity.clear_recipient();
  for (const v1::Event& event : transaction.receipt().events()) {
    if (event.has_payment()) *activity.add_payments() = event.payment();
  }
  return activity;
}

ActivityLog::ActivityLog(const std::filesystem::path& folder, const Store& store)
    : store_(&store), file_(folder / "activity.sqlite", activity_schema) {}

void ActivityLog::resume() {
  const auto [last, hash] = file_.read([](Connection& connection) {
    Rows row = connection.query("SELECT height, hash FROM progress");
    if (!row.next()) throw FileFault("the activity log has lost its place");
    return std::pair(Height{static_cast<uint64_t>(row.integer(0))}, Bytes(row.bytes(1)));
  });
  const auto summary = store_->block_summary(last);
  const bool is_ours = summary ? summary->hash() == hash : last < store_->first_height();
  if (!is_ours) file_.recreate();
  height_ = is_ours ? last.value : 0;
  pruned_below_ = {};
}

bool ActivityLog::advance() {
  const Height first = store_->first_height();
  const Height latest = store_->height();
  if (height() >= latest && pruned_below_ >= first) return false;
  Height reached{std::max(height().value, first.value - 1)};
  bool is_pruned = true;
  file_.write([&](Connection& connection) {
    if (pruned_below_ < first) {
      connection.execute("DELETE FROM entries WHERE place IN (SELECT place FROM entries WHERE place < ? LIMIT ?)",
                         first_place(first), entries_per_step);
      is_pruned = !connection.query("SELECT 1 FROM entries WHERE place < ?", first_place(first)).next();
    }
    ActivityWriter writer(connection, *store_);
    const Height goal = std::min(latest, reached + blocks_per_step);
    while (reached < goal && writer.entries() < entries_per_step) writer.add_block(reached = reached + 1);
    writer.finish();
    connection.execute("UPDATE progress SET height = ?, hash = ?", reached.value,
                       store_->block_summary(reached).value_or(v1::BlockSummary()).hash());
  });
  height_ = reached.value;
  if (is_pruned) pruned_below_ = first;
  return reached < latest || !is_pruned;
}

ActivityLog::Page ActivityLog::of_account(const Address& account, int64_t start, uint32_t limit) {
  return file_.read([&](Connection& connection) {
    if (start == 0) {
      Rows row = connection.query("SELECT place FROM latest WHERE account = ?", account.view());
      if (row.next()) start = row.integer(0);
    }
    Page page;
    for (int64_t place = start; page.next == 0;) {
      Rows row = connection.query("SELECT previous, activity FROM entries WHERE place = ?", place);
      if (!row.next()) break;
      if (page.entries.size() == limit) {
        page.next = place;
      } else {
        auto& activity = page.entries.emplace_back(parse_logged<v1::Activity>(row.bytes(1)));
        auto& payments = *activity.mutable_payments();
        const auto is_anothers = [&](const v1::Payment& payment) { return payment.account() != account.view(); };
        payments.erase(std::remove_if(payments.begin(), payments.end(), is_anothers), payments.end());
        place = row.integer(0);
      }
    }
    return page;
  });
}

ActivityLog::Page ActivityLog::of_chain(Height height, int64_t start, uint32_t limit) {
  if (height > store_->height()) return {};
  if (start == 0) start = height == Height{} ? std::numeric_limits<int64_t>::max() : first_place(height + 1) - 1;
  return file_.read([&](Connection& connection) {
    Rows rows = connection.query(
        "SELECT place, activity FROM entries WHERE place BETWEEN ? AND ? AND listed ORDER BY place DESC",
        first_place(height), start);
    Page page;
    while (page.next == 0 && rows.next()) {
      if (page.entries.size() == limit) {
        page.next = rows.integer(0);
      } else {
        page.entries.push_back(parse_logged<v1::Activity>(rows.bytes(1)));
      }
    }
    return page;
  });
}

std::map<uint64_t, v1::Row> ActivityLog::results(const Address& account, uint32_t limit) {
  return file_.read([&](Connection& connection) {
    std::map<uint64_t, v1::Row> rows;
    Rows found = connection.query("SELECT cycle, result FROM results WHERE account = ? ORDER BY cycle DESC LIMIT ?",
                                  account.view(), limit);
    while (found.next()) rows[found.integer(0)] = parse_logged<v1::Row>(found.bytes(1));
    return rows;
  });
}

}  // namespace crosscheck::node::index
