#pragma once

#include <array>
#include <optional>
#include <vector>

#include "p2p/sim/timeline.h"

namespace crosscheck::p2p::sim {

struct Weather {
  unsigned loss_percent = 0;
  /// A message takes from 1 ms to this.
  Time max_delay{10};
  /// Messages overtake each other within a channel too. The real transport lets only channels do that.
  bool reorders = false;
  /// By node, or empty. Links between two sides stay up and carry nothing.
  std::vector<unsigned> sides;
};

/// Links between numbered nodes, on a timeline. Both ends know a link by one id.
class Mesh {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;

    virtual void peer_up(size_t node, PeerId peer) = 0;
    virtual void peer_down(size_t node, PeerId peer) = 0;
    virtual void received(size_t node, PeerId peer, ByteView message) = 0;
  };

  /// Both outlive the mesh.
  Mesh(Timeline& timeline, Listener& listener) : timeline_(&timeline), listener_(&listener) {}

  void link(size_t one, size_t other);
  /// Both ends hear of it a moment later, and may get messages that were on their way until then.
  void cut(PeerId link);
  void isolate(size_t node);
  void send(size_t from, PeerId link, Channel channel, SharedBytes message);

  std::optional<PeerId> link_between(size_t one, size_t other) const;
  /// Nothing once the link is cut.
  std::optional<size_t> far_end(size_t node, PeerId link) const;

  Weather weather;

 private:
  struct Link {
    std::array<size_t, 2> ends;
    /// By the end that receives, and by channel.
    std::array<std::array<Time, channel_count>, 2> last_arrival{};
    bool is_cut = false;
  };

  Timeline* timeline_;
  Listener* listener_;
  std::map<PeerId, Link> links_;
  uint64_t next_link_ = 1;
};

}  // namespace crosscheck::p2p::sim
