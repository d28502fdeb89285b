#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <string>

namespace crosscheck::lab {

/// Numbers ids in the order that they first come.
class IdNumbers {
 public:
  uint32_t number_of(std::string_view id) {
    // Most files keep the rows of one id together.
    if (numbers_.empty() || id != last_id_) {
      last_id_ = id;
      last_number_ = numbers_.try_emplace(last_id_, static_cast<uint32_t>(numbers_.size())).first->second;
    }
    return last_number_;
  }

 private:
  boost::unordered_flat_map<std::string, uint32_t> numbers_;
  std::string last_id_;
  uint32_t last_number_ = 0;
};

}  // namespace crosscheck::lab
