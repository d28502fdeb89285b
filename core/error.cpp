#include "core/error.h"

#include <algorithm>
#include <cstdlib>

namespace crosscheck {

std::unexpected<Error> reject_formatted(Code code, fmt::string_view format, fmt::format_args arguments) {
  return std::unexpected(Error{code, fmt::vformat(format, arguments)});
}

v1::Failure to_failure(const Error& error) {
  v1::Failure failure;
  failure.set_code(static_cast<v1::Code>(error.code));
  failure.set_detail(error.detail);
  return failure;
}

Error to_error(const v1::Failure& failure) { return {static_cast<Code>(failure.code()), failure.detail()}; }

std::string enum_words(const google::protobuf::EnumDescriptor& type, int value) {
  const auto* known = type.FindValueByNumber(value);
  if (known == nullptr) return fmt::format("unknown ({})", value);
  const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  // BidStatus prefixes BID_STATUS_: an underscore for each capital.
  std::string text = known->name().substr(type.name().size() + std::ranges::count_if(type.name(), is_capital));
  for (char& letter : text) {
    if (is_capital(letter)) letter = static_cast<char>(letter - 'A' + 'a');
    if (letter == '_') letter = ' ';
  }
  return text;
}

void abort_on_broken(const char* claim, std::source_location where) {
  fmt::print(stderr, "crosscheck: broken invariant at {}:{}: {}\n", where.file_name(), where.line(), claim);
  std::abort();
}

}  // namespace crosscheck
