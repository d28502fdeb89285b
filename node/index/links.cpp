#include "node/index/links.h"

#include <arpa/inet.h>
#include <boost/url/encode.hpp>
#include <boost/url/grammar/hexdig_chars.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include "core/text.h"

namespace crosscheck::node::index {
namespace {

namespace urls = boost::urls;

constexpr auto tracking_prefixes =
    std::to_array<std::string_view>({"utm_", "mtm_", "pk_campaign", "hsa_", "wt.", "__twitter"});
constexpr auto tracking_names = std::to_array<std::string_view>(
    {"_ga",        "_gl",     "_hsenc",        "_hsmi",           "at_campaign", "at_medium",     "cmp",
     "cmpid",      "dclid",   "fb_action_ids", "fb_action_types", "fb_ref",      "fb_source",     "fbclid",
     "gad_source", "gbraid",  "gclid",         "gclsrc",          "guccounter",  "guce_referrer", "guce_referrer_sig",
     "igsh",       "igshid",  "ito",           "li_fat_id",       "mbid",        "mc_cid",        "mc_eid",
     "mkt_tok",    "msclkid", "ncid",          "ns_campaign",     "ns_mchannel", "ns_source",     "ocid",
     "ref_src",    "ref_url", "smid",          "smtyp",           "srsltid",     "ttclid",        "twclid",
     "wbraid",     "xtor",    "yclid"});
/// Elsewhere these names may pick the article.
constexpr auto tracking_names_by_domain =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"twitter.com", "s"},
                                                                  {"twitter.com", "t"},
                                                                  {"x.com", "s"},
                                                                  {"x.com", "t"},
                                                                  {"youtu.be", "si"},
                                                                  {"youtube.com", "si"},
                                                                  {"youtube.com", "feature"}});

bool is_tracking(std::string_view domain, const std::string& name) {
  return std::ranges::count(tracking_names, name) > 0 ||
         std::ranges::count(tracking_names_by_domain, std::pair(domain, std::string_view(name))) > 0 ||
         std::ranges::any_of(tracking_prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

/// People paste links as browsers show them, with characters that RFC 3986 would have escaped.
std::string as_strict_uri(std::string_view url) {
  static constexpr auto allowed = urls::pchars + urls::grammar::lut_chars("/?");
  const size_t scheme_end = url.find("://");
  const bool has_scheme = scheme_end != std::string_view::npos && scheme_end < url.find_first_of("/?#");
  const size_t host_start = has_scheme ? scheme_end + 3 : 0;
  const size_t host_end = url.find_first_of("/\\?#", host_start);
  const size_t path_end = url.find_first_of("?#");
  const size_t fragment_start = url.find('#');

  std::string strict = has_scheme ? "" : "https://";
  for (size_t place = 0; place < url.size(); ++place) {
    // A browser reads a backslash as a slash, so "a.org\@b.org" leads to a.org.
    const char letter = url[place] == '\\' && place < path_end ? '/' : url[place];
    const bool is_escape = letter == '%' && place + 2 < url.size() && urls::grammar::hexdig_chars(url[place + 1]) &&
                           urls::grammar::hexdig_chars(url[place + 2]);
    const bool is_host_bracket = (letter == '[' || letter == ']') && place < host_end;
    if (allowed(letter) || is_escape || is_host_bracket || place == fragment_start) {
      strict += letter;
    } else {
      strict += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    }
  }
  return strict;
}

/// Boost 1.81 reads memory that it has not set when it is given a malformed IPv6 address. Brackets are left unescaped
/// only before the path.
bool has_bad_literal(const std::string& strict) {
  const size_t open = strict.find('[');
  if (open == std::string::npos) return false;
  const size_t close = strict.find(']', open);
  in6_addr address{};
  return close == std::string::npos || strict.rfind('[') != open ||
         inet_pton(AF_INET6, strict.substr(open + 1, close - open - 1).c_str(), &address) != 1;
}

std::string domain_of(const urls::url_view& url) {
  std::string domain = lower_case(url.host());
  if (domain.ends_with('.')) domain.pop_back();
  for (const std::string_view prefix : {"www.", "m.", "mobile.", "amp."}) {
    if (domain.starts_with(prefix) && domain.find('.', prefix.size()) != std::string::npos) {
      domain.erase(0, prefix.size());
    }
  }
  return domain;
}

std::string path_of(const urls::url_view& url) {
  std::vector<std::string> segments;
  for (const std::string& segment : url.segments()) {
    if (segment == "..") {
      if (!segments.empty()) segments.pop_back();
    } else if (segment != ".") {
      segments.push_back(urls::encode(segment, urls::pchars));
    }
  }
  if (!segments.empty() && (segments.back() == "index.html" || segments.back() == "index.htm")) segments.pop_back();
  while (!segments.empty() && segments.back().empty()) segments.pop_back();
  return segments.empty() ? "" : fmt::format("/{}", fmt::join(segments, "/"));
}

std::string query_of(const urls::url_view& url, std::string_view domain) {
  const auto respell = [](urls::pct_string_view text) {
    urls::encoding_opts as_forms_do;
    as_forms_do.space_as_plus = true;
    return urls::encode(text.decode(as_forms_do), urls::unreserved_chars);
  };
  std::vector<std::pair<std::string, std::string>> kept;
  // Boost 1.81's own iterator over parameters reads past the end of some queries.
  for (const auto part : std::views::split(std::string_view(url.encoded_query()), '&')) {
    const std::string_view parameter(part.begin(), part.end());
    const size_t equals = std::min(parameter.find('='), parameter.size());
    std::string name = respell(parameter.substr(0, equals));
    std::string value = respell(parameter.substr(std::min(equals + 1, parameter.size())));
    if ((name.empty() && value.empty()) || is_tracking(domain, lower_case(name))) continue;
    kept.emplace_back(std::move(name), std::move(value));
  }
  std::ranges::stable_sort(kept, {}, [](const auto& parameter) -> const std::string& { return parameter.first; });
  std::string query;
  for (const auto& [name, value] : kept) {
    query += fmt::format("{}{}{}{}", query.empty() ? '?' : '&', name, value.empty() ? "" : "=", value);
  }
  return query;
}

}  // namespace

std::optional<Link> read_link(std::string_view url) {
  const std::string strict = as_strict_uri(trim(url));
  if (has_bad_literal(strict)) return std::nullopt;
  const auto parsed = urls::parse_uri(strict);
  if (!parsed || (parsed->scheme_id() != urls::scheme::http && parsed->scheme_id() != urls::scheme::https)) {
    return std::nullopt;
  }
  // Boost takes whatever follows a host, as in "a@b.org@c.org", for the path.
  if (!parsed->encoded_path().empty() && !parsed->is_path_absolute()) return std::nullopt;
  Link link{.domain = domain_of(*parsed)};
  // Escapes in a host could spell anything, such as another site's name and a slash.
  if (link.domain.empty() || link.domain.find_first_of(" /\\?#@%") != std::string::npos ||
      printable(link.domain) != link.domain) {
    return std::nullopt;
  }
  link.normalised = link.domain;
  if (const std::string port = parsed->port(); !port.empty() && port != "80" && port != "443") {
    link.normalised += ':' + port;
  }
  link.normalised += path_of(*parsed) + query_of(*parsed, link.domain);
  // Sites that are one page keep the article's address in the fragment.
  const std::string fragment = parsed->fragment();
  if (fragment.size() > 1 && (fragment.starts_with('/') || fragment.starts_with('!'))) {
    link.normalised += '#' + urls::encode(fragment, urls::pchars + '/');
  }
  return link;
}

}  // namespace crosscheck::node::index
