#include "client/wallet.h"

#include <algorithm>

#include "client/key_file.h"
#include "core/files.h"
#include "core/text.h"

namespace crosscheck::client {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_key_name_bytes = 64;
constexpr size_t max_key_file_bytes = 4096;

bool is_key_name(std::string_view name) {
  return !name.empty() && name.size() <= max_key_name_bytes && name.front() != '.' && name.front() != '-' &&
         lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == std::string::npos;
}

std::unexpected<Error> about_key(std::string_view name, const Error& error) {
  return reject(error.code, "key {}: {}", name, error.detail);
}

}  // namespace

Result<fs::path> Wallet::path_of(std::string_view name) const {
  if (!is_key_name(name)) {
    return reject(Code::malformed,
                  "a key's name has 1 to {} ASCII letters, digits, '_', and '.' or '-' after the first",
                  max_key_name_bytes);
  }
  return folder_ / fmt::format("{}.json", name);
}

Verdict Wallet::check_vacant(std::string_view name) const {
  const auto path = path_of(name);
  CROSSCHECK_TRY(path);
  std::error_code unreadable;
  if (!fs::exists(*path, unreadable)) return {};
  return reject(Code::already_done, "{} already has a key named {}: choose another name", folder_.string(), name);
}

Verdict Wallet::add(std::string_view name, const SecretKey& key, const std::optional<std::string>& passphrase) const {
  CROSSCHECK_TRY(check_vacant(name));
  const auto file = KeyFile::of(key, passphrase);
  CROSSCHECK_TRY(file);
  std::error_code fault;
  if (fs::create_directories(folder_, fault)) fs::permissions(folder_, fs::perms::owner_all, fault);
  if (fault) return reject(Code::file_error, "cannot make the folder {}: {}", folder_.string(), fault.message());
  return create_private_file(*path_of(name), file->json());
}

std::vector<std::string> Wallet::names() const {
  std::vector<std::string> names;
  if (!fs::exists(folder_)) return names;
  for (const fs::path& file : fs::directory_iterator(folder_)) {
    if (file.extension() == ".json" && is_key_name(file.stem().string())) names.push_back(file.stem());
  }
  std::ranges::sort(names);
  return names;
}

Result<KeyFile> Wallet::read(std::string_view name) const {
  const auto path = path_of(name);
  CROSSCHECK_TRY(path);
  if (!fs::exists(*path)) {
    return reject(Code::not_found, "{} has no key named {}: check --home, or make one with `crosscheck keys new {}`",
                  folder_.string(), name, name);
  }
  const auto json = read_file(*path, max_key_file_bytes);
  CROSSCHECK_TRY(json);
  auto file = KeyFile::parse(*json);
  if (!file) return about_key(name, file.error());
  return file;
}

Result<KeyListing> Wallet::find(std::string_view name) const {
  const auto file = read(name);
  CROSSCHECK_TRY(file);
  return KeyListing{std::string(name), file->address, file->seal.has_value()};
}

Result<SecretKey> Wallet::unlock(std::string_view name, std::string_view passphrase) const {
  const auto file = read(name);
  CROSSCHECK_TRY(file);
  const fs::path path = *path_of(name);
  if (!file->seal &&
      (fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all)) != fs::perms::none) {
    return reject(Code::file_error, "{0} has no passphrase and is open to other users; run: chmod 600 {0}",
                  path.string());
  }
  auto key = file->open(passphrase);
  if (!key) return about_key(name, key.error());
  return key;
}

}  // namespace crosscheck::client
