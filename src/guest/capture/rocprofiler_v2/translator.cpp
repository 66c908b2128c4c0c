#include "capture/rocprofiler_v2/translator.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <deque>

#include "base/demangle.hpp"
#include "capture/rocprofiler_v2/base_name.hpp"
#include "formats/amd_names.hpp"

namespace skein::plugin {
namespace {

constexpr Key process = 1;
enum Scope : uint64_t { threads, devices, queues, hip_calls, hsa_calls };

const char* category_of(Domain domain) {
  constexpr std::array names = {"hsa", "hsa",      "hip",   "hip",
                                "kfd", "external", "roctx", "hsa_event"};
  const auto index = static_cast<size_t>(domain);
  return index < names.size() ? names[index] : "other";
}

GpuOpKind kind_of(const TracerRecord& record, std::string_view operation) {
  if (record.domain == Domain::hip_ops) {
    if (record.name != nullptr) return GpuOpKind::kernel;
    return amd_op_kind(operation).value_or(GpuOpKind::other);
  }
  if (operation == "DISPATCH") return GpuOpKind::kernel;
  return operation == "COPY" ? GpuOpKind::copy : GpuOpKind::other;
}

Nanos duration_of(const auto& record) {
  return static_cast<Nanos>(record.end - record.start);
}

}  // namespace

Translator::Translator(Host& host, Intake& intake) : host_(host), intake_(intake) {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  intake.catalog.info.host = name.data();
  intake.catalog.info.unix_offset = host.unix_offset();
  intake.catalog.processes.state({process, getpid(), getppid(), program_invocation_short_name});
}

bool Translator::admit(uint64_t start, uint64_t end) {
  if (start == 0 || end < start || end >= time_limit) {
    intake_.findings.add("bad_time", 1,
                         "Records had no time, or ended before they began, and were left out.");
    return false;
  }
  latest_ = std::max(latest_, static_cast<Nanos>(end));
  return true;
}

Key Translator::thread_of(uint32_t tid) {
  const Key key = mix(threads, tid);
  if (!intake_.catalog.threads.contains(key)) intake_.catalog.threads.state({key, process, tid});
  return key;
}

Key Translator::queue_of(const std::string& device, const std::string& name) {
  const Key device_key = mix(devices, device);
  const Key key = mix(mix(queues, device_key), name);
  if (!intake_.catalog.queues.contains(key)) {
    intake_.catalog.devices.state({device_key, device, "ROCm"});
    intake_.catalog.queues.state({key, process, device_key, name});
  }
  return key;
}

void Translator::add(const TracerRecord& record) {
  const bool is_operation = record.domain == Domain::hip_ops || record.domain == Domain::hsa_ops;
  // A call is told whole as it returns.
  if (record.phase == Phase::enter && record.end == 0 && record.domain != Domain::roctx) return;
  if (!admit(record.start, record.end == 0 && !is_operation ? record.start : record.end)) return;
  if (record.domain == Domain::roctx) return markers_.add(record, thread_of(record.thread));

  const std::array<Arg, 2> all = {
      {{"cid", record.correlation}, {"external_id", record.external_id}}};
  const Args args = std::span(all).first(record.external_id != 0 ? 2 : 1);
  if (is_operation) return add_operation(record, args);
  const bool has_parameters = record.domain == Domain::hip_api && record.api_data != nullptr;
  has_parameters ? add_call_of_hip(record, args) : add_call(record, args);
}

void Translator::add_call_of_hip(const TracerRecord& record, Args args) {
  const auto [known, is_new] = parameters_.try_emplace(record.operation);
  if (is_new) {
    known->second = rocm::parameters_of(host_.operation_name(record.domain, record.operation),
                                        rocm::Layout::of_v2);
  }
  const std::byte* const given =
      static_cast<const std::byte*>(record.api_data) + offset_of_hip_parameters;
  std::vector<Arg> all(args.begin(), args.end());
  std::deque<rocm::Parameter::Value> values;
  for (const rocm::Parameter& parameter : known->second) {
    std::visit(
        [&](const auto& value) {
          all.push_back({parameter.name, value});
        },
        values.emplace_back(parameter.value_in(given)));
  }
  add_call(record, all);
}

void Translator::add_call(const TracerRecord& record, Args args) {
  const std::string name = host_.operation_name(record.domain, record.operation);
  const Site site{name, category_of(record.domain)};
  const Key thread = thread_of(record.thread);
  const auto start = static_cast<Nanos>(record.start);
  if (record.end == 0) {
    return intake_.add(Mark{intake_.new_id(), thread, MarkKind::mark, site, start, args});
  }
  const bool is_hip = record.domain == Domain::hip_api;
  has_hip_calls_ |= is_hip;
  const bool can_launch = is_hip || record.domain == Domain::hsa_api;
  intake_.add_zone(
      {intake_.new_id(), thread, site, start, duration_of(record), false, args},
      can_launch ? correlation_in(is_hip ? hip_calls : hsa_calls, record.correlation) : 0);
}

// What HSA calls an agent in its operations is a handle, and tells no GPU's number.
void Translator::add_operation(const TracerRecord& record, Args args) {
  const bool is_hip = record.domain == Domain::hip_ops;
  const std::string operation = host_.operation_name(record.domain, record.operation);
  const std::string name = is_hip && record.name != nullptr ? demangled(record.name) : operation;
  const Key queue = queue_of(is_hip ? "GPU " + std::to_string(record.agent) : "copy engines",
                             (is_hip ? "stream " : "queue ") + std::to_string(record.queue));
  if (is_hip) hip_queues_.insert(queue);
  const GpuOp op = {intake_.new_id(),
                    queue,
                    kind_of(record, operation),
                    name,
                    static_cast<Nanos>(record.start),
                    duration_of(record),
                    0,
                    0,
                    args};
  if (is_hip && op.kind == GpuOpKind::kernel) return add_kernel(op, record.correlation, false);
  intake_.add(op, correlation_in(is_hip ? hip_calls : hsa_calls, record.correlation));
}

void Translator::add_kernel(GpuOp op, uint64_t call, bool has_counters) {
  std::vector<Arg> args;
  if (shortens_names_) {
    args.assign(op.args.begin(), op.args.end());
    args.push_back({"full_name", op.name});
    op.args = args;
    op.name = base_name_of(op.name);
  }
  constexpr size_t most_calls = 100'000;
  if (kernel_balances_.size() > most_calls) kernel_balances_.erase(kernel_balances_.begin());
  int& balance = kernel_balances_[call];
  const bool is_repeat = call != 0 && (has_counters ? balance < 0 : balance > 0);
  balance += has_counters ? 1 : -1;
  const Correlation launch = correlation_in(hip_calls, call);
  if (!is_repeat) return intake_.add(op, launch);
  intake_.add(GpuRange{op.id, op.queue, GpuRangeKind::label, op.name, op.start, op.duration, 0,
                       false, op.args},
              launch);
}

void Translator::add(const ProfilerRecord& record, uint64_t session) {
  if (!admit(record.start, record.end)) return;
  std::vector<Arg> args = {{"cid", record.correlation},
                           {"dispatch_id", record.header.id},
                           {"queue_index", record.queue_index},
                           {"grid_size", record.grid_size},
                           {"workgroup_size", record.workgroup_size},
                           {"group_segment_size", record.lds_size},
                           {"private_segment_size", record.scratch_size},
                           {"arch_vgpr_count", record.arch_vgpr_count},
                           {"accum_vgpr_count", record.accum_vgpr_count},
                           {"sgpr_count", record.sgpr_count},
                           {"wave_size", record.wave_size}};
  // A counter comes once for each instance of its hardware block.
  std::map<std::string, double> sums;
  for (const CounterReading& reading :
       std::span(record.readings, record.readings != nullptr ? record.reading_count : 0)) {
    sums["counter." + host_.counter_name(session, reading.counter)] += reading.value;
  }
  for (const auto& [name, sum] : sums) args.push_back({name, sum});

  const Key queue =
      queue_of("GPU " + std::to_string(record.gpu), "queue " + std::to_string(record.queue));
  add_kernel(GpuOp{.id = intake_.new_id(),
                   .queue = queue,
                   .kind = GpuOpKind::kernel,
                   .name = host_.kernel_name(record.kernel),
                   .start = static_cast<Nanos>(record.start),
                   .duration = duration_of(record),
                   .args = args,
                   .issuer = thread_of(record.thread)},
             record.correlation, true);
}

}  // namespace skein::plugin
