#include "core/address.h"

#include <algorithm>

#include "core/keys.h"
#include "core/text.h"

namespace crosscheck {
namespace {

constexpr std::string_view address_prefix = "xc";
constexpr std::string_view bech32_alphabet = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
constexpr uint32_t bech32m_residue = 0x2bc830a3;
constexpr size_t checksum_groups = 6;
constexpr size_t max_bech32_letters = 90;

/// The remainder of BIP-173's BCH code.
uint32_t bech32_remainder(std::string_view prefix, std::span<const uint16_t> groups) {
  constexpr std::array<uint32_t, 5> generator{0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3};
  uint32_t remainder = 1;
  const auto absorb = [&](uint32_t group) {
    const uint32_t carried = remainder >> 25U;
    remainder = (remainder & 0x1ffffffU) << 5U ^ group;
    for (size_t bit = 0; bit < generator.size(); ++bit) {
      if ((carried >> bit & 1U) != 0) remainder ^= generator[bit];
    }
  };
  for (const char letter : prefix) absorb(static_cast<uint8_t>(letter) / 32);
  absorb(0);
  for (const char letter : prefix) absorb(static_cast<uint8_t>(letter) % 32);
  std::ranges::for_each(groups, absorb);
  return remainder;
}

}  // namespace

std::string Bech32m::text() const {
  BitGroups checked = groups;
  checked.resize(groups.size() + checksum_groups);
  uint32_t checksum = bech32_remainder(prefix, checked) ^ bech32m_residue;
  for (size_t place = checked.size(); place > groups.size(); checksum /= 32) checked[--place] = checksum % 32;
  return prefix + '1' + spell_groups(checked, bech32_alphabet);
}

Result<Bech32m> Bech32m::parse(std::string_view text) {
  if (text.size() > max_bech32_letters) return reject(Code::malformed, "it is too long");
  if (!std::ranges::all_of(text, [](char letter) { return letter >= '!' && letter <= '~'; })) {
    return reject(Code::malformed, "it has a space or a character that is not ASCII");
  }
  const std::string lowered = lower_case(text);
  if (lowered != text && std::ranges::any_of(text, [](char letter) { return letter >= 'a' && letter <= 'z'; })) {
    return reject(Code::malformed, "it mixes capital and small letters");
  }
  const size_t separator = lowered.rfind('1');
  if (separator == 0 || separator == std::string::npos) return reject(Code::malformed, "it has no prefix");
  const std::string prefix = lowered.substr(0, separator);
  auto groups = read_groups(lowered.substr(separator + 1), bech32_alphabet);
  if (!groups || groups->size() < checksum_groups || bech32_remainder(prefix, *groups) != bech32m_residue) {
    return reject(Code::malformed, "its checksum fails, so a character is mistyped or missing");
  }
  groups->resize(groups->size() - checksum_groups);
  return Bech32m{prefix, *groups};
}

std::string to_text(const Address& address) {
  return Bech32m{std::string(address_prefix), split_bits(address.view(), 5)}.text();
}

Result<Address> parse_address(std::string_view text) {
  // The text is not quoted: what was pasted by mistake may be a secret.
  const auto refuse = [](std::string_view cause) {
    return reject(Code::malformed, "that is not an address: {}; copy the whole xc1... address again", cause);
  };
  const auto decoded = Bech32m::parse(trim(text));
  if (!decoded) return refuse(decoded.error().detail);
  if (decoded->prefix != address_prefix) return refuse("it belongs to another network");
  const auto address = Address::parse(join_bits(decoded->groups, 5).value_or(""));
  if (!address) return refuse("it does not hold 32 bytes");
  if (!is_public_key(*address)) return refuse("no key can sign for it");
  return *address;
}

}  // namespace crosscheck
