#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <span>

namespace crosscheck::solver {

/// Plain items that start as zero bytes, on huge pages where the system grants them. A sweep reads rows at random, and
/// on small pages most of those reads would also miss the processor's cache of addresses.
template <class Item>
class LargeArray : public std::span<Item> {
 public:
  explicit LargeArray(size_t count) {
    if (count == 0) return;
    const size_t bytes = count * sizeof(Item);
    // The spare room lets the items start on a huge page's edge, and fill their last one.
    size_t room = bytes < huge_page_bytes ? bytes : bytes + (2 * huge_page_bytes);
    void* start = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    mapping_ = {start, Unmap{room}};
    if (room > bytes) {
      madvise(start, room, MADV_HUGEPAGE);
      std::align(huge_page_bytes, bytes, start, room);
    }
    std::span<Item>::operator=({static_cast<Item*>(start), count});
  }

 private:
  static constexpr size_t huge_page_bytes = size_t{2} << 20U;

  struct Unmap {
    size_t bytes;
    void operator()(void* start) const { munmap(start, bytes); }
  };

  std::unique_ptr<void, Unmap> mapping_{nullptr, Unmap{0}};
};

}  // namespace crosscheck::solver
