#pragma once

#include <fmt/format.h>

#include <expected>
#include <source_location>
#include <string>

#include "crosscheck/v1/error.pb.h"

namespace crosscheck {

/// The codes of error.proto, by their short names.
enum class Code {
  malformed = v1::CODE_MALFORMED,
  oversized = v1::CODE_OVERSIZED,
  bad_signature = v1::CODE_BAD_SIGNATURE,
  expired = v1::CODE_EXPIRED,
  expiry_too_far = v1::CODE_EXPIRY_TOO_FAR,
  replayed = v1::CODE_REPLAYED,
  fee_too_low = v1::CODE_FEE_TOO_LOW,
  unfunded = v1::CODE_UNFUNDED,
  not_found = v1::CODE_NOT_FOUND,
  already_done = v1::CODE_ALREADY_DONE,
  wrong_stage = v1::CODE_WRONG_STAGE,
  out_of_range = v1::CODE_OUT_OF_RANGE,
  not_allowed = v1::CODE_NOT_ALLOWED,
  bond_too_low = v1::CODE_BOND_TOO_LOW,
  wrong_secret = v1::CODE_WRONG_SECRET,
  bad_proof = v1::CODE_BAD_PROOF,
  too_late = v1::CODE_TOO_LATE,
  busy = v1::CODE_BUSY,
  unavailable = v1::CODE_UNAVAILABLE,
  timed_out = v1::CODE_TIMED_OUT,
  file_error = v1::CODE_FILE_ERROR,
};

/// Bad input is a value. A disk fault is an exception, and a broken invariant aborts.
struct Error {
  Code code;
  /// One line that names the cause and, where there is one, the remedy.
  std::string detail;
};

template <class T>
using Result = std::expected<T, Error>;
using Verdict = Result<void>;

std::unexpected<Error> reject_formatted(Code code, fmt::string_view format, fmt::format_args arguments);

template <class... Arguments>
std::unexpected<Error> reject(Code code, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return reject_formatted(code, format, fmt::make_format_args(arguments...));
}

/// Passes a failed Result on to the caller.
#define CROSSCHECK_TRY(result) \
  if (auto&& tried = (result); !tried) return std::unexpected(tried.error())

v1::Failure to_failure(const Error& error);
Error to_error(const v1::Failure& failure);

/// An enum value's name in lower-case words, without its type's prefix: "false solution" for REASON_FALSE_SOLUTION.
std::string enum_words(const google::protobuf::EnumDescriptor& type, int value);

template <class Enum>
  requires google::protobuf::is_proto_enum<Enum>::value
std::string words(Enum value) {
  return enum_words(*google::protobuf::GetEnumDescriptor<Enum>(), value);
}

[[noreturn]] void abort_on_broken(const char* claim, std::source_location where);

inline void invariant(bool holds, const char* claim, std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]] {
    abort_on_broken(claim, where);
  }
}

}  // namespace crosscheck
