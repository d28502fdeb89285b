#pragma once

#include "p2p/overlay.h"
#include "p2p/sim/timeline.h"

namespace crosscheck::p2p::sim {

/// Hosts with real overlays, which dial each other by address, on a timeline. No socket is opened. Both ends know a
/// link by one id.
class Internet {
 public:
  static constexpr uint16_t port = 7600;
  static constexpr Time delay{20};

  class Host final : private Wires, private TransportListener {
   public:
    Host(Internet& internet, const Contact& given_contact, OverlaySettings given_settings);

    void start();
    /// Gives its address book.
    Bytes stop();
    /// Past the overlay, so that it can be anything.
    void write(PeerId link, Channel channel, SharedBytes message) override;

    Contact contact;
    OverlaySettings settings;
    std::optional<Overlay> overlay;
    /// Nothing passes between two sides, and their links end as silent ones do.
    unsigned side = 0;
    /// As behind a NAT.
    bool takes_calls = true;
    /// Shown each discovery message that it sends, and may change it.
    std::function<void(v1::DiscoveryMessage&)> tamper;

    std::map<PeerId, Host*> peers;
    std::vector<PeerAddress> dialled;
    std::vector<std::pair<NodeId, Bytes>> heard;

   private:
    friend Internet;

    PeerId dial(const PeerAddress& address, bool is_visit) override;
    void hang_up(PeerId link, const std::string& reason) override;
    void peer_up(PeerId peer) override { peers[peer] = internet_->far_end(*this, peer); }
    void peer_down(PeerId peer) override { peers.erase(peer); }
    void received(PeerId /*peer*/, Channel /*channel*/, SharedBytes /*message*/) override {}
    void told(PeerId /*link*/, const NodeId& sender, const SharedBytes& message) override {
      heard.emplace_back(sender, *message);
    }
    void greet(PeerId link, const Host& other, bool is_visit);

    Internet* internet_;
    /// The links that it has not heard the end of. The far end is null until a call is answered.
    std::map<PeerId, Host*> wires_;
  };

  explicit Internet(uint64_t seed);
  Internet(const Internet&) = delete;
  Internet& operator=(const Internet&) = delete;

  /// It starts at once, with a new id. Several may share an address, and then have different ports.
  Host& add(const std::string& ip, OverlaySettings settings = {});
  void run_for(Time duration);
  Time now() const { return timeline_.now(); }

  std::deque<Host> hosts;

 private:
  void tick();
  void answer_call(Host& caller, PeerId link, const PeerAddress& address, bool is_visit);
  void close_after(Time wait, Host& host, PeerId link, const std::string& reason);
  static Host* far_end(const Host& host, PeerId link);

  Timeline timeline_;
  uint64_t next_link_ = 1;
  uint64_t ticks_ = 0;
};

}  // namespace crosscheck::p2p::sim
