#include "formats/rocprofv3_csv/reader.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/demangle.hpp"
#include "base/error.hpp"
#include "base/numbers.hpp"
#include "formats/csv_table.hpp"
#include "formats/folder_search.hpp"
#include "formats/import/import.hpp"
#include "model/words.hpp"

namespace skein::rocprofv3_csv {
namespace {

namespace fs = std::filesystem;

std::optional<CsvHeader> header_of_events(std::string_view head) {
  if (!find_header(head, "correlation_id") && !find_header(head, "kernel_name"))
    return std::nullopt;
  return find_header(head, "start_timestamp");
}

std::string head_of(const fs::path& path) {
  return File::open(path, O_RDONLY).read_at(0, Input::head_size);
}

// "Agent 2", or in older versions "2".
std::string agent_in(std::string_view cell) {
  return !cell.empty() && is_digit(cell[0]) ? "Agent " + std::string(cell) : std::string(cell);
}

// Such as "8.81933E+15", which has fewer digits than its exponent calls for.
bool is_rounded(std::string_view number) {
  const size_t mark = number.find_first_of("Ee");
  if (mark == std::string_view::npos || !number.substr(mark + 1).starts_with('+')) return false;
  // Zeros at the end are left off an exact one too.
  constexpr int64_t likely_zeros = 3;
  return std::ranges::count_if(number.substr(0, mark), is_digit) + likely_zeros <=
         parse_number<int64_t>(number.substr(mark + 2)).value_or(0);
}

// The files of one process, whose names begin alike.
class Run {
 public:
  Run(Import& import, Key process) : import_(import), process_(process) {}

  void read_agents(const File& file, CsvHeader header) {
    for (CsvTable table(file, header); table.next();) {
      const std::string_view id =
          table[table.has("logical_node_id") ? "logical_node_id" : "node_id"];
      models_[agent_in(id)] = table["product_name"];
    }
  }

  void read(const File& file, CsvHeader header, const std::function<void(double)>& progress) {
    CsvTable table(file, header);
    const std::string name = in_quotes(fs::path(file.path()).filename().native());
    const Adder add = adder_for(table);
    uint64_t rows = 0;
    uint64_t skipped = 0;
    uint64_t first_skipped = 0;
    while (table.next()) {
      if (++rows % 4096 == 0) progress(table.done());
      if (add == nullptr) continue;
      const std::optional<TimeRange> time = times_in(table, name);
      if (time) (this->*add)(table, *time);
      if (!time && skipped++ == 0) first_skipped = table.line();
    }
    end_counted_kernel();
    has_kernels_ |= add == &Run::add_kernel;
    import_.findings.add("not_read", add == nullptr ? rows : 0,
                         fmt::format("Skein does not read the rows of {}.", name));
    import_.findings.add(
        "skipped_events", skipped,
        fmt::format("Rows of {} have the wrong cells, or no times, and were left out, the first "
                    "being line {}.",
                    name, first_skipped));
  }

 private:
  using Adder = void (Run::*)(const CsvTable&, TimeRange);

  [[nodiscard]] Adder adder_for(const CsvTable& table) const {
    if (table.has("counter_name")) return has_kernels_ ? nullptr : &Run::add_counter;
    if (table.has("kernel_name")) return &Run::add_kernel;
    if (table.has("direction")) return &Run::add_copy;
    if (table.has("function")) return &Run::add_call;
    return table.has("allocation_size") && table.has("address") ? &Run::add_allocation : nullptr;
  }

  static std::optional<TimeRange> times_in(const CsvTable& table, const std::string& file) {
    const auto time = [&](std::string_view column) {
      const std::string_view cell = table[column];
      if (is_rounded(cell)) {
        throw Error(fmt::format("line {} of {} has the rounded time {}, as a spreadsheet saves it",
                                table.line(), file, in_quotes(cell)),
                    "name the file as rocprofv3 wrote it");
      }
      return parse_decimal(cell, 0);
    };
    // A row of totals has no name.
    for (const std::string_view column : {"kernel_name", "function", "direction"}) {
      if (table.has(column) && table[column].empty()) return std::nullopt;
    }
    const auto [start, end] = std::pair(time("start_timestamp"), time("end_timestamp"));
    const auto named = std::ranges::count_if(table.columns(), std::not_fn(&std::string::empty));
    // A quote and a comma in a name shift the cells after it.
    const auto filled = std::ranges::count_if(table.cells(), std::not_fn(&std::string::empty));
    if (std::ssize(table.cells()) < named || filled > named || !start || !end ||
        !is_valid_span(*start, 0) || !is_valid_span(*end, 0))
      return std::nullopt;
    return TimeRange{*start, *end};
  }

