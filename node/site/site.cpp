#include "node/site/site.h"

#include <algorithm>
#include <ranges>

#include "core/text.h"
#include "node/site/site_files.h"

namespace crosscheck::node {
namespace {

/// The page holds a key beside strangers' text. So it runs only its own scripts, talks only to this node, may never
/// turn a string into markup, and cannot be framed.
constexpr const char* content_security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
    "trusted-types 'none'";

bool accepts_gzip(std::string_view header) {
  std::string codings = lower_case(header);
  std::erase(codings, ' ');
  return std::ranges::any_of(std::views::split(codings, ','), [](auto part) {
    const std::string_view coding(part.begin(), part.end());
    return coding == "gzip" ||
           (coding.starts_with("gzip;q=") && coding.find_first_of("123456789") != std::string_view::npos);
  });
}

Page site_page(const PageRequest& request) {
  // The page's own script tells apart the paths that name no file.
  const std::string_view path = request.path.contains('.') ? std::string_view(request.path) : "/index.html";
  const auto files = site_files();
  const auto file = std::ranges::find(files, path, &SiteFile::path);
  if (file == files.end()) return {.status = 404, .body = "There is no such file. The reader is at /.\n"};

  const bool gzipped = !file->gzipped.empty() && accepts_gzip(request.header("accept-encoding"));
  const std::string tag = fmt::format("\"{}\"", file->hash);
  // An asset's name holds its hash, so its content never changes.
  const char* const caching = path.starts_with("/assets/") ? "public, max-age=31536000, immutable" : "no-cache";
  Page page{.content_type = std::string(file->content_type),
            .headers = {{"Cache-Control", caching},
                        {"ETag", "W/" + tag},
                        {"Vary", "Accept-Encoding"},
                        {"Content-Security-Policy", content_security_policy},
                        {"Cross-Origin-Opener-Policy", "same-origin"},
                        {"Cross-Origin-Resource-Policy", "same-origin"},
                        {"Permissions-Policy", "camera=(), geolocation=(), microphone=(), payment=(), usb=()"},
                        {"Referrer-Policy", "no-referrer"},
                        {"X-DNS-Prefetch-Control", "off"},
                        {"X-Frame-Options", "DENY"}}};
  if (request.header("if-none-match").contains(tag)) {
    page.status = 304;
    return page;
  }
  if (gzipped) page.headers.emplace_back("Content-Encoding", "gzip");
  page.body = gzipped ? file->gzipped : file->bytes;
  return page;
}

}  // namespace

void add_site(Routes& routes) { routes.add_pages("/", site_page); }

}  // namespace crosscheck::node
