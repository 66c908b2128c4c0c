#include "api/target.hpp"

#include <filesystem>

#include "base/error.hpp"
#include "base/output.hpp"
#include "formats/ctf/tracer.hpp"
#include "formats/import/import.hpp"
#include "formats/rocpd/database.hpp"
#include "formats/rocpd/to_model.hpp"
#include "formats/rocpd/writer.hpp"
#include "io/formats.hpp"
#include "io/replacing.hpp"

namespace skein::api {
namespace {

namespace fs = std::filesystem;

class RocpdTarget final : public Target {
 public:
  RocpdTarget(const std::string& path, const rocpd::Identity& identity)
      : database_(emptied(path), path, identity, rocpd::Database::Safety::journaled) {}

  rocpd::Rows& rows() override { return database_; }
  void flush() override { database_.commit(); }

 private:
  static std::string emptied(const std::string& path) {
    open_output(path)->commit();
    rocpd::remove_journals(path);
    return path;
  }

  rocpd::Database database_;
};

class CtfTarget final : public Target {
 public:
  CtfTarget(const std::string& folder, const WriteOptions& options)
      : tracer_(folder, options), rows_(rocpd::to_model(tracer_)) {}

  rocpd::Rows& rows() override { return *rows_; }
  void flush() override { tracer_.flush(); }

 private:
  ctf::Tracer tracer_;
  std::unique_ptr<rocpd::Rows> rows_;
};

// For the formats that need their events nested and in order. These wait in temporary files, and
// each flush writes the trace anew.
class SortedTarget final : public Target {
 public:
  SortedTarget(std::string path, std::string format, WriteOptions options)
      : path_(std::move(path)), format_(std::move(format)), options_(std::move(options)) {
    io::create_trace(path_, format_, options_);  // only to fail now if it is going to
    auto events = std::make_unique<Import>();
    rows_ = rocpd::to_model(*events);
    feed_ = std::move(events);
  }

  rocpd::Rows& rows() override { return *rows_; }
  void flush() override {
    timeline::replay({&feed_, 1}, {}, *io::create_trace(path_, format_, options_));
  }

 private:
  std::string path_;
  std::string format_;
  WriteOptions options_;
  std::unique_ptr<Feed> feed_;
  std::unique_ptr<rocpd::Rows> rows_;
};

}  // namespace

std::unique_ptr<Target> open_target(const std::string& path, std::string format,
                                    const rocpd::Identity& identity, const WriteOptions& options) {
  if (path.empty()) throw Error("the path of the storage is empty", "name a file");
  // The program may change its folder before the next flush.
  const std::string whole = fs::absolute(path);
  std::error_code error;
  fs::create_directories(fs::path(whole).parent_path(), error);
  if (error) throw file_error("write", path, error.value());

  io::refuse_to_replace_other_files(whole, "remove it first, or name another file");
  if (format.empty()) format = io::format_by_ending(path);
  if (format.empty() || format == "rocpd") return std::make_unique<RocpdTarget>(whole, identity);
  if (format == "ctf") return std::make_unique<CtfTarget>(whole, options);
  return std::make_unique<SortedTarget>(whole, format, options);
}

}  // namespace skein::api
