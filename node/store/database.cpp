#include "node/store/database.h"

#include <fmt/format.h>
#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/version.h>
#include <rocksdb/write_batch.h>
#include <spdlog/spdlog.h>

namespace crosscheck::node {
namespace {

constexpr size_t mebibytes(size_t count) { return count << 20U; }

void throw_unless_ok(const rocksdb::Status& status, std::string_view verb, const std::filesystem::path& folder) {
  if (status.ok()) return;
  std::string_view remedy;
  if (status.IsNoSpace()) remedy = "; free some space and start the node again";
  if (status.IsCorruption()) {
    remedy = verb == "open" ? "; if `crosscheck verify` cannot open it either, move that folder away and the node will "
                              "fetch the chain from its peers"
                            : "; run `crosscheck verify`";
  }
  if (status.IsIOError() && status.ToString().contains("LOCK")) remedy = "; another node may be running on this home";
  throw DiskFault(fmt::format("cannot {} the store in {}: {}{}", verb, folder.string(), status.ToString(), remedy));
}

/// RocksDB's own log file aborts the process at the next line after one that a full disk refused.
class ForwardingLogger final : public rocksdb::Logger {
 public:
  ForwardingLogger() : Logger(rocksdb::InfoLogLevel::WARN_LEVEL) {}

  using Logger::Logv;
  void Logv(const char* format, va_list arguments) override {
    std::array<char, 1024> line{};
    if (std::vsnprintf(line.data(), line.size(), format, arguments) > 0) spdlog::debug("RocksDB: {}", line.data());
  }
  void LogHeader(const char* /*format*/, va_list /*arguments*/) override {}
};

rocksdb::DBOptions database_options(size_t cache_bytes) {
  rocksdb::DBOptions options;
  options.create_if_missing = true;
  options.create_missing_column_families = true;
  // Opening replays the log and nothing else, so its time is bounded by this size and not by the history.
  // All that the log holds is in memory too, so it stays within the store's whole cache, of which this one is an
  // eighth.
  options.max_total_wal_size = std::clamp(cache_bytes * 8, mebibytes(8), mebibytes(256));
  options.max_open_files = 400;
  options.skip_stats_update_on_db_open = true;
  options.skip_checking_sst_file_sizes_on_db_open = true;
  options.max_manifest_file_size = mebibytes(16);
  // Flushes and compactions trickle to the disk, so that a block's sync never queues behind a whole file.
  options.bytes_per_sync = mebibytes(1);
  options.avoid_unnecessary_blocking_io = true;
  // Nearly every write comes from one thread, and spinning for others only takes a core from them.
  options.allow_concurrent_memtable_write = false;
  options.enable_write_thread_adaptive_yield = false;
  options.info_log = std::make_shared<ForwardingLogger>();
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  return options;
}

rocksdb::ColumnFamilyOptions table_options(Table table, const std::shared_ptr<rocksdb::Cache>& cache) {
  rocksdb::ColumnFamilyOptions options;
  options.write_buffer_size = mebibytes(64);
  options.max_write_buffer_number = 4;
  options.level_compaction_dynamic_level_bytes = true;
  // Hashes and signatures do not compress, and processor time is scarcer than disk.
  options.compression = rocksdb::kNoCompression;
  // A block's keys come in order, so each insertion starts its search from the one before.
  options.memtable_insert_with_hint_prefix_extractor.reset(rocksdb::NewCappedPrefixTransform(0));

  rocksdb::BlockBasedTableOptions files;
  files.block_cache = cache;
  files.cache_index_and_filter_blocks = true;
  files.pin_l0_filter_and_index_blocks_in_cache = true;
  files.checksum = rocksdb::kXXH3;
  // History is written in order of key, so its files never overlap and move down the levels without being rewritten.
  // The rest is read at random, often for keys that are absent.
  if (table != Table::history) {
    files.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
    options.level0_file_num_compaction_trigger = 8;
  }
  if (table == Table::state) {
    options.memtable_whole_key_filtering = true;
    options.memtable_prefix_bloom_size_ratio = 0.01;
    options.bottommost_compression = rocksdb::kLZ4Compression;
  }
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(files));
  return options;
}

}  // namespace

Database::Batch::Batch(const Database& database, size_t expected_bytes)
    : database_(&database), changes_(std::make_unique<rocksdb::WriteBatch>(expected_bytes)) {}

Database::Batch::~Batch() = default;

void Database::Batch::put(Table table, ByteView key, ByteView value) {
  throw_unless_ok(changes_->Put(database_->family(table), key, value), "write", database_->folder_);
}

void Database::Batch::erase(Table table, ByteView key) {
  throw_unless_ok(changes_->Delete(database_->family(table), key), "write", database_->folder_);
}

void Database::Batch::put_or_erase(Table table, ByteView key, const std::optional<Bytes>& value) {
  value ? put(table, key, *value) : erase(table, key);
}

size_t Database::Batch::size_bytes() const { return changes_->GetDataSize(); }

