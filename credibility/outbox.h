#pragma once

#include "credibility/directory.h"
#include "crosscheck/v1/score_tree.pb.h"

namespace crosscheck::credibility {

struct Letter {
  Contact to;
  /// A ScoreBatch.
  Bytes batch;
};

/// Gathers all that goes to one node into one letter, or into several of about a mebibyte.
class Outbox {
 public:
  /// `field` is the message's number in ScoreBatch.
  void add(const Contact& to, int field, const google::protobuf::MessageLite& message);
  std::vector<Letter> take();

 private:
  std::vector<Letter> letters_;
  boost::unordered_flat_map<Contact, size_t> open_;
};

}  // namespace crosscheck::credibility
