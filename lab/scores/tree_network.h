#pragma once

#include "credibility/host.h"
#include "credibility/roll.h"

namespace crosscheck::lab {

/// Stands in for BIP-340, which would take most of a simulation's time. Anyone could forge its signatures.
class PaperNotary final : public credibility::Notary {
 public:
  explicit PaperNotary(uint64_t number) : account_{Hasher().add_integer(number).finish().bytes} {}

  std::optional<Address> account() const override { return account_; }
  Signature sign(const Hash& digest) const override { return Signature::of(account_.str() + digest.str()); }
  bool verify(ByteView signer, const Hash& digest, ByteView signature) override {
    return signature.size() == Signature::size && signature.substr(0, Address::size) == signer &&
           signature.substr(Address::size) == digest.view();
  }

 private:
  Address account_;
};

/// Real hosts that run epoch after epoch in step. They share one roll, as if every offer and proof reached all at once.
/// Peer N signs as PaperNotary(N), and every account has a full stake.
class TreeNetwork {
 public:
  /// A node's slot is four blocks, as TCP mends loss beneath it. Here a slot must leave room to send again.
  static constexpr credibility::Schedule schedule{24};

  /// Says whether a letter arrives.
  using Carrier = std::function<bool(size_t from, size_t to)>;
  /// May change a batch. It is called on several threads, but for each peer on one at a time.
  using Meddler = std::function<void(const credibility::Contact& other, v1::ScoreBatch& batch)>;

  struct Peer {
    explicit Peer(size_t number);

    PaperNotary notary;
    credibility::Contact contact;
    credibility::Host host;
    bool is_online = true;
    Meddler on_send;
    Meddler on_receive;
    /// A liar keeps what it finds to itself.
    bool accuses = true;
    std::vector<credibility::Letter> inbox;
    std::vector<credibility::Letter> sent;
  };

  TreeNetwork(size_t peers, size_t list_copies, uint64_t seed);

  Peer& operator[](size_t number) { return peers_.at(number); }
  /// Those online and not excluded become the hosts.
  void begin_epoch();
  /// Up to but not including that step of the epoch. Gives the number of steps in which a letter went to another peer.
  uint32_t run_to(uint32_t step);
  /// At an epoch's end, as peer 0 finds them when nothing is lost.
  std::vector<Result<credibility::Credibility>> look_up(std::span<const ItemId> items);

  const credibility::Epoch& epoch() const { return *epoch_; }
  bool is_excluded(size_t peer) const { return roll_.is_excluded(peers_.at(peer).notary.account().value()); }

  Carrier carrier = [](size_t, size_t) { return true; };

 private:
  bool run_step(const Carrier& carries);
  void work(size_t number);

  std::deque<Peer> peers_;
  boost::unordered_flat_map<credibility::Contact, size_t> numbers_;
  PaperNotary clerk_{UINT64_MAX};
  credibility::Roll roll_{clerk_};
  size_t list_copies_;
  uint64_t seed_;
  std::shared_ptr<const credibility::Epoch> epoch_;
  uint32_t step_ = 0;
};

}  // namespace crosscheck::lab
