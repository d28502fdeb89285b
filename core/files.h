#pragma once

#include <filesystem>

#include "core/bytes.h"
#include "core/error.h"

/// Whole files. A write makes the folder if need be, and is on disk, complete, when it returns; a crash leaves no part
/// of one under its name.
namespace crosscheck {

Result<Bytes> read_file(const std::filesystem::path& file, size_t max_bytes);

Verdict replace_file(const std::filesystem::path& file, ByteView content);

/// Only its owner can read it. Code::already_done means that the file exists, and is as it was.
Verdict create_private_file(const std::filesystem::path& file, ByteView content);

}  // namespace crosscheck
