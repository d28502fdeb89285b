#pragma once

#include "client/node_api.h"

namespace crosscheck::testing {

/// Answers a call to NodeApi::invoke() with the `node.answer()` for its request, if that is one of `Requests`.
template <class... Requests, class Node>
Verdict answer_among(Node& node, const google::protobuf::Message& request, google::protobuf::Message& response) {
  Verdict verdict = reject(Code::not_found, "this stand-in for a node takes no {}", request.GetTypeName());
  const auto answer = [&]<class Request>(const Request* typed) {
    if (typed == nullptr) return;
    auto result = node.answer(*typed);
    verdict = result ? Verdict() : std::unexpected(result.error());
    if (result) dynamic_cast<ResponseTo<Request>&>(response) = std::move(*result);
  };
  (answer(dynamic_cast<const Requests*>(&request)), ...);
  return verdict;
}

}  // namespace crosscheck::testing
