#include "credibility/report.h"

#include "credibility/schedule.h"

namespace crosscheck::credibility {
namespace {

const SumTreeKind& score_tree_kind() {
  static const SumTreeKind kind("score-tree", 4);
  return kind;
}

bool is_same_pass(const v1::ScorePlace& one, const v1::ScorePlace& other) {
  return one.epoch() == other.epoch() && one.pass() == other.pass() && one.tree() == other.tree();
}

/// What its host claims, in range or not.
std::optional<Line> signed_line(const v1::ScoreSummary& summary, Notary& notary) {
  const auto place = place_of(summary.place());
  const auto node = score_tree_kind().decode(summary.node());
  if (!place || place->prefix.is_key() || !node || summary.backing_hash().size() != Hash::size) return std::nullopt;
  if (!notary.verify(summary.host(), digest_of(summary), summary.signature())) return std::nullopt;
  return Line{place->prefix.bits, place->prefix.depth, summary.count(), node->sums, node->hash};
}

std::optional<Line> contributed_line(const v1::ScoreContribution& given, const v1::ScorePlace& node, Notary& notary) {
  const v1::ScoreStanding& standing = given.standing();
  const Hash digest = digest_of(standing);
  if (standing.epoch() != node.epoch() || standing.pass() != node.pass() || !is_signed(standing, digest, notary)) {
    return std::nullopt;
  }
  if (!is_network_pass(node.pass()) &&
      !is_in_list(standing.list(), given.index(), ItemId::of(node.tree()), given.score(), given.proof())) {
    return std::nullopt;
  }
  return Line{key_of(standing.list().annotator(), node.epoch()).bits, key_depth, 1, sums_of(given), digest};
}

std::optional<Line> sum_entries(const v1::ScorePlace& node, std::span<const Entry> entries) {
  std::vector<Line> lines;
  lines.reserve(entries.size());
  for (const Entry& entry : entries) lines.push_back(entry.line);
  return sum_lines({node.prefix(), node.depth()}, lines);
}

}  // namespace

const Bytes& Entry::signer() const {
  return proof.has_summary() ? proof.summary().host() : proof.contribution().standing().steward();
}

std::optional<Place> place_of(const v1::ScorePlace& wire) {
  const auto tree = TreeId::parse(wire.tree());
  const Prefix prefix{wire.prefix(), wire.depth()};
  if (!tree || (prefix.depth > max_depth && !prefix.is_key()) || prefix.cut(prefix.depth) != prefix)
    return std::nullopt;
  if (wire.pass() >= passes || is_network_pass(wire.pass()) != (*tree == network_tree)) return std::nullopt;
  return Place{*tree, prefix};
}

v1::ScorePlace to_wire(const Place& place, uint64_t epoch, uint32_t pass) {
  v1::ScorePlace wire;
  wire.set_epoch(epoch);
  wire.set_pass(pass);
  wire.set_tree(place.tree.str());
  wire.set_prefix(place.prefix.bits);
  wire.set_depth(place.prefix.depth);
  return wire;
}

Hash digest_of(const v1::ScoreSummary& summary) {
  static const Hasher tag = Hasher::tagged("crosscheck/score-summary");
  const v1::ScorePlace& place = summary.place();
  Hasher hasher = tag;
  hasher.add_integer(place.epoch()).add_integer(place.pass()).add_sized(place.tree());
  hasher.add_integer(place.prefix()).add_integer(place.depth()).add_integer(summary.count());
  return hasher.add_sized(summary.node()).add_sized(summary.backing_hash()).add_sized(summary.host()).finish();
}

std::optional<Line> line_of(const v1::ScoreSummary& summary, Notary& notary) {
  const auto line = signed_line(summary, notary);
  if (!line || line->count == 0 || line->count > max_annotators) return std::nullopt;
  const int64_t most = line->count * largest_term();
  return std::ranges::all_of(line->sums, [&](int64_t sum) { return sum >= -most && sum <= most; }) ? line
                                                                                                   : std::nullopt;
}

std::optional<Line> line_of(const v1::ScoreEntry& proof, const v1::ScorePlace& node, Notary& notary) {
  if (proof.ByteSizeLong() > max_entry_bytes) return std::nullopt;
  if (proof.has_summary() && !is_same_pass(proof.summary().place(), node)) return std::nullopt;
  const auto line =
      proof.has_summary() ? line_of(proof.summary(), notary) : contributed_line(proof.contribution(), node, notary);
  const bool is_below =
      line && line->depth > node.depth() && Prefix{node.prefix(), node.depth()}.covers(line->prefix());
  return is_below ? line : std::nullopt;
}

std::optional<Line> sum_lines(Prefix node, std::span<const Line> lines) {
  if (lines.empty() || lines.size() > max_node_entries) return std::nullopt;
  std::vector<SumNode> leaves;
  leaves.reserve(lines.size());
  uint32_t count = 0;
  const Line* previous = nullptr;
  for (const Line& line : lines) {
    if (line.depth > key_depth || line.depth <= node.depth || line.count > max_annotators) return std::nullopt;
    if (previous != nullptr && (previous->prefix() > line.prefix() || previous->prefix().covers(line.prefix()))) {
      return std::nullopt;
    }
    previous = &line;
    count += line.count;
    leaves.push_back({line.sums, score_tree_kind().leaf_hasher().add(view_of(std::span(&line, 1))).finish()});
  }
  const auto root = score_tree_kind().reduce(leaves);
  return root ? std::optional(Line{node.bits, node.depth, count, root->sums, root->hash}) : std::nullopt;
}

v1::ScoreReport sign_report(const v1::ScorePlace& node, std::span<const Entry> entries, const Notary& notary) {
  v1::ScoreBacking backing;
  for (const Entry& entry : entries) *backing.add_entries() = entry.proof;
  const Line line = sum_entries(node, entries).value();
  v1::ScoreReport report;
  report.set_backing(backing.SerializeAsString());
  v1::ScoreSummary& summary = *report.mutable_summary();
  *summary.mutable_place() = node;
  summary.set_count(line.count);
  summary.set_node(score_tree_kind().encode({line.sums, line.content}));
  summary.set_backing_hash(sha256(report.backing()).str());
  summary.set_host(notary.account().value().str());
  summary.set_signature(notary.sign(digest_of(summary)).str());
  return report;
}

OpenedReport open_report(const v1::ScoreReport& report, Notary& notary) {
  const v1::ScoreSummary& summary = report.summary();
  const auto claimed = signed_line(summary, notary);
  if (!claimed || report.backing().size() > max_backing_bytes ||
      sha256(report.backing()).view() != summary.backing_hash()) {
    return {Finding::unproved};
  }
  v1::ScoreBacking backing;
  if (!backing.ParseFromString(report.backing()) || std::cmp_greater(backing.entries_size(), max_node_entries)) {
    return {Finding::lie};
  }
  OpenedReport opened{Finding::sound};
  opened.entries.reserve(backing.entries_size());
  for (v1::ScoreEntry& proof : *backing.mutable_entries()) {
    const auto line = line_of(proof, summary.place(), notary);
    if (!line) return {Finding::lie};
    opened.entries.push_back({*line, std::move(proof)});
  }
  if (sum_entries(summary.place(), opened.entries) != claimed) return {Finding::lie};
  return opened;
}

bool is_entitled(const v1::ScoreSummary& summary, const Epoch& epoch) {
  const auto place = place_of(summary.place());
  return place && summary.place().epoch() == epoch.number && includes(epoch.hosts.hosts_of(*place), summary.host());
}

bool is_entitled(const v1::ScoreEntry& proof, const Epoch& epoch) {
  if (proof.has_summary()) return is_entitled(proof.summary(), epoch);
  const v1::ScoreStanding& standing = proof.contribution().standing();
  const Address annotator = Address::of(standing.list().annotator());
  return standing.stake() > 0 && standing.stake() == epoch.stake_of(annotator) &&
         includes(epoch.hosts.stewards_of(annotator), standing.steward());
}

std::optional<Address> liar_in(const v1::ScoreDisclosure& disclosure, Notary& notary) {
  if (disclosure.has_report() && open_report(disclosure.report(), notary).finding == Finding::lie) {
    return Address::of(disclosure.report().summary().host());
  }
  if (disclosure.has_workings() && check_workings(disclosure.workings(), notary) == Finding::lie) {
    return Address::of(disclosure.workings().standing().steward());
  }
  return std::nullopt;
}

}  // namespace crosscheck::credibility
