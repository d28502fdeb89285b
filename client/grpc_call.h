#pragma once

#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/rpc_method.h>

namespace crosscheck::client {

/// What a generated stub does, for any method.
inline grpc::Status grpc_call(grpc::Channel& channel, const char* path, grpc::ClientContext& context,
                              const google::protobuf::MessageLite& request, google::protobuf::MessageLite& response) {
  return grpc::internal::BlockingUnaryCall(&channel, {path, grpc::internal::RpcMethod::NORMAL_RPC}, &context, request,
                                           &response);
}

}  // namespace crosscheck::client
