// Written against the second release, and never edited: reads two columns of a trace's zones.
// The build gives it Arrow's structs.
#include <skein/tables.h>

#include <array>
#include <iostream>

int main(int count, char** words) {
  skein_trace* trace = skein_trace_open(words + 1, static_cast<size_t>(count - 1));
  const std::array columns = {"name", "dur_ns"};
  ArrowArrayStream stream{};
  if (trace == nullptr ||
      skein_trace_table(trace, "zones", columns.data(), columns.size(), &stream) != 0) {
    std::cerr << skein_trace_error() << '\n';
    return 1;
  }
  skein_trace_close(trace);

  ArrowSchema schema{};
  if (stream.get_schema(&stream, &schema) != 0) return 1;
  std::cout << skein_table_name(0) << ':';
  for (int64_t i = 0; i < schema.n_children; ++i)
    std::cout << ' ' << schema.children[i]->name << '=' << schema.children[i]->format;
  schema.release(&schema);

  int64_t rows = 0;
  for (ArrowArray batch{}; stream.get_next(&stream, &batch) == 0 && batch.release != nullptr;) {
    rows += batch.length;
    batch.release(&batch);
  }
  stream.release(&stream);
  std::cout << ", " << rows << " rows\n";
}
