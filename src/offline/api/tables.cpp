#include <skein/tables.h>

#include <cerrno>

#include "api/arrow.hpp"
#include "base/error.hpp"

struct skein_trace {
  std::shared_ptr<skein::index::Index> index;
};

namespace skein::api {
namespace {

thread_local std::string last_error;

int as_status(auto&& work) {
  try {
    work();
    return 0;
  } catch (const std::bad_alloc&) {
    last_error = "out of memory";
    return ENOMEM;
  } catch (const std::exception& failure) {
    last_error = failure.what();
    return EINVAL;
  }
}

}  // namespace
}  // namespace skein::api

skein_trace* skein_trace_open(const char* const* paths, size_t path_count) {
  using namespace skein;
  skein_trace* trace = nullptr;
  api::as_status([&] {
    if (path_count == 0) throw Error("no trace is named", "give at least one path");
    auto opened = std::make_shared<index::Index>(index::Subject{{paths, paths + path_count}});
    opened->open();
    trace = new skein_trace{std::move(opened)};
  });
  return trace;
}

void skein_trace_close(skein_trace* trace) {
  delete trace;
}

const char* skein_table_name(size_t index) {
  const auto& all = skein::tables::all_tables();
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): each is a whole literal
  return index < all.size() ? all[index].name.data() : nullptr;
}

int skein_trace_table(const skein_trace* trace, const char* table, const char* const* columns,
                      size_t column_count, ArrowArrayStream* stream) {
  using namespace skein;
  return api::as_status([&] {
    if (trace == nullptr || table == nullptr)
      throw Error("the trace or the table's name is null", "check what gave it to you");
    const tables::Table* found = tables::find_table(table);
    if (found == nullptr)
      throw Error("there is no table " + in_quotes(table), "skein_table_name lists them");
    const std::vector<std::string> names(columns, columns + column_count);
    *stream = api::arrow_stream(trace->index, *found, api::places_of(names, *found));
  });
}

const char* skein_trace_error() {
  return skein::api::last_error.c_str();
}
