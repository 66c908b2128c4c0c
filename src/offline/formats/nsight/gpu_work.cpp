// Kernels, copies, graphs, synchronisation and allocations. Names and arguments are those of
// PyTorch's traces and of Skein's own recordings, so that they can be compared.
#include <fmt/core.h>

#include <charconv>

#include "base/demangle.hpp"
#include "formats/nsight/reading.hpp"
#include "formats/nsight/stream_waits.hpp"
#include "model/kernel_families.hpp"

namespace skein::nsight {
namespace {

const std::string synchronisation_table = "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION";
const std::string records_table = "CUPTI_ACTIVITY_KIND_CUDA_EVENT";
constexpr int64_t stream_wait_event = 2;
constexpr int64_t stream_synchronize = 3;

std::string_view word_at(std::span<const std::string_view> words, int64_t index) {
  return index >= 0 && index < std::ssize(words) ? words[index] : "Unknown";
}

// Nsight counts these from another start than CUPTI does.
std::string_view memory_name(int64_t kind) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"Pageable", "Pinned", "Device", "Array", "Managed", "Device Static", "Managed Static"});
  return word_at(words, kind);
}

std::string copy_name(int64_t kind, int64_t from, int64_t to) {
  static constexpr auto words =
      std::to_array<std::string_view>({"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD",
                                       "DtoA", "DtoD", "HtoH", "PtoP", "HtoD", "DtoH", "DtoD"});
  constexpr int64_t first_migration = 11;
  if (kind >= first_migration) return fmt::format("Unified Memory {}", word_at(words, kind));
  return fmt::format("Memcpy {} ({} -> {})", word_at(words, kind), memory_name(from),
                     memory_name(to));
}

// "[1, 2, 3]", of three columns.
class Triple {
 public:
  std::string_view of(Row row, size_t first) {
    char* out = text_.data();
    for (size_t i = 0; i < 3; ++i) {
      *out++ = i == 0 ? '[' : ',';
      if (i > 0) *out++ = ' ';
      out = std::to_chars(out, out + 20, row.count(first + i)).ptr;
    }
    *out++ = ']';
    return {text_.data(), out};
  }

 private:
  std::array<char, 72> text_{};
};

class GpuWork {
 public:
  explicit GpuWork(Reading& reading)
      : reading_(reading),
        tables_(reading.tables),
        entities_(reading.entities),
        links_waits_(tables_.has_rows(synchronisation_table) && tables_.has_rows(records_table)) {}

  void read() {
    read_kernels();
    read_copies();
    read_graphs();
    read_synchronisation();
    read_page_faults();
    read_allocations();
  }

 private:
  // Every table is read with these columns first.
  enum Column : uint8_t {
    start,
    end,
    process,
    device,
    context,
    stream,
    correlation,
    graph_node,
    own
  };

  Key queue_of(Row row) {
    return entities_.queue(row.integer(process), row.integer(device), row.integer(stream));
  }
  // Rows of synchronisation may name device 0 whichever they are on.
  Key queue_by_context(Row row) {
    const auto known = devices_.find({row.integer(process), row.integer(context)});
    if (known == devices_.end() || row.integer(context) == null) return queue_of(row);
    return entities_.queue(row.integer(process), known->second, row.integer(stream));
  }
  Correlation call_of(Row row) {
    return entities_.correlation(row.integer(process), row.integer(correlation));
  }

  // With the arguments that have been gathered.
  void add(Row row, GpuOpKind kind, std::string_view name, uint64_t bytes) {
    if (row.count(graph_node) != 0) args_.push_back({"graph node id", row.integer(graph_node)});
    const GpuOp op = {reading_.import.new_id(), queue_of(row), kind, name, row.integer(start),
                      row.duration(start),      bytes,         0,    args_};
    reading_.import.add(op, call_of(row));
    devices_.try_emplace({row.integer(process), row.integer(context)}, row.integer(device));
    if (links_waits_ && is_valid_span(op.start, op.duration))
      waits_.add_operation(call_of(row), op.queue, op.id);
    args_.clear();
  }

  // Nsight spells templates in a way of its own, so the symbol is better where there is one.
  std::string kernel_name(int64_t symbol, int64_t spelled) {
    std::string name = demangled(reading_.strings[symbol]);
    if (name.empty() || name.starts_with("_Z")) {
      if (const std::string_view other = reading_.strings[spelled]; !other.empty()) name = other;
    }
    if (!collective_of_kernel(name).empty()) entities_.note_collectives();
    return name.empty() ? "kernel" : name;
  }

