#pragma once

#include "credibility/directory.h"
#include "crosscheck/v1/score_tree.pb.h"

namespace crosscheck::credibility {

struct Letter {
  Contact to;
  /// A ScoreBatch.
  Bytes batch;
};

/// Gathers all that goes to one node into one letter, or into several of about 128 KiB.
class Outbox {
 public:
  /// `field` is the message's number in ScoreBatch.
  void add(const Contact& to, int field, const google::protobuf::MessageLite& message);
  std::vector<Letter> take();
  size_t size_bytes() const { return size_bytes_; }

 private:
  std::vector<Letter> letters_;
  boost::unordered_flat_map<Contact, size_t> open_;
  size_t size_bytes_ = 0;
};

}  // namespace crosscheck::credibility
