#include "formats/csv/writer.hpp"

#include "formats/csv/table.hpp"
#include "formats/request_zones.hpp"
#include "formats/tables/rows.hpp"
#include "model/values.hpp"

namespace skein::csv {
namespace {

using enum Column;

class Writer final : public Sink {
 public:
  Writer(std::unique_ptr<Output> output, const WriteOptions& options)
      : output_(std::move(output)), table_(options.table) {}

  [[nodiscard]] Wishes wishes() const override { return {.drops_stacks = true}; }

  void begin(const Catalog& catalog) override {
    catalog_ = &catalog;
    owners_ = tables::owners_in(catalog);
    table_.append_header(out_);
  }

  void write(const Batch& batch) override {
    if (table_.takes("zone"))
      batch.for_each_run([&](Key owner, auto zones) { write_zones(batch, owner, zones); });
    write_each("async_zone", batch.async_zones);
    for_each_request_zone(batch, [&](const AsyncZone& zone, const Request& /*request*/) {
      write_each("async_zone", std::span(&zone, 1));
    });
    write_each("mark", batch.marks);
    write_each("counter", batch.counters);
    write_each("allocator_call", batch.allocations);
    write_each("gap", batch.gaps);
    write_each("gpu_range", batch.gpu_ranges);
    write_each("gpu_op", batch.gpu_ops);
    write_each("link", batch.links);
  }

  void finish(Findings& /*findings*/) override {
    output_->write(out_);
    output_->commit();
  }

 private:
  void write_zones(const Batch& batch, Key owner, std::span<const Zone> zones) {
    for (const Zone& zone : zones) {
      if (zone.continues) continue;
      Row row = row_of(zone);
      set_thread(row, owner);
      set_site(row, batch.sites[zone.site]);
      set_args(row, batch.args_of(zone));
      row[self_ns] = zone.self;
      row[depth] = uint64_t{zone.depth};
      set_unless_zero(row[parent_id], zone.parent);
      write_row("zone", row);
    }
  }

  void write_each(std::string_view word, const auto& events) {
    if (!table_.takes(word)) return;
    for (const auto& each : events) {
      Row row = row_of(each);
      write_row(word, row);
    }
  }

  // Members of the same name mean the same in every kind of event.
  template <class Event>
  Row row_of(const Event& e) {
    Row row;
    if constexpr (requires { e.id; }) row[id] = e.id;
    if constexpr (requires { e.from_id; }) row[from_id] = e.from_id;
    if constexpr (requires { e.to_id; }) row[to_id] = e.to_id;
    if constexpr (requires { e.thread; }) set_thread(row, e.thread);
    if constexpr (requires { e.process; }) set_process(row, catalog_->process_of(e).key);
    if constexpr (requires { e.queue; }) set_queue(row, e.queue);
    if constexpr (requires { e.kind; }) row[kind] = name_of(e.kind);
    if constexpr (requires { e.site.name; }) set_site(row, e.site);
    if constexpr (requires { e.name; }) row[name] = e.name;
    if constexpr (requires { e.pool; }) row[name] = e.pool;
    if constexpr (requires { e.start; }) row[start_ns] = e.start;
    if constexpr (requires { e.time; }) row[start_ns] = e.time;
    if constexpr (requires { e.duration; }) row[dur_ns] = e.duration;
    if constexpr (requires { e.launch_id; }) set_unless_zero(row[launch_id], e.launch_id);
    if constexpr (requires { e.batch_id; }) set_unless_zero(row[batch_id], e.batch_id);
    if constexpr (requires { e.unfinished; }) row[unfinished] = static_cast<int64_t>(e.unfinished);
    if constexpr (requires { e.bytes; }) row[bytes] = e.bytes;
    if constexpr (requires { e.address; }) row[address] = e.address;
    if constexpr (requires { e.value; }) row[value] = e.value;
    if constexpr (requires { e.events; }) row[events] = e.events;
    if constexpr (requires { e.args.size(); }) set_args(row, e.args);
    return row;
  }

  void set_process(Row& row, Key key) const {
    const tables::Owner& owner = owners_[catalog_->processes.index_of(key)];
    row[process] = owner.pid;
    row[process_key] = owner.key;
    if (const auto* number = std::get_if<int64_t>(&owner.rank)) row[rank] = *number;
  }

  void set_thread(Row& row, Key key) const {
    if (key == 0) return;
    const Thread& own = catalog_->threads.at(key);
    set_process(row, own.process);
    row[thread] = own.tid;
  }

  void set_queue(Row& row, Key key) const {
    const Queue& own = catalog_->queues.at(key);
    set_process(row, own.process);
    row[device] = std::string_view(catalog_->devices.at(own.device).name);
    row[queue] = std::string_view(own.name);
  }

  static void set_site(Row& row, const Site& site) {
    row[name] = site.name;
    row[category] = site.category;
  }

  static void set_unless_zero(std::optional<Value>& cell, EventId other) {
    if (other != 0) cell = other;
  }

  void set_args(Row& row, Args given) {
    if (given.empty()) return;
    args_text_.clear();
    append_json_object(args_text_, given);
    row[args] = std::string_view(args_text_);
  }

  void write_row(std::string_view word, Row& row) {
    row[event] = word;
    table_.append(out_, row);
    if (out_.size() < size_t{256} << 10) return;
    output_->write(out_);
    out_.clear();
  }

  std::unique_ptr<Output> output_;
  Table table_;
  const Catalog* catalog_ = nullptr;
  std::vector<tables::Owner> owners_;
  std::string out_;
  std::string args_text_;  // of the current row
};

}  // namespace

std::unique_ptr<Sink> make_writer(std::unique_ptr<Output> output, const WriteOptions& options) {
  return std::make_unique<Writer>(std::move(output), options);
}

}  // namespace skein::csv
