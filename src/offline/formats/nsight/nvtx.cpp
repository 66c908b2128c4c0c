// NVTX's ranges and marks, among them PyTorch's operators and NCCL's calls.
#include "base/numbers.hpp"
#include "formats/nsight/payloads.hpp"
#include "formats/nsight/reading.hpp"
#include "formats/secrets.hpp"
#include "model/values.hpp"
#include "model/words.hpp"

namespace skein::nsight {
namespace {

const std::string nvtx_table = "NVTX_EVENTS";

// Of ENUM_NSYS_EVENT_TYPE. Those "of text" come from a log that was added to the report.
enum NvtxType : uint8_t {
  category_name = 33,
  plain_mark = 34,
  pushed_range = 35,
  started_range = 37,
  thread_name = 39,
  nested_range = 59,
  async_range = 60,
  category_name_of_text = 64,
  mark_of_text = 65,
  nested_range_of_text = 70,
  async_range_of_text = 71,
  domain_created = 75,
  domain_destroyed = 76,
};

class Nvtx {
 public:
  explicit Nvtx(Reading& reading) : reading_(reading) { payloads_.read_schemas(reading.tables); }

  void read() {
    Import& import = reading_.import;
    select("WHERE eventType IN (33, 39, 64, 75)", [&](Row row) { define(row); });
    bool has_unfinished = false;
    select("", [&](Row row) {
      const bool is_unfinished = row.integer(end) == null && !is_mark(row) && is_range(row);
      has_unfinished |= is_unfinished;
      if (!is_unfinished) add(row, 0);
    });
    if (has_unfinished) {
      const Nanos last = import.time_range().end;
      select("WHERE \"end\" IS NULL", [&](Row row) {
        if (!is_mark(row) && is_range(row)) add(row, last);
      });
    }
    import.findings.add("not_read", unknown_, "Rows of NVTX_EVENTS are neither ranges nor marks.");
    import.findings.add("not_read", undecoded_,
                        "NVTX payloads hold more than numbers and inline texts.");
    count_environment_dumps(import.findings, dumps_);
  }

 private:
  enum Column : uint8_t {
    start,
    end,
    type,
    thread,
    text,
    text_id,
    domain,
    category,
    number,
    json,
    binary
  };

  void select(std::string_view clauses, const Tables::Visitor& visit) {
    reading_.tables.read(
        nvtx_table,
        {"start", "end", "eventType", "globalTid", "text", "textId", "domainId", "category",
         "uint64Value|int64Value|doubleValue|uint32Value|int32Value|floatValue",
         "jsonText|jsonTextId", "binaryData"},
        clauses, visit);
  }

  static bool is_mark(Row row) {
    const int64_t kind = row.integer(type);
    return kind == plain_mark || kind == mark_of_text || (kind == null && row.integer(end) == null);
  }
  static bool is_async(int64_t kind) {
    return kind == async_range || kind == async_range_of_text || kind == started_range;
  }
  static bool is_range(Row row) {
    const int64_t kind = row.integer(type);
    return kind == nested_range || kind == nested_range_of_text || kind == pushed_range ||
           kind == null || is_async(kind);
  }
  static bool is_definition(int64_t kind) {
    return kind == category_name || kind == category_name_of_text || kind == thread_name ||
           kind == domain_created || kind == domain_destroyed;
  }

  std::string_view name_in(Row row) {
    return row.text(text).empty() ? reading_.strings[row.integer(text_id)] : row.text(text);
  }
  // Each process numbers its domains and categories.
  static std::array<int64_t, 3> key_of(Row row, int64_t category_number) {
    return {row.integer(thread) >> 24, static_cast<int64_t>(row.count(domain)), category_number};
  }

  void define(Row row) {
    if (row.integer(type) == thread_name) {
      reading_.entities.name_thread(row.integer(thread), name_in(row));
    } else if (row.integer(type) == domain_created) {
      names_[key_of(row, null)] = "nvtx:" + std::string(name_in(row));
    } else {
      names_[key_of(row, row.integer(category))] = name_in(row);
    }
  }

