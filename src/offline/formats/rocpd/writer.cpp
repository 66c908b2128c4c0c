#include "formats/rocpd/writer.hpp"

#include <cstdio>

#include "base/drafts.hpp"
#include "formats/rocpd/amd_dialect.hpp"
#include "formats/rocpd/database.hpp"
#include "formats/rocpd/from_model.hpp"

namespace skein::rocpd {
namespace {

class Writer final : public Sink {
 public:
  explicit Writer(const std::string& path)
      : path_(path),
        draft_(path),
        database_(draft_.path(), path, {random_guid()}, Database::Safety::draft),
        dialect_(in_amd_dialect(database_)),
        rows_(from_model(*dialect_)) {}

  [[nodiscard]] Wishes wishes() const override { return {.drops_stacks = true}; }

  void begin(const Catalog& catalog) override { rows_->begin(catalog); }
  void write(const Parcel& parcel) override { rows_->write(parcel); }
  void finish(Findings& findings) override {
    rows_->finish(findings);
    database_.commit();
    remove_journals(path_);
    draft_.commit();
  }

 private:
  std::string path_;
  DraftPath draft_;
  Database database_;
  std::unique_ptr<Rows> dialect_;
  std::unique_ptr<Sink> rows_;
};

}  // namespace

std::unique_ptr<Sink> make_writer(const std::string& path, const WriteOptions& /*options*/) {
  return std::make_unique<Writer>(path);
}

void remove_journals(const std::string& path) {
  for (const char* ending : {"-journal", "-wal", "-shm"}) std::remove((path + ending).c_str());
}

}  // namespace skein::rocpd
