#include "formats/rocpd/feed.hpp"

#include "base/error.hpp"
#include "formats/import/import.hpp"
#include "formats/rocpd/reader.hpp"
#include "formats/rocpd/rpd.hpp"
#include "formats/rocpd/to_model.hpp"

namespace skein::rocpd {
namespace {

Error foreign(const Opened& file) {
  const std::string path = in_quotes(file.path());
  if (file.has("HIP") || file.has("HSA") || file.has("OPS"))
    return {path + " is the database of rocprof v1, which Skein does not read",
            "name the .json file that rocprof wrote beside it"};
  if (file.has("StringTable"))
    return {path + " is a profile of nvprof, which Skein does not read",
            "profile with `nsys profile`, or convert it to Chrome's JSON with nvprof2json"};
  return {path + " is an SQLite database without the tables of rocpd or Nsight Systems" +
              (file.tables().empty() ? "" : "; its first is " + in_quotes(*file.tables().begin())),
          "name a file that rocprofv3, rocmProfileData or `nsys export` wrote"};
}

}  // namespace

bool recognises(const Input& input) {
  return is_sqlite(input.head);
}

bool has_known_tables(const Input& input) {
  if (!recognises(input)) return false;
  const Opened file(input);
  return is_rocpd(file) || is_rpd(file);
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  const Opened file(input);
  auto import = std::make_unique<Import>();
  if (is_rocpd(file)) {
    read_rows(file, *to_model(*import), import->findings, input.progress);
  } else if (is_rpd(file)) {
    read_rpd(file, *import, input.progress);
  } else {
    throw foreign(file);
  }
  return import;
}

}  // namespace skein::rocpd
