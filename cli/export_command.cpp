#include <boost/json/serialize.hpp>

#include "cli/commands.h"
#include "cli/news_queries.h"
#include "cli/options.h"
#include "client/state_scan.h"
#include "contracts/commitments.h"
#include "contracts/news.h"
#include "contracts/scoring/matrix.h"
#include "contracts/standing_votes.h"
#include "core/files.h"
#include "core/item.h"
#include "lab/table_writer.h"

namespace crosscheck::cli {
namespace {

namespace tables = contracts::tables;
using ScanEntry = client::StateScan::Entry;

/// It rises when a column goes or changes its meaning.
constexpr int export_version = 1;

template <class Number>
Number key_number(const ScanEntry& entry, size_t offset = 0) {
  return std::byteswap(load<Number>(entry.key(), offset));
}

/// Grades and consistencies are in millionths, as amounts are.
std::string millionths(uint64_t units) { return Amount{units}.text(); }

/// One table on its way to its file.
class ExportTable {
 public:
  ExportTable(const std::filesystem::path& folder, std::string name, std::initializer_list<const char*> columns)
      : name_(std::move(name)), writer_(folder / name_) {
    for (const char* column : columns) writer_.text(column);
  }

  lab::TableWriter& row() {
    writer_.end_row();
    ++rows_;
    return writer_;
  }

  Verdict finish(boost::json::object& counts) {
    writer_.end_row();
    counts[name_] = rows_;
    return writer_.finish();
  }

 private:
  std::string name_;
  lab::TableWriter writer_;
  uint64_t rows_ = 0;
};

class Exporter {
 public:
  Exporter(client::StateScan& scan, std::filesystem::path folder) : scan_(&scan), folder_(std::move(folder)) {}

  /// Gives the manifest, which it writes last.
  Result<boost::json::object> write_all() {
    std::string chain_id;
    CROSSCHECK_TRY(
        each(tables::chain, [&](const ScanEntry& /*entry*/, const v1::Chain& chain) { chain_id = chain.chain_id(); }));
    for (const auto step : {&Exporter::write_items, &Exporter::write_relations, &Exporter::write_votes,
                            &Exporter::write_cycles, &Exporter::write_results}) {
      CROSSCHECK_TRY((this->*step)());
    }
    boost::json::object manifest{{"version", export_version},
                                 {"chain_id", chain_id},
                                 {"height", scan_->height()},
                                 {"state_root", to_hex(scan_->state_root())},
                                 {"rows", counts_}};
    CROSSCHECK_TRY(replace_file(folder_ / "export.json", boost::json::serialize(manifest) + '\n'));
    return manifest;
  }

 private:
  template <class Record, class... Parts, class Take>
  Verdict each(const contracts::Table<Record, Parts...>& table, Take take) {
    Record record;
    return scan_->read(table.prefix, (sizeof(Parts) + ... + 0), [&](const ScanEntry& entry) -> Verdict {
      if constexpr (std::is_same_v<Record, Bytes>) {
        take(entry, entry.value());
      } else {
        if (!record.ParseFromString(entry.value())) return reject(Code::malformed, "the node sent a damaged record");
        take(entry, record);
      }
      return {};
    });
  }

  Verdict write_items() {
    ExportTable items(folder_, "items.csv", {"item", "title", "url", "summary", "poster", "height"});
    CROSSCHECK_TRY(each(tables::items, [&](const ScanEntry& entry, const v1::Item& item) {
      const bool is_genuine = item_id(entry.document()).view() == entry.key();
      const Document document = decode_document(is_genuine ? entry.document() : "").value_or(Document());
      auto& row =
          items.row().text(item_text(entry.key())).text(document.title).text(document.url).text(document.summary);
      row.text(address_text(item.poster())).integer(static_cast<int64_t>(item.height()));
    }));
    return items.finish(counts_);
  }

  Verdict write_relations() {
    contracts::MemoryState pages;
    CROSSCHECK_TRY(each(tables::tallies, [&](const ScanEntry& entry, const Bytes& page) {
      pages.apply({{tables::tallies.prefix + entry.key(), page}});
    }));
    ExportTable relations(folder_, "relations.csv", {"relation", "item_a", "item_b", "supports", "neutral", "opposes"});
    CROSSCHECK_TRY(each(tables::relations, [&](const ScanEntry& entry, const v1::Relation& relation) {
      const ByteView ids = entry.key();
      const auto [first, second] =
          std::minmax({ItemId::of(ids.substr(0, ItemId::size)), ItemId::of(ids.substr(ItemId::size))});
      contracts::StateDraft state(pages);
      tables::relations.put(state, first, second, relation);
      const auto tally = contracts::read_tally(state, first, second).value();
      auto& row = relations.row().integer(relation.number());
      row.text(to_text(first)).text(to_text(second));
      row.integer(tally[2]).integer(tally[1]).integer(tally[0]);
    }));
    return relations.finish(counts_);
  }

