#include "waits/threads.hpp"

#include "model/host_words.hpp"

namespace skein::test {

StackId Threads::stack_of(std::string_view functions) {
  const auto key_of = [](std::string_view text) { return std::hash<std::string_view>()(text) | 1; };
  const Key key = key_of(functions);
  if (!stated_.insert(key).second) return StackId{key};
  const size_t last = functions.rfind(';');
  const Key caller =
      last == std::string_view::npos ? 0 : static_cast<Key>(stack_of(functions.substr(0, last)));
  const std::string_view frame = functions.substr(last + 1);
  const size_t at = frame.find('@');
  const bool is_own = at == std::string_view::npos;
  const std::string path =
      is_own ? "/bin/program" : "/usr/lib/" + std::string(frame.substr(at + 1));
  parcel().modules.push_back({key_of(path), path});
  Frame& added =
      parcel().frames.emplace_back(Frame{key, key_of(path), 0, std::string(frame.substr(0, at)),
                                         is_own ? "a.cpp" : "", is_own ? 7U : 0U});
  if (frame.ends_with(".py"))
    std::tie(added.file, added.line, added.language) =
        std::tuple(frame.substr(at + 1), 7, Language::python);
  parcel().stacks.push_back({key, key, caller});
  return StackId{key};
}

void Threads::waits(int64_t tid, Nanos from, Nanos to, WaitReason reason,
                    std::string_view functions, std::string_view object, int64_t awaited) {
  parcel().cpu_waits.push_back({process_of(tid), tid, "t", from * ms, (to - from) * ms,
                                reason == WaitReason::preempted, reason, stack_of(functions),
                                object, "", awaited});
}

void Threads::runs(int64_t tid, Nanos from, Nanos to, std::string_view functions) {
  const StackId stack = stack_of(functions);
  for (Nanos time = from + 1; time <= to; ++time)
    parcel().cpu_samples.push_back({process_of(tid), tid, "t", time * ms - 1, ms, stack});
}

void Threads::runs_evenly(int64_t tid, Nanos from, Nanos to, const std::string& functions) {
  for (Nanos time = from; time < to; ++time)
    runs(tid, time, time + 1, functions + ";part" + std::to_string((time + time / 5) % 4));
}

void Threads::has_sibling(int64_t pid, Nanos until) {
  siblings_.insert(pid);
  parcel().processes.push_back({process_of(pid), pid, 9, "sketch", "sketch", 0, until * ms});
}

void Threads::has_processors(int count) {
  properties[std::string(processors_property)] = std::to_string(count);
}

Nanos in_units(const nlohmann::json& nanoseconds, Nanos unit) {
  return (nanoseconds.get<Nanos>() + unit * ms / 2) / (unit * ms) * unit;
}

Rows Threads::causes(Nanos unit) {
  const nlohmann::json diagnosis = report()["diagnosis"];
  Rows rows = fields_of(diagnosis, {"cause", "function"});
  for (size_t i = 0; i < rows.size(); ++i)
    rows[i] += "|" + std::to_string(in_units(diagnosis[i]["time_ns"], unit));
  return rows;
}

}  // namespace skein::test
