#pragma once

#include "consensus/durable_file.h"

namespace crosscheck::testing {

struct MemoryFile final : consensus::DurableFile {
  std::optional<Bytes> contents;
  /// Makes every change throw, as on a full disk.
  bool full = false;

  std::string name() const override { return "the.file"; }
  std::optional<Bytes> read() const override { return contents; }

  void write(uint64_t offset, ByteView bytes) override {
    Bytes& file = opened();
    file.resize(std::max(file.size(), offset + bytes.size()));
    file.replace(offset, bytes.size(), bytes);
  }
  void truncate(uint64_t size_bytes) override { opened().resize(size_bytes); }

  Bytes& opened() {
    if (full) throw std::runtime_error("the disk is full");
    return contents ? *contents : contents.emplace();
  }
};

}  // namespace crosscheck::testing
