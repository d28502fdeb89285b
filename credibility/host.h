#pragma once

#include "credibility/auditor.h"
#include "credibility/branches.h"
#include "credibility/look_ups.h"
#include "credibility/steward.h"

namespace crosscheck::credibility {

/// One node's part in ScoreTree. It is told the step and given letters, and leaves letters to be sent, some to itself.
/// A node that is not among an epoch's hosts only passes lists on and looks results up.
class Host {
 public:
  /// The notary outlives it. Other hosts must not know `seed`.
  Host(Notary& notary, Schedule schedule, const Hash& seed, ListShelf shelf = {});
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  /// At the end of the roll call.
  void begin(std::shared_ptr<const Epoch> epoch);
  /// Does all that is due up to and with that step of the epoch.
  void advance(uint32_t step);
  /// The transport vouches for `from`.
  void hear(const Contact& from, v1::ScoreBatch batch);

  std::vector<Letter> take_letters() { return post_.outbox.take(); }
  size_t unsent_bytes() const { return post_.outbox.size_bytes(); }
  std::vector<v1::ScoreDisclosure> take_lies() { return std::exchange(post_.lies, {}); }

  ListKeeper& lists() { return lists_; }
  LookUps& look_ups() { return look_ups_; }

 private:
  void run(uint32_t step);
  void run_in_pass(uint32_t step);
  void begin_pass(uint32_t pass);
  void hear_delivery(const Contact& from, v1::ScoreDelivery delivery);
  void answer(const Contact& from, const v1::ScoreInquiry& inquiry);

  Post post_;
  Uplinks uplinks_;
  Branches branches_{post_, uplinks_};
  Steward steward_{post_, uplinks_};
  ListKeeper lists_;
  LookUps look_ups_{post_, lists_};
  Auditor auditor_;
  uint32_t next_step_ = 0;
  /// For the next pass, from hosts that are a step ahead.
  std::vector<std::pair<Contact, v1::ScoreDelivery>> early_;
  size_t early_bytes_ = 0;
};

}  // namespace crosscheck::credibility