  // `rocpd convert` puts several processes into one file, and tells them apart by a guid.
  Key process_of(const CsvTable& table) {
    const Key key = table["guid"].empty() ? process_ : mix(process_, table["guid"]);
    Process& process = import_.catalog.processes[key];
    process.pid = parse_number<int64_t>(table["process_id"]).value_or(process.pid);
    return key;
  }

  Key thread_of(const CsvTable& table) {
    const Key process = process_of(table);
    const int64_t tid = parse_number<int64_t>(table["thread_id"]).value_or(0);
    import_.catalog.threads.state({mix(process, tid), process, tid});
    return mix(process, tid);
  }

  Correlation correlation_of(const CsvTable& table) {
    const uint64_t number = parse_number<uint64_t>(table["correlation_id"]).value_or(0);
    return number == 0 ? 0 : correlation_in(process_of(table), number);
  }

  std::string device_name(std::string_view cell) {
    const std::string agent = cell.empty() ? "GPU" : agent_in(cell);
    return models_[agent].empty() ? agent : agent + ": " + models_[agent];
  }

  Key queue_of(const CsvTable& table, std::string_view agent, const std::string& name) {
    const Key device = mix(0, agent_in(agent));
    const Key queue = mix(mix(process_of(table), device), name);
    if (import_.catalog.queues.contains(queue)) return queue;
    import_.catalog.devices.state({device, device_name(agent), "HIP"});
    import_.catalog.queues.state({queue, process_of(table), device, name});
    return queue;
  }

  // The columns that tell sizes and registers, under their own names.
  void gather_args(const CsvTable& table) {
    args_.clear();
    arena_.clear();
    for (size_t i = 0; i < std::min(table.columns().size(), table.cells().size()); ++i) {
      const std::optional<int64_t> number = parse_number<int64_t>(table.cells()[i]);
      if (number && has_any(table.columns()[i], {"_size", "_count", "dispatch_id", "stream_id"}))
        args_.push_back({arena_.copy(table.columns()[i]), *number});
    }
  }

  GpuOp kernel_in(const CsvTable& table, TimeRange time) {
    gather_args(table);
    const std::string_view agent = table[table.has("agent_id") ? "agent_id" : "gpu_id"];
    return {import_.new_id(),
            queue_of(table, agent, "Queue " + std::string(table["queue_id"])),
            GpuOpKind::kernel,
            arena_.copy(demangled(table["kernel_name"])),
            time.start,
            time.end - time.start,
            0,
            0,
            args_};
  }

  void add_kernel(const CsvTable& table, TimeRange time) {
    import_.add(kernel_in(table, time), correlation_of(table));
  }

  // A kernel has a row for each of its counters.
  void add_counter(const CsvTable& table, TimeRange time) {
    constexpr size_t max_args = 1000;
    const uint64_t dispatch = mix(mix(process_of(table), table["dispatch_id"]), time.start);
    if (!counted_ || counted_->dispatch != dispatch) {
      end_counted_kernel();
      counted_ = {dispatch, kernel_in(table, time), correlation_of(table)};
    }
    if (args_.size() == max_args) return;
    args_.push_back({arena_.copy("counter." + std::string(table["counter_name"])),
                     parse_number<double>(table["counter_value"]).value_or(0)});
  }

  void end_counted_kernel() {
    if (!counted_) return;
    counted_->op.args = args_;
    import_.add(counted_->op, counted_->launch);
    counted_.reset();
  }

