#include "p2p/transport/book_keeper.h"

#include <spdlog/spdlog.h>

#include "core/files.h"

namespace crosscheck::p2p {

void BookKeeper::load(Overlay& overlay, Time now) {
  constexpr size_t max_book_bytes = size_t{4} << 20U;
  if (std::error_code error; std::filesystem::exists(file_, error)) {
    const auto bytes = read_file(file_, max_book_bytes);
    const Verdict verdict = bytes ? overlay.load_address_book(*bytes, now) : std::unexpected(bytes.error());
    if (!verdict) {
      spdlog::warn("starting without the addresses and bans in {}: {}", file_.string(), verdict.error().detail);
    }
  }
  written_ = overlay.address_book(now);
}

void BookKeeper::tend(const Overlay& overlay, Time now) {
  if (now < next_look_ || (write_.valid() && write_.wait_for(Time{0}) != std::future_status::ready)) return;
  next_look_ = now + std::chrono::seconds(1);
  collect_write();
  start_write(overlay.address_book(now));
}

void BookKeeper::finish(const Overlay& overlay, Time now) {
  collect_write();
  start_write(overlay.address_book(now));
  collect_write();
}

void BookKeeper::collect_write() {
  if (!write_.valid()) return;
  const Verdict verdict = write_.get();
  if (!verdict && !is_failing_) spdlog::warn("cannot store the address book: {}", verdict.error().detail);
  is_failing_ = !verdict;
}

void BookKeeper::start_write(Bytes book) {
  if (file_.empty() || (book == written_ && !is_failing_)) return;
  written_ = std::move(book);
  write_ = std::async(std::launch::async, [file = file_, book = written_] { return replace_file(file, book); });
}

}  // namespace crosscheck::p2p
