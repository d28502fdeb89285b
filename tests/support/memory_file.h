#pragma once

#include <functional>

#include "consensus/durable_file.h"

namespace crosscheck::testing {

struct MemoryFile final : consensus::DurableFile {
  /// What a reader sees.
  std::optional<Bytes> contents;
  /// What is sure to be on the disk.
  std::optional<Bytes> synced;
  /// Makes every change throw, as on a full disk.
  bool full = false;
  /// May throw, to end the program between a write and its sync.
  std::function<void()> before_sync;

  std::string name() const override { return "the.file"; }
  std::optional<Bytes> read() const override { return contents; }

  void write(uint64_t offset, ByteView bytes) override {
    Bytes& file = opened();
    file.resize(std::max(file.size(), offset + bytes.size()));
    file.replace(offset, bytes.size(), bytes);
  }
  void truncate(uint64_t size_bytes) override { opened().resize(size_bytes); }
  void sync() override {
    if (before_sync) before_sync();
    synced = contents;
  }

  Bytes& opened() {
    if (full) throw std::runtime_error("the disk is full");
    return contents ? *contents : contents.emplace();
  }

  /// Of what changed since the last sync, `survives` is asked about the size and then about each sector.
  void lose_power(const std::function<bool()>& survives) {
    constexpr size_t sector_bytes = 512;
    if (contents == synced) return;
    const Bytes latest = contents.value_or("");
    Bytes left = synced.value_or("");
    if (survives()) left.resize(latest.size());
    const size_t common = std::min(left.size(), latest.size());
    for (size_t offset = 0; offset < common; offset += sector_bytes) {
      const size_t length = std::min(sector_bytes, common - offset);
      if (survives()) left.replace(offset, length, latest, offset, length);
    }
    contents = synced = left;
  }
};

}  // namespace crosscheck::testing