Database::Database(std::filesystem::path folder, size_t cache_bytes, Access access) : folder_(std::move(folder)) {
  std::error_code error;
  if (access == Access::write) std::filesystem::create_directories(folder_, error);
  if (error) throw DiskFault(fmt::format("cannot make the folder {}: {}", folder_.string(), error.message()));

  const auto cache = rocksdb::NewLRUCache(cache_bytes, 2);
  const std::vector<rocksdb::ColumnFamilyDescriptor> tables{
      {rocksdb::kDefaultColumnFamilyName, table_options(Table::history, cache)},
      {"state", table_options(Table::state, cache)},
      {"tree", table_options(Table::tree, cache)},
      {"receipts", table_options(Table::receipts, cache)},
      {"blobs", table_options(Table::blobs, cache)}};
  rocksdb::DB* opened = nullptr;
  if (access == Access::write) {
    throw_unless_ok(rocksdb::DB::Open(database_options(cache_bytes), folder_, tables, &families_, &opened), "open",
                    folder_);
  } else {
    // RocksDB's readers take no lock of their own.
    rocksdb::FileLock* lock = nullptr;
    throw_unless_ok(rocksdb::Env::Default()->LockFile(folder_ / "LOCK", &lock), "open", folder_);
    reader_lock_.reset(lock, [](auto* held) { rocksdb::Env::Default()->UnlockFile(held).PermitUncheckedError(); });
    rocksdb::DBOptions options = database_options(cache_bytes);
    options.create_if_missing = false;
    // One lost file must not hide what the others hold.
    options.paranoid_checks = false;
    throw_unless_ok(rocksdb::DB::OpenForReadOnly(options, folder_, tables, &families_, &opened), "open", folder_);
  }
  rocks_.reset(opened);
}

Database::~Database() {
  for (auto* handle : families_) rocks_->DestroyColumnFamilyHandle(handle).PermitUncheckedError();
}

Database::Moment Database::moment() const {
  return {rocks_->GetSnapshot(), [this](const rocksdb::Snapshot* snapshot) { rocks_->ReleaseSnapshot(snapshot); }};
}

std::optional<Bytes> Database::get(Table table, ByteView key, const Moment& moment) const {
  rocksdb::ReadOptions options;
  options.snapshot = moment.get();
  // The tree has a cache of its own, and old blocks and blobs would only push out what is read often.
  options.fill_cache = table == Table::state || table == Table::receipts;
  Bytes value;
  const rocksdb::Status status = rocks_->Get(options, family(table), key, &value);
  if (status.IsNotFound()) return std::nullopt;
  throw_unless_ok(status, "read", folder_);
  return value;
}

std::vector<std::pair<Bytes, Bytes>> Database::scan(Table table, ByteView prefix, ByteView after, size_t limit,
                                                    const Moment& moment) const {
  rocksdb::ReadOptions options;
  options.snapshot = moment.get();
  options.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> cursor(rocks_->NewIterator(options, family(table)));
  std::vector<std::pair<Bytes, Bytes>> entries;
  cursor->Seek(Bytes(prefix).append(after) + '\0');
  for (; entries.size() < limit && cursor->Valid() && cursor->key().starts_with(prefix); cursor->Next()) {
    entries.emplace_back(cursor->key().ToStringView().substr(prefix.size()), cursor->value().ToStringView());
  }
  throw_unless_ok(cursor->status(), "read", folder_);
  return entries;
}

void Database::write(Batch& batch) {
  if (batch.changes_->Count() > 0) throw_unless_ok(rocks_->Write({}, batch.changes_.get()), "write", folder_);
}

void Database::write_durably(Batch& batch) {
  rocksdb::WriteOptions options;
  options.sync = true;
  throw_unless_ok(rocks_->Write(options, batch.changes_.get()), "write", folder_);
}

void Database::start_flush() {
  rocksdb::FlushOptions options;
  options.wait = false;
  options.allow_write_stall = true;
  throw_unless_ok(rocks_->Flush(options, families_), "write", folder_);
}

void Database::reclaim(Table table, ByteView first_key, ByteView last_key) {
  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = false;
  // A file that holds both a value and its erasure would otherwise move to the last level as it is.
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  const rocksdb::Slice first(first_key);
  const rocksdb::Slice last(last_key);
  throw_unless_ok(rocks_->CompactRange(options, family(table), &first, &last), "compact", folder_);
}

uint64_t Database::latest_change() const { return rocks_->GetLatestSequenceNumber(); }

bool Database::has_moment_before(uint64_t change) const {
  uint64_t oldest = 0;
  rocks_->GetIntProperty(rocksdb::DB::Properties::kOldestSnapshotSequence, &oldest);
  return oldest != 0 && oldest < change;
}

void Database::expunge(Table table, ByteView first_key, ByteView last_key) {
  // The log goes only once every table has been flushed.
  throw_unless_ok(rocks_->Flush({}, families_), "write", folder_);
  reclaim(table, first_key, last_key);
  // This pair removes the old files now, and not some time later.
  throw_unless_ok(rocks_->DisableFileDeletions(), "compact", folder_);
#if ROCKSDB_MAJOR >= 9
  throw_unless_ok(rocks_->EnableFileDeletions(), "compact", folder_);
#else
  // Here the default would also undo a running backup's hold on the files.
  throw_unless_ok(rocks_->EnableFileDeletions(false), "compact", folder_);
#endif
}

void Database::copy_to(const std::filesystem::path& folder) {
  rocksdb::Checkpoint* made = nullptr;
  throw_unless_ok(rocksdb::Checkpoint::Create(rocks_.get(), &made), "copy", folder_);
  throw_unless_ok(std::unique_ptr<rocksdb::Checkpoint>(made)->CreateCheckpoint(folder), "copy", folder_);
}

}  // namespace crosscheck::node
