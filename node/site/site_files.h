#pragma once

#include <span>
#include <string_view>

namespace crosscheck::node {

/// One file of the reader, as web/build.ts made it.
struct SiteFile {
  std::string_view path;
  std::string_view content_type;
  /// Of `bytes`, in hexadecimal.
  std::string_view hash;
  std::string_view bytes;
  /// Empty where compressing gains little.
  std::string_view gzipped;
};

std::span<const SiteFile> site_files();

}  // namespace crosscheck::node
