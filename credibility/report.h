#pragma once

#include "credibility/directory.h"
#include "credibility/standing.h"

/// A logical node reports the root of a sum tree over its entries, and backs each entry by another's signature. The
/// entries' prefixes never overlap, so no annotator counts twice, however its score got there.
namespace crosscheck::credibility {

inline constexpr size_t max_node_entries = 256;
/// Above any true entry. Without it, padding in a report that is taken apart would swell its parent's past the limit.
inline constexpr size_t max_entry_bytes = 1000;
inline constexpr size_t max_backing_bytes = max_node_entries * (max_entry_bytes + 3);
/// With max_node_entries, it keeps every sum within 63 bits.
inline constexpr uint32_t max_annotators = 250'000;

/// An entry without its signatures. A node's lines, end to end, are its outline.
struct Line {
  uint64_t bits = 0;
  uint32_t depth = 0;
  uint32_t count = 0;
  Sums sums{};
  /// The hash at the root of a node's sum tree, or the digest of a standing.
  Hash content;

  Prefix prefix() const { return {bits, depth}; }

  friend bool operator==(const Line&, const Line&) = default;
};

struct Entry {
  Line line;
  v1::ScoreEntry proof;

  /// The host that vouches for it.
  const Bytes& signer() const;
};

/// Nothing unless it names a node or a key, in the kind of tree that its pass has.
std::optional<Place> place_of(const v1::ScorePlace& wire);
v1::ScorePlace to_wire(const Place& place, uint64_t epoch, uint32_t pass);
Hash digest_of(const v1::ScoreSummary& summary);

/// Nothing unless the entry is signed, in range, and lies below `node`, which place_of() accepts.
std::optional<Line> line_of(const v1::ScoreEntry& proof, const v1::ScorePlace& node, Notary& notary);
/// The same for a summary by itself, wherever it lies.
std::optional<Line> line_of(const v1::ScoreSummary& summary, Notary& notary);
/// The line that a node with these lines has in its parent. Nothing if there are none, too many, or they overlap.
std::optional<Line> sum_lines(Prefix node, std::span<const Line> lines);

/// `entries` are in order, and sum_lines() accepts them.
v1::ScoreReport sign_report(const v1::ScorePlace& node, std::span<const Entry> entries, const Notary& notary);

struct OpenedReport {
  Finding finding = Finding::unproved;
  std::vector<Entry> entries;
};

/// This needs nothing but the report, so every node finds the same, at any time.
OpenedReport open_report(const v1::ScoreReport& report, Notary& notary);

// Whether it was signed by a host whose job that is, for the true stake. Hosts can disagree about this without lying.
bool is_entitled(const v1::ScoreSummary& summary, const Epoch& epoch);
bool is_entitled(const v1::ScoreEntry& proof, const Epoch& epoch);

/// The account that a disclosure proves to have signed a lie.
std::optional<Address> liar_in(const v1::ScoreDisclosure& disclosure, Notary& notary);

}  // namespace crosscheck::credibility
