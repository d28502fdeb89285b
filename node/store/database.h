#pragma once

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <vector>

#include "core/bytes.h"

namespace rocksdb {
class ColumnFamilyHandle;
class DB;
class FileLock;
class Snapshot;
class WriteBatch;
}  // namespace rocksdb

namespace crosscheck::node {

/// The disk failed, or what it holds is damaged. The node must stop.
struct DiskFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Each is tuned to how it is written and read.
enum class Table : uint8_t { history, state, tree, receipts, blobs };

/// RocksDB, as far as the store uses it. Safe on any thread. Every failure throws DiskFault.
class Database {
 public:
  /// The database as it was when this was taken. It must not outlive the database.
  using Moment = std::shared_ptr<const rocksdb::Snapshot>;

  /// Changes that are made in order, all or none.
  class Batch {
   public:
    explicit Batch(const Database& database, size_t expected_bytes = 0);
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch();

    void put(Table table, ByteView key, ByteView value);
    void erase(Table table, ByteView key);
    void put_or_erase(Table table, ByteView key, const std::optional<Bytes>& value);
    size_t size_bytes() const;

   private:
    friend Database;
    const Database* database_;
    std::unique_ptr<rocksdb::WriteBatch> changes_;
  };

  /// Either keeps every other user out. Reading changes no file.
  enum class Access : uint8_t { read, write };

  Database(std::filesystem::path folder, size_t cache_bytes, Access access = Access::write);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  const std::filesystem::path& folder() const { return folder_; }
  Moment moment() const;
  std::optional<Bytes> get(Table table, ByteView key, const Moment& moment = nullptr) const;
  /// In order, up to `limit` of the entries whose keys are `prefix` and then something greater than `after`. Their keys
  /// come without the prefix.
  std::vector<std::pair<Bytes, Bytes>> scan(Table table, ByteView prefix, ByteView after, size_t limit,
                                            const Moment& moment = nullptr) const;

  /// Survives the end of the process at once, and a power cut after the next durable write.
  void write(Batch& batch);
  void write_durably(Batch& batch);
  /// Moves the log into tables in the background, so that the next opening need not replay it.
  void start_flush();
  /// Gives back the space of what was erased between two keys. It returns when that is done; writes go on meanwhile.
  void reclaim(Table table, ByteView first_key, ByteView last_key);
  /// Changes are numbered as they are written.
  uint64_t latest_change() const;
  bool has_moment_before(uint64_t change) const;
  /// Leaves in no file what was erased between two keys, unless an open moment can still read it.
  void expunge(Table table, ByteView first_key, ByteView last_key);
  /// Makes a new folder that holds the database as it is now. On one file system the two share their large files.
  void copy_to(const std::filesystem::path& folder);

 private:
  rocksdb::ColumnFamilyHandle* family(Table table) const { return families_[static_cast<size_t>(table)]; }

  std::filesystem::path folder_;
  std::shared_ptr<rocksdb::FileLock> reader_lock_;
  std::unique_ptr<rocksdb::DB> rocks_;
  std::vector<rocksdb::ColumnFamilyHandle*> families_;
};

}  // namespace crosscheck::node
