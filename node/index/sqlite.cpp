#include "node/index/sqlite.h"

#include <sqlite3.h>

#include "core/hash.h"

namespace crosscheck::node::index {
namespace {

[[noreturn]] void throw_file_fault(sqlite3* handle) {
  const char* file = sqlite3_db_filename(handle, "main");
  throw FileFault(fmt::format("{}: {}", file == nullptr ? "the index" : file, sqlite3_errmsg(handle)));
}

/// A null pointer would be bound as NULL.
const char* non_null(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

}  // namespace

Rows::~Rows() { sqlite3_reset(statement_); }

void Rows::check(int status) const {
  if (status != SQLITE_OK) throw_file_fault(sqlite3_db_handle(statement_));
}

void Rows::bind(int64_t number) { check(sqlite3_bind_int64(statement_, ++bound_, number)); }

void Rows::bind(ByteView bytes) {
  check(sqlite3_bind_blob64(statement_, ++bound_, non_null(bytes), bytes.size(), SQLITE_TRANSIENT));
}

void Rows::bind(Text text) {
  check(
      sqlite3_bind_text64(statement_, ++bound_, non_null(text.text), text.text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

bool Rows::next() {
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW && status != SQLITE_DONE) check(status);
  return status == SQLITE_ROW;
}

int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_, column); }

ByteView Rows::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

Connection::Connection(const std::filesystem::path& file) : handle_(nullptr, &sqlite3_close_v2) {
  constexpr int busy_timeout_ms = 10'000;
  sqlite3* handle = nullptr;
  const int status =
      sqlite3_open_v2(file.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  if (status != SQLITE_OK) throw_file_fault(handle);
  sqlite3_busy_timeout(handle, busy_timeout_ms);
  // A power cut may lose the last writes, which are made again, but leaves the file whole.
  script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16384");
}

Connection::~Connection() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
}

void Connection::script(const char* sql) {
  if (sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK) throw_file_fault(handle_.get());
}

sqlite3_stmt* Connection::compiled(const char* sql) {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr &&
      sqlite3_prepare_v3(handle_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr) != SQLITE_OK) {
    throw_file_fault(handle_.get());
  }
  return statement;
}

Connection& IndexFile::opened(const std::unique_ptr<Connection>& connection) const {
  if (!connection) throw FileFault(fmt::format("{} is not open", file_.string()));
  return *connection;
}

bool IndexFile::connect() {
  std::error_code unreported;  // Opening the file says what is wrong.
  std::filesystem::create_directories(file_.parent_path(), unreported);
  auto writer = std::make_unique<Connection>(file_);
  const int64_t wanted = (load<uint32_t>(sha256(schema_).view()) >> 1U) | 1U;
  const int64_t found = [&] {
    Rows version = writer->query("PRAGMA user_version");
    return version.next() ? version.integer(0) : 0;
  }();
  if (found != 0 && found != wanted) return false;
  if (found == 0) writer->script(fmt::format("BEGIN; {}; PRAGMA user_version = {}; COMMIT", schema_, wanted).c_str());
  reader_ = std::make_unique<Connection>(file_);
  writer_ = std::move(writer);
  return true;
}

void IndexFile::open() {
  {
    const std::scoped_lock lock(writer_mutex_, reader_mutex_);
    if (connect()) return;
  }
  recreate();
}

void IndexFile::recreate() {
  const std::scoped_lock lock(writer_mutex_, reader_mutex_);
  reader_.reset();
  writer_.reset();
  for (const char* ending : {"-wal", "-shm", ""}) {
    const std::string name = file_.string() + ending;
    std::error_code error;
    std::filesystem::remove(name, error);
    if (error) throw FileFault(fmt::format("cannot remove {}: {}", name, error.message()));
  }
  connect();
}

void IndexFile::scrub() {
  const std::scoped_lock writing(writer_mutex_);
  opened(writer_).script("VACUUM");
  const std::scoped_lock reading(reader_mutex_);
  Rows outcome = writer_->query("PRAGMA wal_checkpoint(TRUNCATE)");
  if (!outcome.next() || outcome.integer(0) != 0) {
    throw FileFault(fmt::format("another program is reading {}", file_.string()));
  }
}

}  // namespace crosscheck::node::index
