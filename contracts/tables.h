#pragma once

#include "contracts/state.h"
#include "crosscheck/v1/receipt.pb.h"
#include "crosscheck/v1/state.pb.h"

namespace crosscheck::contracts {

/// Records of one type. A key is the table's byte, then its parts: ids as they are, integers big-endian.
/// A Record is a message or raw Bytes. One that encodes to nothing is not stored, and reads back as absent.
template <class Record, class... Parts>
struct Table {
  char prefix;

  Bytes key(const Parts&... parts) const {
    Bytes bytes;
    bytes.reserve(1 + (sizeof(Parts) + ... + 0));
    bytes.push_back(prefix);
    (append_part(bytes, parts), ...);
    return bytes;
  }

  static Record decode(const Bytes& bytes) {
    Record record;
    invariant(record.ParseFromString(bytes), "a stored record decodes");
    return record;
  }

  std::optional<Record> find(const StateReader& state, const Parts&... parts) const {
    if constexpr (std::is_same_v<Record, Bytes>) {
      return state.get(key(parts...));
    } else {
      const auto bytes = state.get(key(parts...));
      return bytes ? std::optional(decode(*bytes)) : std::nullopt;
    }
  }

  /// An absent record reads as all zeros.
  Record get(const StateReader& state, const Parts&... parts) const {
    auto record = find(state, parts...);
    return record ? std::move(*record) : Record();
  }

  void put(StateDraft& state, const Parts&... parts, Bytes bytes) const {
    if (bytes.empty()) {
      erase(state, parts...);
    } else {
      state.put(key(parts...), std::move(bytes));
    }
  }

  void put(StateDraft& state, const Parts&... parts, const Record& record) const
    requires(!std::is_same_v<Record, Bytes>)
  {
    put(state, parts..., record.SerializeAsString());
  }

  void erase(StateDraft& state, const Parts&... parts) const { state.erase(key(parts...)); }

 private:
  template <class Part>
  static void append_part(Bytes& bytes, const Part& part) {
    if constexpr (std::integral<Part>) {
      append_big_endian(bytes, part);
    } else {
      bytes.append(part.view());
    }
  }
};

/// The whole layout of the state.
namespace tables {

inline constexpr Table<v1::Chain> chain{'C'};
inline constexpr Table<v1::Progress> progress{'H'};
inline constexpr Table<v1::Supply> supply{'S'};
/// Who signed the latest block, who signs the next, and who signs the one after that.
inline constexpr Table<v1::Producers> last_producers{'L'};
inline constexpr Table<v1::Producers> producers{'P'};
inline constexpr Table<v1::Producers> next_producers{'N'};
inline constexpr Table<v1::Producers> roster{'O'};
inline constexpr Table<v1::Epoch> epoch{'E'};
inline constexpr Table<v1::Governance> governance{'G'};
/// Both by signing key.
inline constexpr Table<v1::ProducerKey, Address> producer_keys{'Q'};
inline constexpr Table<v1::BeaconLink, Address> beacon_links{'B'};
inline constexpr Table<Bytes> attester_pool{'A'};
inline constexpr Table<v1::Account, Address> accounts{'a'};

/// By kind of task and height, then by index.
inline constexpr Table<v1::Counter, uint8_t, uint64_t> task_counts{'K'};
inline constexpr Table<v1::Task, uint8_t, uint64_t, uint32_t> tasks{'k'};

inline constexpr Table<v1::Item, ItemId> items{'i'};
/// The smaller id comes first.
inline constexpr Table<v1::Relation, ItemId, ItemId> relations{'r'};
inline constexpr Table<v1::Counter> relation_count{'R'};
/// By page.
inline constexpr Table<Bytes, uint32_t> tallies{'t'};
/// By voter, depth and the low bits that its relations' numbers share.
inline constexpr Table<Bytes, Address, uint8_t, uint32_t> standing_votes{'v'};

/// All the rest go by cycle first.
inline constexpr Table<v1::Cycle, uint64_t> cycles{'c'};
inline constexpr Table<v1::Participant, uint64_t, Address> participants{'p'};
inline constexpr Table<Bytes, uint64_t, uint32_t> participant_addresses{'l'};
inline constexpr Table<Bytes, uint64_t, Address, uint32_t> row_pages{'w'};
inline constexpr Table<v1::Row, uint64_t, uint32_t> rows{'m'};
/// The attester pool as it was when the matrix was fixed.
inline constexpr Table<Bytes, uint64_t> fixed_pools{'f'};
inline constexpr Table<v1::Bid, uint64_t, uint32_t> bids{'b'};
inline constexpr Table<v1::RankedBid, uint64_t, uint32_t> ranking{'h'};
inline constexpr Table<v1::Draw, uint64_t, uint32_t> draws{'d'};
inline constexpr Table<v1::Dispute, uint64_t, uint32_t> disputes{'g'};
/// Marks a bid or a dispute as made, so that sending it again does nothing.
inline constexpr Table<Bytes, uint64_t, Hash> made{'o'};
inline constexpr Table<v1::Payment, uint64_t, uint32_t> payments{'y'};

}  // namespace tables
}  // namespace crosscheck::contracts
