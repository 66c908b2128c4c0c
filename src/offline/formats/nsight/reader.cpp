#include "formats/nsight/reader.hpp"

#include "formats/nsight/reading.hpp"

namespace skein::nsight {
namespace {

// Times count from the start of the session, unless the export was told to normalise them.
void read_date(Reading& reading) {
  constexpr Nanos year_2001 = 1'000'000'000'000'000'000;
  if (reading.import.time_range().end >= year_2001) return;
  reading.tables.read("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}, [&](Row row) {
    if (row.integer(0) > 0 && row.integer(0) < time_limit)
      reading.import.catalog.info.unix_offset = row.integer(0);
  });
}

}  // namespace

// The schema mostly begins on the first page. Opening a compressed file costs a copy of it.
bool is_export(const Input& input) {
  if (!sqlite::is_sqlite(input.head) || input.head.find("rocpd_") != std::string::npos)
    return false;
  return input.head.find("CREATE TABLE StringIds") != std::string::npos ||
         sqlite::Opened(input).has("StringIds");
}

std::unique_ptr<Feed> open_export(const Input& input) {
  auto import = std::make_unique<Import>();
  import->trust_edges();
  Reading reading(input, *import);
  read_calls(reading);
  read_mpi(reading);
  read_gpu_work(reading);
  read_samples(reading);
  reading.waits.read_switches();
  read_nvtx(reading);
  read_metrics(reading);
  read_date(reading);
  reading.entities.describe(reading.strings);
  reading.tables.count_unread(import->findings);
  return import;
}

}  // namespace skein::nsight
