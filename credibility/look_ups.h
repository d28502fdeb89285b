#pragma once

#include "credibility/list_keeper.h"
#include "p2p/network.h"

namespace crosscheck::credibility {

struct Credibility {
  uint64_t epoch = 0;
  /// 0 for an item that is unscored.
  uint32_t scorers = 0;
  double value = 0;
};

/// Results that the roots here have published, and this node's questions to other roots and holders.
class LookUps {
 public:
  static constexpr size_t max_open = 1024;
  using OnCredibility = std::function<void(Result<Credibility>)>;
  /// Null if the annotator has no list.
  using OnList = std::function<void(Result<SharedList>)>;

  LookUps(Post& post, const ListKeeper& lists) : post_(&post), lists_(&lists) {}

  /// When the epoch's last pass has closed.
  void publish(std::span<const v1::ScoreReport* const> roots);
  /// A little later, when every root has done so, that epoch becomes the one to ask about.
  void adopt_epoch() { finished_ = post_->epoch; }

  /// The answer comes when all who were asked have replied, or at the deadline. It is the sound one that counts most
  /// scores, so one signed score refutes a root that calls the item unscored.
  void find_credibility(const ItemId& item, p2p::Time deadline, OnCredibility done);
  /// The latest that any holder has, if over half of them reply.
  void find_list(const Address& annotator, p2p::Time deadline, OnList done);
  void expire(p2p::Time now);

  void hear_query(const Contact& from, const v1::ScoreQuery& query);
  void hear_answer(const Contact& from, const v1::ScoreAnswer& answer);

 private:
  /// In the order of those asked; nothing for one that has not replied.
  using Answers = std::vector<std::optional<v1::ScoreAnswer>>;
  using OnAnswers = std::function<void(Result<Answers>)>;

  struct Open {
    std::vector<Contact> asked;
    Answers answers;
    p2p::Time deadline;
    OnAnswers done;
  };

  void ask(const HostCards& hosts, v1::ScoreQuery query, p2p::Time deadline, OnAnswers done);
  void finish(uint64_t number);

  Post* post_;
  const ListKeeper* lists_;
  std::shared_ptr<const Epoch> finished_;
  /// By epoch: the last two, since nodes do not change epoch at the same moment.
  std::map<uint64_t, boost::unordered_flat_map<ItemId, v1::ScoreReport>> published_;
  std::map<uint64_t, Open> open_;
  uint64_t next_number_ = 0;
};

}  // namespace crosscheck::credibility
