#include "p2p/address.h"

#include <boost/url/ipv6_address.hpp>

#include <algorithm>

namespace crosscheck::p2p {
namespace {

constexpr ByteView ipv4_mapping{"\0\0\0\0\0\0\0\0\0\0\xff\xff", 12};

struct AddressRange {
  /// The first 32 bits.
  uint32_t start;
  unsigned prefix_bits;
  Scope scope;
};

// From IANA's registries of special-purpose addresses. The first range that holds an address decides.
constexpr auto ipv4_ranges = std::to_array<AddressRange>({
    {0x7f000000, 8, Scope::loopback},
    {0x0a000000, 8, Scope::local},
    {0xac100000, 12, Scope::local},
    {0xc0a80000, 16, Scope::local},
    {0x64400000, 10, Scope::local},     // shared behind a carrier's NAT
    {0xc6120000, 15, Scope::local},     // benchmarks
    {0x00000000, 8, Scope::unusable},   // "this network"
    {0xa9fe0000, 16, Scope::unusable},  // link-local
    {0xc0000000, 22, Scope::unusable},  // protocol assignments and documentation
    {0xc6336400, 24, Scope::unusable},  // documentation
    {0xcb007100, 24, Scope::unusable},  // documentation
    {0xe0000000, 3, Scope::unusable},   // multicast and reserved
    {0, 0, Scope::global},
});
constexpr auto ipv6_ranges = std::to_array<AddressRange>({
    {0xfc000000, 7, Scope::local},
    {0x20010000, 23, Scope::unusable},  // protocol assignments, such as Teredo
    {0x20010db8, 32, Scope::unusable},  // documentation
    {0x20020000, 16, Scope::unusable},  // 6to4, which can hide any IPv4 address
    {0x20000000, 3, Scope::global},
    {0, 0, Scope::unusable},
});

bool is_ipv4(const IpAddress& address) { return view_of(std::span(address.bytes)).starts_with(ipv4_mapping); }

IpAddress keep_first(IpAddress address, size_t count_bytes) {
  std::ranges::fill(std::span(address.bytes).subspan(count_bytes), 0);
  return address;
}

}  // namespace

std::optional<IpAddress> IpAddress::parse(const std::string& text) {
  const auto parsed = boost::urls::parse_ipv6_address(text.contains(':') ? text : "::ffff:" + text);
  if (!parsed || text.find_first_of(".:") == std::string::npos) return std::nullopt;
  return IpAddress{parsed->to_bytes()};
}

std::optional<IpAddress> IpAddress::unpack(ByteView packed) {
  if (packed.size() == 4) return load<IpAddress>(Bytes(ipv4_mapping).append(packed));
  return packed.size() == 16 ? std::optional(load<IpAddress>(packed)) : std::nullopt;
}

ByteView IpAddress::packed() const {
  return view_of(std::span(bytes)).substr(is_ipv4(*this) ? ipv4_mapping.size() : 0);
}

std::string IpAddress::text() const {
  if (is_ipv4(*this)) return fmt::format("{}.{}.{}.{}", bytes[12], bytes[13], bytes[14], bytes[15]);
  return boost::urls::ipv6_address(bytes).to_string();
}

Scope IpAddress::scope() const {
  if (keep_first(*this, 15) == IpAddress{} && bytes.back() == 1) return Scope::loopback;
  const uint32_t start = std::byteswap(load<uint32_t>(packed()));
  const auto ranges = is_ipv4(*this) ? std::span<const AddressRange>(ipv4_ranges) : ipv6_ranges;
  return std::ranges::find_if(ranges,
                              [&](const AddressRange& range) {
                                return std::cmp_greater_equal(std::countl_zero(start ^ range.start), range.prefix_bits);
                              })
      ->scope;
}

IpAddress IpAddress::host() const { return is_ipv4(*this) || scope() != Scope::global ? *this : keep_first(*this, 8); }

IpAddress IpAddress::subnet() const { return keep_first(*this, is_ipv4(*this) ? ipv4_mapping.size() + 2 : 4); }

}  // namespace crosscheck::p2p
