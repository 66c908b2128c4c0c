#include "formats/rocpd/rpd.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "formats/amd_names.hpp"

namespace skein::rocpd {
namespace {

std::string text_for(std::string_view column, std::string_view table = "rocpd_string") {
  return fmt::format("(SELECT string FROM {} WHERE id = {})", table, column);
}

// Of the two columns from `first`. Negative if they are impossible, which the intake then counts.
Nanos duration_in(const Statement& row, int first) {
  const bool is_valid =
      is_valid_span(row.integer(first), 0) && is_valid_span(row.integer(first + 1), 0);
  return is_valid ? row.integer(first + 1) - row.integer(first) : -1;
}

class RpdReader {
 public:
  RpdReader(const Opened& file, Intake& intake, const std::function<void(double)>& progress)
      : file_(file),
        intake_(intake),
        progress_(progress),
        total_(file.rows_in("rocpd_api") + file.rows_in("rocpd_op")) {}

  void read() {
    check_version();
    read_calls();
    if (file_.has("rocpd_op")) read_ops();
    if (file_.has("rocpd_monitor")) read_monitors();
    for (const std::string table : {"rocpd_counter", "rocpd_stackframe"})
      intake_.findings.add("skipped_rows", file_.rows_in(table),
                           "Skein does not read the table " + in_quotes(table) + ".");
  }

 private:
  void check_version() const {
    if (!file_.has("rocpd_metadata")) return;
    Statement row = file_.query("SELECT value FROM rocpd_metadata WHERE tag = 'schema_version'");
    if (!row.step() || row.integer(0) <= 3) return;
    throw Error(
        in_quotes(file_.path()) + " has version " + in_quotes(row.text(0)) + " of the .rpd schema",
        "Skein reads up to version 3; export it as JSON");
  }

  bool step(Statement& row) {
    if (++done_ % 4096 == 0)
      progress_(static_cast<double>(done_) / static_cast<double>(std::max(total_, done_)));
    return row.step();
  }

  Key process_of(int64_t pid) {
    Process& process = intake_.catalog.processes[mix(0, pid)];
    process.pid = pid;
    return process.key;
  }

  Key thread_of(int64_t pid, int64_t tid) {
    Thread& thread = intake_.catalog.threads[mix(mix(0, pid), tid)];
    thread.process = process_of(pid);
    thread.tid = tid;
    return thread.key;
  }

  // For what belongs to no process.
  int64_t first_pid() const {
    return intake_.catalog.processes.size() == 0 ? 0 : intake_.catalog.processes.begin()->pid;
  }

  void read_calls() {
    const bool has_category = std::ranges::count(file_.columns_of("rocpd_api"), "category_id") > 0;
    Statement row = file_.query(fmt::format(
        R"(SELECT id, pid, tid, start, "end", {}, {}, {} FROM rocpd_api)", text_for("apiName_id"),
        text_for("args_id", file_.has("rocpd_ustring") ? "rocpd_ustring" : "rocpd_string"),
        has_category ? text_for("category_id") : "''"));
    while (step(row)) {
      Slice call = {intake_.new_id(),
                    thread_of(row.integer(1), row.integer(2)),
                    {row.text(5), row.text(7)},
                    row.integer(3),
                    duration_in(row, 3)};
      const Arg args = {"args", row.text(6)};
      if (call.site.name == "UserMarker" && !row.text(6).empty()) {
        call.site = {row.text(6), "UserMarker"};
      } else if (!row.text(6).empty()) {
        call.args = {&args, 1};
      }
      intake_.add_zone(call, mix(0, row.integer(0)));
    }
  }

  // The table, or one without rows that has these columns.
  [[nodiscard]] std::string or_empty(const std::string& table,
                                     std::initializer_list<std::string_view> columns) const {
    if (file_.has(table)) return table;
    std::string select;
    for (const std::string_view column : columns)
      select += fmt::format("{} NULL AS {}", select.empty() ? "" : ",", column);
    return "(SELECT" + select + " WHERE 0)";
  }