  void add(Row row, Nanos last_time) {
    if (!is_mark(row) && !is_range(row)) {
      unknown_ += is_definition(row.integer(type)) ? 0 : 1;
      return;
    }
    args_.clear();
    add_payloads(row);
    Site site = {without_details(name_in(row)), "nvtx"};
    if (row.count(domain) != 0) {
      if (const auto name = names_.find(key_of(row, null)); name != names_.end())
        site.category = name->second;
    }
    if (site.name.starts_with("nccl")) follow_nccl(row.integer(thread), site.name);
    if (site.name.starts_with("FSDP::") || site.name.starts_with("c10d::"))
      reading_.entities.note_collectives();

    Import& import = reading_.import;
    Slice zone = {import.new_id(),
                  reading_.entities.thread(row.integer(thread)),
                  site,
                  row.integer(start),
                  row.duration(start),
                  row.integer(end) == null,
                  args_};
    if (is_mark(row))
      return import.add(Mark{zone.id, zone.thread, MarkKind::mark, site, zone.start, args_});
    if (zone.unfinished && is_valid_span(zone.start, 0))
      zone.duration = std::max(last_time, zone.start) - zone.start;
    is_async(row.integer(type)) ? import.add_async(zone) : import.add_zone(zone, 0);
  }

  void add_payloads(Row row) {
    if (row.count(category) != 0) {
      const auto name = names_.find(key_of(row, row.integer(category)));
      args_.push_back({"category", name == names_.end() ? Value(row.integer(category))
                                                        : Value(std::string_view(name->second))});
    }
    if (const std::optional<Value> value = row.number(number)) args_.push_back({"payload", *value});
    json_ = row.integer(json) != null ? reading_.strings[row.integer(json)] : row.text(json);
    if (!json_.empty()) args_.push_back({"json", std::string_view(json_)});
    if (!row.text(binary).empty() && !payloads_.decode(row.text(binary), args_)) ++undecoded_;
    dumps_ += std::erase_if(args_, [](const Arg& arg) {
      const auto* const content = std::get_if<std::string_view>(&arg.value);
      return content != nullptr && is_environment_dump(arg.key, *content);
    });
  }

  // PyTorch's emit_nvtx writes "aten::mm, seq = 7, op_id = 31, sizes = [[2, 3], [3, 4]]", which
  // would make every call a name of its own.
  std::string_view without_details(std::string_view name) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 5> details = {{
        {"input_op_ids = ", "input op ids"},
        {"sizes = ", "Input Dims"},
        {"op_id = ", "op id"},
        {"stashed seq = ", "stashed sequence number"},
        {"seq = ", "Sequence number"},
    }};
    for (size_t equals = name.rfind(" = "); equals != std::string_view::npos;
         equals = name.rfind(" = ")) {
      const size_t comma = name.rfind(", ", equals);
      if (comma == std::string_view::npos) break;
      const std::string_view detail = name.substr(comma + 2);
      const auto* const known = std::ranges::find_if(
          details, [&](const auto& each) { return detail.starts_with(each.first); });
      if (known == details.end()) break;
      const std::string_view value = detail.substr(known->first.size());
      const std::optional<int64_t> integer = parse_number<int64_t>(value);
      if (reading_.wants_args || !integer)
        args_.push_back({known->second, integer ? Value(*integer) : Value(value)});
      name = name.substr(0, comma);
    }
    return name;
  }

  // NCCL tells a communicator's size only when it is made, and of a call the bytes of one rank.
  void follow_nccl(int64_t global_id, std::string_view name) {
    const Value* const id = find_arg(args_, "NCCL communicator ID");
    const std::string communicator = id != nullptr ? as_text(*id) : "";
    if (const std::optional<int64_t> size = integer_of(args_, "No. of ranks")) {
      if (id != nullptr) communicator_sizes_[communicator] = *size;
      if (name.starts_with("ncclCommInitRank"))
        reading_.entities.set_rank(global_id, integer_of(args_, "Rank").value_or(-1), *size);
    }
    int64_t bytes = integer_of(args_, "Message size [bytes]").value_or(0);
    if (has_any(name, {"Gather", "Scatter", "AlltoAll"})) {
      const auto size = communicator_sizes_.find(communicator);
      if (size == communicator_sizes_.end() || __builtin_mul_overflow(bytes, size->second, &bytes))
        return;
    }
    if (bytes > 0) args_.push_back({"collective bytes", bytes});
  }

  Reading& reading_;
  Payloads payloads_;
  std::map<std::array<int64_t, 3>, std::string> names_;  // of domains and categories
  std::map<std::string, int64_t> communicator_sizes_;
  std::vector<Arg> args_;
  std::string json_;
  uint64_t unknown_ = 0;
  uint64_t undecoded_ = 0;
  uint64_t dumps_ = 0;
};

}  // namespace

void read_nvtx(Reading& reading) {
  // NCCL declares its payloads when it starts, which may be before the recording does.
  reading.tables.read("NVTX_PAYLOAD_SCHEMA_ENTRIES", {"name"}, "WHERE name LIKE 'NCCL %' LIMIT 1",
                      [&](Row /*row*/) { reading.entities.note_collectives(); });
  Nvtx(reading).read();
}

}  // namespace skein::nsight