  void add_copy(const CsvTable& table, TimeRange time) {
    const std::string_view direction = table["direction"];
    const std::string_view agent =
        table[direction.ends_with("TO_HOST") ? "source_agent_id" : "destination_agent_id"];
    import_.add(GpuOp{import_.new_id(), queue_of(table, agent, "copies"), GpuOpKind::copy,
                      direction, time.start, time.end - time.start,
                      parse_number<uint64_t>(table["bytes"]).value_or(0)},
                correlation_of(table));
  }

  void add_call(const CsvTable& table, TimeRange time) {
    const Site site = {table["function"], table["domain"]};
    const bool is_marker = site.category.starts_with("MARKER");
    const EventId id = import_.new_id();
    if (is_marker && time.start == time.end)
      return import_.add(Mark{id, thread_of(table), MarkKind::mark, site, time.start});
    import_.add_zone({id, thread_of(table), site, time.start, time.end - time.start},
                     is_marker ? 0 : correlation_of(table));
  }

  // A free names no agent, so the device is not a part of the pool.
  void add_allocation(const CsvTable& table, TimeRange time) {
    const bool is_free = table["operation"].ends_with("FREE");
    const std::string address(table["address"]);
    import_.add(Allocation{
        thread_of(table), is_free ? AllocationKind::free : AllocationKind::allocate, "HSA",
        time.start, time.end - time.start, std::strtoull(address.c_str(), nullptr, 0),
        parse_number<uint64_t>(table["allocation_size"]).value_or(0)});
  }

  struct Counted {
    uint64_t dispatch;
    GpuOp op;
    Correlation launch;
  };

  Import& import_;
  Key process_;
  std::map<std::string, std::string> models_;  // by agent
  bool has_kernels_ = false;
  std::optional<Counted> counted_;
  std::vector<Arg> args_;
  Arena arena_;
};

// Of "out/123_kernel_trace.csv", "out/123_".
std::string prefix_of(const std::string& path) {
  size_t at = std::string::npos;
  const size_t name = path.rfind('/') + 1;
  for (const std::string_view kind :
       {"kernel_trace", "hip_", "hsa_", "marker_", "rccl_", "memory_", "scratch_memory",
        "counter_collection", "rocdecode_", "rocjpeg_", "regions_", "agent_info"}) {
    const size_t last = path.rfind(kind);
    if (last == std::string::npos || last < name) continue;
    // A later word wins, unless it is a part of this one.
    if (at == std::string::npos || last + kind.size() > at) at = last;
  }
  return path.substr(0, at == std::string::npos ? name : at);
}

void read_folder(const Input& input, Import& import) {
  std::vector<fs::path> files = files_in(input, ".csv");
  // Agents name the devices, and counters repeat the kernels.
  std::ranges::stable_sort(files, {}, [](const fs::path& path) {
    const std::string& name = path.native();
    return std::pair(!name.ends_with("agent_info.csv"), name.ends_with("counter_collection.csv"));
  });
  std::map<std::string, Run> runs;
  for (size_t i = 0; i < files.size(); ++i) {
    const File file = File::open(files[i], O_RDONLY);
    const std::string head = head_of(files[i]);
    const std::optional<CsvHeader> events = header_of_events(head);
    const std::optional<CsvHeader> agents = find_header(head, "agent_type");
    import.findings.add("not_read", events || agents ? 0 : 1,
                        "Files of the folder have no events with times, as those of statistics.");
    if (!events && !agents) continue;
    const std::string prefix = prefix_of(files[i]);
    Run& run = runs.try_emplace(prefix, import, runs.size() + 1).first->second;
    if (!events) run.read_agents(file, *agents);
    if (!events) continue;
    run.read(file, *events, [&](double done) {
      input.progress((static_cast<double>(i) + done) / static_cast<double>(files.size()));
    });
  }
}

}  // namespace

bool recognises(const Input& input) {
  if (input.file.is_open()) return header_of_events(input.head).has_value();
  return std::ranges::any_of(files_in(input, ".csv"), [](const fs::path& path) {
    return header_of_events(head_of(path)).has_value();
  });
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  auto import = std::make_unique<Import>();
  import->trust_edges();
  if (const std::optional<CsvHeader> header = header_of_events(input.head)) {
    Run(*import, 1).read(input.file, *header, input.progress);
  } else {
    read_folder(input, *import);
  }
  return import;
}

}  // namespace skein::rocprofv3_csv