  void read_ops() {
    constexpr std::array<std::string_view, 8> figures = {"grid_x",
                                                         "grid_y",
                                                         "grid_z",
                                                         "workgroup_size_x",
                                                         "workgroup_size_y",
                                                         "workgroup_size_z",
                                                         "group_segment_size",
                                                         "private_segment_size"};
    constexpr int first_figure = 9;
    Statement row = file_.query(fmt::format(
        R"(SELECT op.gpuId, op.queueId, op.start, op."end", {}, {}, link.api_id, api.pid, copy.size, gridX, gridY, gridZ,
             workgroupX, workgroupY, workgroupZ, groupSegmentSize, privateSegmentSize FROM rocpd_op op
           LEFT JOIN (SELECT op_id, min(api_id) AS api_id FROM {} GROUP BY op_id) link ON link.op_id = op.id
           LEFT JOIN rocpd_api api ON api.id = link.api_id
           LEFT JOIN {} copy ON copy.api_ptr_id = link.api_id LEFT JOIN {} kernel ON kernel.api_ptr_id = link.api_id)",
        text_for("op.description_id"), text_for("op.opType_id"),
        or_empty("rocpd_api_ops", {"op_id", "api_id"}),
        or_empty("rocpd_copyapi", {"api_ptr_id", "size"}),
        or_empty("rocpd_kernelapi",
                 {"api_ptr_id", "gridX", "gridY", "gridZ", "workgroupX", "workgroupY", "workgroupZ",
                  "groupSegmentSize", "privateSegmentSize"})));
    std::vector<Arg> args;
    while (step(row)) {
      args.clear();
      for (int i = 0; i < static_cast<int>(figures.size()); ++i) {
        if (!row.is_null(first_figure + i))
          args.push_back({figures[i], row.integer(first_figure + i)});
      }
      const std::string_view name = row.text(4).empty() ? row.text(5) : row.text(4);
      intake_.add(GpuOp{intake_.new_id(),
                        queue_of(row.is_null(7) ? first_pid() : row.integer(7), row.integer(0),
                                 row.integer(1)),
                        kind_of(row.text(5), name), name, row.integer(2), duration_in(row, 2),
                        static_cast<uint64_t>(std::max<int64_t>(row.integer(8), 0)), 0, args},
                  row.is_null(6) ? 0 : mix(0, row.integer(6)));
    }
  }

  // With CUDA the types are "Memcpy", "Memset" and the like.
  static GpuOpKind kind_of(std::string_view type, std::string_view name) {
    if (type.starts_with("Memcpy") || type.starts_with("MEMORY_COPY")) return GpuOpKind::copy;
    if (type.starts_with("Memset")) return GpuOpKind::fill;
    return amd_op_kind(type).value_or(amd_op_kind(name).value_or(GpuOpKind::kernel));
  }

  Key queue_of(int64_t pid, int64_t gpu, int64_t queue) {
    const Key device = mix(1, gpu);
    const Key key = mix(mix(device, pid), queue);
    if (intake_.catalog.queues.contains(key)) return key;
    intake_.catalog.devices.state({device, fmt::format("GPU {}", gpu)});
    intake_.catalog.queues.state({key, process_of(pid), device, fmt::format("queue {}", queue)});
    return key;
  }

  void read_monitors() {
    const EntityTable<Thread>& threads = intake_.catalog.threads;
    const Key thread = threads.size() > 0 ? threads.begin()->key : thread_of(first_pid(), 0);
    Statement row = file_.query(
        "SELECT deviceType || ' ' || deviceId || ' ' || monitorType, start, value FROM "
        "rocpd_monitor");
    while (row.step()) {
      const std::optional<double> value = parse_number<double>(row.text(2));
      if (value) intake_.add(CounterSample{thread, row.text(0), row.integer(1), *value});
      intake_.findings.add("skipped_rows", value ? 0 : 1,
                           "Monitors have a value that is not a number.");
    }
  }

  const Opened& file_;
  Intake& intake_;
  const std::function<void(double)>& progress_;
  uint64_t total_;
  uint64_t done_ = 0;
};

}  // namespace

bool is_rpd(const Opened& file) {
  return file.has("rocpd_api");
}

void read_rpd(const Opened& file, Intake& intake, const std::function<void(double)>& progress) {
  RpdReader(file, intake, progress).read();
}

}  // namespace skein::rocpd
