#pragma once

#include <set>

#include "credibility/post.h"

namespace crosscheck::credibility {

using SharedList = std::shared_ptr<const v1::ScoreList>;

struct ListShelf {
  /// Whether the account has a stake now, which may be newer than the epoch.
  std::function<bool(const Address&)> admits = [](const Address&) { return true; };
  /// Called before anyone is told that the list is here.
  std::function<void(const v1::ScoreList&)> store = [](const v1::ScoreList&) {};
  std::function<void(const Address&)> erase = [](const Address&) {};
  size_t room_bytes = size_t{256} << 20U;
};

/// The score lists on this node. Each goes to every host that becomes one of its holders, until that host says that it
/// has it, so a network whose hosts stay the same sends no list twice.
class ListKeeper {
 public:
  ListKeeper(Post& post, ListShelf shelf) : post_(&post), shelf_(std::move(shelf)) {}

  /// A list from its annotator, whose stake the caller has checked. Sending the same one again is no fault.
  Verdict submit(const v1::ScoreList& list);
  /// A list from this node's own store.
  void restore(const v1::ScoreList& list);
  SharedList find(const Address& annotator) const;
  std::vector<SharedList> all() const;

  /// Once the shelf is half full, this drops the lists of accounts that have no stake.
  void begin_epoch();
  void hand_over();
  void hear_list(const Contact& from, const v1::ScoreList& list);
  void hear_receipt(const Contact& from, const v1::ScoreListHead& head);

 private:
  struct Kept {
    SharedList list;
    /// Holders that have it, or that whoever sent it here is sending it to.
    std::vector<Contact> served;
    std::vector<Contact> owed;
  };

  /// Null if that very list is here already.
  Result<Kept*> keep(const v1::ScoreList& list);
  std::vector<Contact> other_holders(const Address& annotator) const;
  void plan(const Address& annotator, Kept& kept);

  Post* post_;
  ListShelf shelf_;
  std::map<Address, Kept> lists_;
  std::set<Address> owing_;
  size_t bytes_ = 0;
};

}  // namespace crosscheck::credibility