  void read_kernels() {
    RecentById<std::string> names;
    Triple grid;
    Triple block;
    const auto add_kernel = [&](Row row) {
      const int64_t symbol = row.integer(own) != null ? row.integer(own) : row.integer(own + 1);
      const std::string& name =
          names.get(symbol, [&] { return kernel_name(symbol, row.integer(own + 1)); });
      if (row.integer(own + 2) != null) args_.push_back({"grid", grid.of(row, own + 2)});
      if (reading_.wants_args && row.integer(own + 5) != null) {
        args_.push_back({"block", block.of(row, own + 5)});
        args_.push_back({"registers per thread", row.count(own + 8)});
        args_.push_back({"shared memory", row.count(own + 9) + row.count(own + 10)});
      }
      add(row, GpuOpKind::kernel, name, 0);
    };
    tables_.read("CUPTI_ACTIVITY_KIND_KERNEL",
                 {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "correlationId",
                  "graphNodeId", "mangledName", "demangledName|shortName", "gridX", "gridY",
                  "gridZ", "blockX", "blockY", "blockZ", "registersPerThread", "staticSharedMemory",
                  "dynamicSharedMemory"},
                 add_kernel);
  }

  void read_copies() {
    RecentById<std::string> names;
    tables_.read("CUPTI_ACTIVITY_KIND_MEMCPY",
                 {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "correlationId",
                  "graphNodeId", "bytes", "copyKind", "srcKind", "dstKind"},
                 [&](Row row) {
                   const std::array kinds = {row.integer(own + 1), row.integer(own + 2),
                                             row.integer(own + 3)};
                   const auto id = static_cast<int64_t>(mix(mix(kinds[0], kinds[1]), kinds[2]));
                   add(row, GpuOpKind::copy,
                       names.get(id, [&] { return copy_name(kinds[0], kinds[1], kinds[2]); }),
                       row.count(own));
                 });
    tables_.read("CUPTI_ACTIVITY_KIND_MEMSET",
                 {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "correlationId",
                  "graphNodeId", "bytes", "memKind"},
                 [&](Row row) {
                   add(row, GpuOpKind::fill,
                       fmt::format("Memset ({})", memory_name(row.integer(own + 1))),
                       row.count(own));
                 });
  }

  // By default nsys times a graph as a whole, and not its nodes.
  void read_graphs() {
    uint64_t count = 0;
    tables_.read("CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
                 {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "correlationId",
                  "graphNodeId", "graphId"},
                 [&](Row row) {
                   ++count;
                   args_.push_back({"graph id", row.count(own)});
                   add(row, GpuOpKind::other, fmt::format("CUDA graph {}", row.count(own)), 0);
                 });
    reading_.import.findings.add("not_read", count,
                                 "CUDA graphs were timed as a whole, and count as busy throughout. "
                                 "Profile with --cuda-graph-trace=node to see their kernels.");
  }

  void read_synchronisation() {
    uint64_t stream_waits = 0;
    tables_.read(synchronisation_table,
                 {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "correlationId",
                  "eventId", "syncType|deprecatedSyncType"},
                 [&](Row row) {
                   // The others name no stream, and tell no more than their calls do.
                   const bool waits = row.integer(own) == stream_wait_event;
                   if (!waits && row.integer(own) != stream_synchronize) return;
                   reading_.import.add(
                       GpuRange{reading_.import.new_id(), queue_by_context(row),
                                GpuRangeKind::label, waits ? "Stream Wait Event" : "Stream Sync",
                                row.integer(start), row.duration(start)},
                       call_of(row));
                   if (waits)
                     waits_.add_wait(call_of(row), queue_by_context(row), row.integer(own - 1));
                   stream_waits += waits ? 1 : 0;
                 });
    tables_.read(records_table,
                 {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "correlationId",
                  "eventId"},
                 [&](Row row) {
                   if (stream_waits > 0)
                     waits_.add_record(call_of(row), queue_by_context(row), row.integer(own - 1));
                 });
    waits_.add_links_to(reading_.import);
  }

  void read_page_faults() {
    tables_.read(
        "CUDA_UM_GPU_PAGE_FAULT_EVENTS",
        {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "numberOfPageFaults"},
        [&](Row row) {
          const Arg count = {"faults", row.count(stream + 1)};
          reading_.import.add(GpuRange{reading_.import.new_id(), queue_of(row), GpuRangeKind::fault,
                                       "GPU page faults", row.integer(start), row.duration(start),
                                       0, false, Args(&count, 1)},
                              0);
        });
  }

  void read_allocations() {
    constexpr int64_t deallocation = 1;
    tables_.read(
        "CUDA_GPU_MEMORY_USAGE_EVENTS",
        {"start", "globalPid", "deviceId", "memKind", "memoryOperationType", "address", "bytes"},
        [&](Row row) {
          const std::string pool =
              fmt::format("{}, {}", entities_.device_name(row.integer(1), row.integer(2)),
                          memory_name(row.integer(3)));
          reading_.import.add(Allocation{
              entities_.main_thread(row.integer(1)),
              row.integer(4) == deallocation ? AllocationKind::free : AllocationKind::allocate,
              pool, row.integer(0), 0, static_cast<uint64_t>(row.integer(5)), row.count(6)});
        });
  }

  Reading& reading_;
  Tables& tables_;
  Entities& entities_;
  bool links_waits_;
  StreamWaits waits_;
  std::map<std::pair<int64_t, int64_t>, int64_t> devices_;  // by process and context
  std::vector<Arg> args_;
};

}  // namespace

void read_gpu_work(Reading& reading) {
  GpuWork(reading).read();
}

}  // namespace skein::nsight
