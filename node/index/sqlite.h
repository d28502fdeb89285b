#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "core/bytes.h"

struct sqlite3;
struct sqlite3_stmt;

/// SQLite, as far as the index uses it. Every failure throws FileFault.
namespace crosscheck::node::index {

/// One of the index's own files is damaged or cannot be written. The chain is not at fault: the file is made again.
struct FileFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Bound as text, where plain bytes are bound as a blob.
struct Text {
  std::string_view text;
};

/// A statement that is being run. It must end before the same one runs again.
class Rows {
 public:
  explicit Rows(sqlite3_stmt* statement) : statement_(statement) {}
  Rows(Rows&& other) noexcept : statement_(std::exchange(other.statement_, nullptr)), bound_(other.bound_) {}
  ~Rows();

  void bind(int64_t number);
  void bind(ByteView bytes);
  void bind(Text text);

  bool next();
  int64_t integer(int column) const;
  /// Good until next().
  ByteView bytes(int column) const;

 private:
  void check(int status) const;

  sqlite3_stmt* statement_;
  int bound_ = 0;
};

class Connection {
 public:
  explicit Connection(const std::filesystem::path& file);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  /// Any number of statements, with no values.
  void script(const char* sql);

  /// `sql` is a literal, which is compiled once. Values only ever reach SQLite as bound parameters.
  template <class... Values>
  Rows query(const char* sql, const Values&... values) {
    Rows rows(compiled(sql));
    (rows.bind(values), ...);
    return rows;
  }

  template <class... Values>
  void execute(const char* sql, const Values&... values) {
    query(sql, values...).next();
  }

 private:
  sqlite3_stmt* compiled(const char* sql);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::map<const char*, sqlite3_stmt*> statements_;
};

/// A database that can always be made again, with one connection that writes and one that reads meanwhile. Safe on any
/// thread.
class IndexFile {
 public:
  /// It is closed until open() or recreate().
  IndexFile(std::filesystem::path file, const char* schema) : file_(std::move(file)), schema_(schema) {}

  /// A file with another schema is started afresh.
  void open();
  void recreate();

  /// All that `work` writes is kept, or none.
  template <class Work>
  void write(Work work) {
    const std::scoped_lock lock(writer_mutex_);
    opened(writer_).script("BEGIN IMMEDIATE");
    try {
      work(*writer_);
      writer_->script("COMMIT");
    } catch (...) {
      // Closing rolls back, whatever state the fault left.
      writer_.reset();
      throw;
    }
  }

  template <class Work>
  auto read(Work work) {
    const std::scoped_lock lock(reader_mutex_);
    return work(opened(reader_));
  }

  /// Rewrites the file and empties its log, so that neither holds a byte of what was deleted.
  void scrub();

 private:
  Connection& opened(const std::unique_ptr<Connection>& connection) const;
  /// False if the file has another schema.
  bool connect();

  std::filesystem::path file_;
  const char* schema_;
  std::mutex writer_mutex_;
  std::unique_ptr<Connection> writer_;
  std::mutex reader_mutex_;
  std::unique_ptr<Connection> reader_;
};

}  // namespace crosscheck::node::index