  Verdict write_votes() {
    ExportTable votes(folder_, "votes.csv", {"voter", "relation", "vote", "stake"});
    // Each voter's address and stake as text.
    std::map<Bytes, std::pair<std::string, std::string>, std::less<>> voters;
    const auto write = [&](const auto& voter, ByteView page) {
      for (const auto vote : scoring::unpack<contracts::StandingVote>(page)) {
        votes.row().text(voter.first).integer(vote.relation).integer(vote.value()).text(voter.second);
      }
    };
    CROSSCHECK_TRY(each(tables::accounts, [&](const ScanEntry& entry, const v1::Account& account) {
      if (!account.has_voter()) return;
      // Bonding can lock more than a cycle counts.
      const Amount locked{account.stake().amount()};
      const Amount stake = locked < contracts::min_stake ? Amount{} : std::min(locked, contracts::max_stake);
      const auto& voter = voters[entry.key()] = {address_text(entry.key()),
                                                 millionths(stake.units - stake.units % contracts::stake_step.units)};
      // The newest ride in the account, with a column where filed ones have their ordinal.
      write(voter, account.voter().unfiled());
    }));
    CROSSCHECK_TRY(each(tables::standing_votes, [&](const ScanEntry& entry, const Bytes& page) {
      write(voters[entry.key().substr(0, Address::size)], page);
    }));
    return votes.finish(counts_);
  }

  Verdict write_cycles() {
    ExportTable cycles(
        folder_, "cycles.csv",
        {"cycle", "stage", "voters", "total_stake", "staker_pool", "max_yield", "paid_to_stakers", "cleared"});
    CROSSCHECK_TRY(each(tables::cycles, [&](const ScanEntry& /*entry*/, const v1::Cycle& cycle) {
      if (cycle.cleared()) cleared_.insert(cycle.number());
      auto& row =
          cycles.row().integer(static_cast<int64_t>(cycle.number())).text(words(cycle.stage())).integer(cycle.rows());
      for (const uint64_t units : {cycle.total_stake(), cycle.parameters().staker_pool(),
                                   uint64_t{cycle.parameters().max_yield()}, cycle.paid_to_stakers()}) {
        row.text(millionths(units));
      }
      row.integer(cycle.cleared() ? 1 : 0);
    }));
    return cycles.finish(counts_);
  }

  Verdict write_results() {
    ExportTable stakes(folder_, "stakes.csv", {"cycle", "voter", "stake", "votes"});
    ExportTable grades(folder_, "grades.csv", {"cycle", "voter", "grade", "consistency"});
    ExportTable rewards(folder_, "rewards.csv", {"cycle", "account", "role", "reason", "paid", "lost"});
    // A cycle that is half cleared would not add up.
    CROSSCHECK_TRY(each(tables::rows, [&](const ScanEntry& entry, const v1::Row& row) {
      const auto cycle = key_number<int64_t>(entry);
      if (cleared_.contains(cycle)) return;
      const std::string voter = address_text(row.voter());
      stakes.row().integer(cycle).text(voter).text(millionths(row.stake())).integer(row.votes());
      if (!row.claimed()) return;
      grades.row().integer(cycle).text(voter).text(millionths(row.grade())).text(millionths(row.consistency()));
      rewards.row()
          .integer(cycle)
          .text(voter)
          .text(words(v1::ROLE_STAKER))
          .text(words(v1::REASON_GRADE))
          .text(millionths(row.paid()))
          .integer(0);
    }));
    CROSSCHECK_TRY(each(tables::payments, [&](const ScanEntry& entry, const v1::Payment& payment) {
      const auto cycle = key_number<int64_t>(entry);
      if (cleared_.contains(cycle)) return;
      auto& row = rewards.row().integer(cycle).text(address_text(payment.account())).text(words(payment.role()));
      row.text(words(payment.reason())).text(millionths(payment.paid())).text(millionths(payment.lost()));
    }));
    for (ExportTable* table : {&stakes, &grades, &rewards}) CROSSCHECK_TRY(table->finish(counts_));
    return {};
  }

  client::StateScan* scan_;
  std::filesystem::path folder_;
  std::set<uint64_t> cleared_;
  boost::json::object counts_;
};

struct ExportOptions : NodeOptions {
  std::filesystem::path folder;
};

Result<Report> export_state(const ExportOptions& options) {
  namespace fs = std::filesystem;
  // Tables of two heights side by side would pass for one export.
  if (fs::exists(options.folder) && (!fs::is_directory(options.folder) || !fs::is_empty(options.folder))) {
    return reject(Code::file_error, "{} is in use: export to a new or empty folder", options.folder.string());
  }
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  const auto scan = client::StateScan::open(**node);
  CROSSCHECK_TRY(scan);
  std::error_code fault;
  fs::create_directories(options.folder, fault);
  if (fault) return reject(Code::file_error, "cannot make {}: {}", options.folder.string(), fault.message());
  const auto manifest = Exporter(**scan, options.folder).write_all();
  if (!manifest) {
    return reject(manifest.error().code, "{}; what {} holds is incomplete", manifest.error().detail,
                  options.folder.string());
  }
  std::vector<std::vector<std::string>> rows;
  for (const auto& [name, count] : manifest->at("rows").as_object())
    rows.push_back({std::string(name), counted(count.as_uint64(), "row")});
  return Report{*manifest, fmt::format("Exported the state after block {} to {}\n{}", (*scan)->height(),
                                       options.folder.string(), table(rows))};
}

}  // namespace

void add_export_command(Command program) {
  auto command = program.add({"export", "Write the items, votes, stakes and rewards at one height as tables",
                              "crosscheck export tables\ncrosscheck analyze tables/votes.csv"});
  auto& options = with_options<ExportOptions>(command);
  command.option("dir", options.folder, "A new or empty folder").required();
  command.run([&options] { return export_state(options); });
}

}  // namespace crosscheck::cli
