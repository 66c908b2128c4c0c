#include "questions/budget/ledger.hpp"

#include <fmt/core.h>

#include "questions/diagnosis/causes.hpp"
#include "questions/shared/largest.hpp"

namespace skein::questions {
namespace {

BudgetPart::Most most_of(const std::map<std::string_view, Nanos>& times, Nanos whole) {
  if (times.empty()) return {};
  const std::string_view name = largest_of(times);
  return {std::string(name), ratio(times.at(name), whole)};
}

// Without the folder of its program, and without options if no other process has that name.
std::string brief_command(const Process& process, const Catalog& catalog) {
  const bool is_alone = std::ranges::count(catalog.processes, process.name, &Process::name) == 1;
  const std::string command =
      process.command.substr(0, is_alone ? process.command.find(" -") : std::string::npos);
  if (command.empty()) return process.name;
  return command.starts_with('/') ? command.substr(command.rfind('/', command.find(' ')) + 1)
                                  : command;
}

// One process's arguments must not stand for the time of several. Empty if their programs differ.
std::string command_of(const std::map<Key, Nanos>& times, Nanos whole, const Catalog& catalog) {
  const Key most = largest_of(times);
  const Process& chief = catalog.processes.at(most);
  std::string command = brief_command(chief, catalog);
  const auto all_share = [&](std::string Process::*text) {
    return std::ranges::all_of(times, [&](const auto& each) {
      return catalog.processes.at(each.first).*text == chief.*text;
    });
  };
  if (ratio(times.at(most), whole) >= 0.9 || all_share(&Process::command)) return command;
  if (!all_share(&Process::name)) return "";
  return fmt::format("{} ({} processes)", command.substr(0, command.find(' ')), times.size());
}

}  // namespace

Ledger::Foci::key_type Ledger::group_of(const Charge& charge) const {
  const bool names_lock =
      charge.spending == Spending::lock && cast_.reason(*charge.waiter) == WaitReason::lock;
  return {charge.spending,
          names_lock ? cast_.activities[charge.waiter->activity].object : std::string_view()};
}

Ledger::Foci Ledger::foci(bool gathers_computing) const {
  using enum Spending;
  constexpr std::array gathered = {serial, lock, gil, input, straggler, crowding, cpu_limit};
  struct Group {
    Blame::Times blamed;
    Times<std::string_view> waiters;
  };
  std::map<Foci::key_type, Group> groups;
  for (const auto& [scene, charge] : charges_) {
    const bool is_gathered = std::ranges::count(gathered, charge.spending) > 0 ||
                             (gathers_computing && charge.spending == computing);
    if (!is_gathered || charge.blamed == nullptr) continue;
    Group& group = groups[group_of(charge)];
    group.blamed[cast_.doing(*charge.blamed)] += scene->length;
    // The function that waits for a lock is often the one that holds it, too.
    const Frame* waiter =
        charge.spending == lock ? blame_.of(cast_.doing(*charge.waiter)).function : nullptr;
    group.waiters[waiter != nullptr ? waiter->function : std::string_view()] += scene->length;
  }
  Foci foci;
  for (const auto& [key, group] : groups)
    foci[key] = blame_.focus_of(group.blamed, largest_of(group.waiters));
  return foci;
}

Ledger::PartKey Ledger::key_of(const Charge& charge, const Foci& foci) const {
  if (charge.blamed == nullptr) return {charge.spending, "", "", ""};
  const Foci::key_type group = group_of(charge);
  const auto focus = foci.find(group);
  // A holder's sample may be from just after it let go.
  if (charge.spending == Spending::lock && focus != foci.end() && !focus->second.empty())
    return {charge.spending, focus->second, "", group.second};
  const Frame* frame =
      blame_.of(cast_.doing(*charge.blamed), focus != foci.end() ? focus->second : "").function;
  if (frame != nullptr) {
    // A name in Python, such as <module> or run, lacks its module. The file of a native frame is
    // that of its line, and may differ within a function.
    const bool needs_file = frame->language == Language::python;
    return {charge.spending, frame->function, needs_file ? frame->file : std::string_view(),
            group.second};
  }
  return {charge.spending, "", cast_.catalog.processes.at(cast_.process(*charge.blamed)).name,
          group.second};
}

void Ledger::enter(const Scene& scene, const Charge& charge, Entry& entry) const {
  BudgetPart& sums = entry.sums;
  sums.time += scene.length;
  sums.in_parallel += charge.is_parallel ? scene.length : 0;
  sums.in_queue += charge.holds_up_others ? scene.length : 0;
  sums.threads = std::max(sums.threads, charge.threads);
  if (charge.blamed != nullptr)
    entry.blamed[{charge.blamed->thread, cast_.doing(*charge.blamed)}] += scene.length;
  if (charge.waiter != nullptr) entry.waiters[cast_.doing(*charge.waiter)] += scene.length;

  if (entry.stretch.empty() || scene.time - entry.stretch.end > 3 * scene.length)
    entry.stretch = {};
  entry.stretch.include(scene.time);
  if (const Nanos length = entry.stretch.end - entry.stretch.start + 1; length > sums.longest) {
    sums.longest = length;
    sums.longest_at = entry.stretch.start;
  }
}

void Ledger::describe(const Entry& entry, BudgetPart& part) const {
  Times<std::pair<std::string_view, uint32_t>> lines;
  Times<std::string_view> callers;
  Times<std::string_view> callees;
  Times<std::pair<std::optional<WaitReason>, std::string_view>> doings;
  Times<uint32_t> threads;
  Times<Key> processes;
  Times<Compiler> compilers;
  for (const auto& [numbers, time] : entry.blamed) {
    const auto [thread, activity] = numbers;
    threads[thread] += time;
    processes[cast_.activities.threads()[thread].process] += time;
    compilers[cast_.meaning(activity).compiler] += time;
    if (activity == no_activity) continue;
    const Blame::Frames frames = blame_.of(activity, part.place.function);
    if (frames.line != nullptr) lines[{frames.line->file, frames.line->line}] += time;
    if (frames.caller != nullptr) callers[frames.caller->function] += time;
    if (frames.callee != nullptr && has_name(*frames.callee))
      callees[frames.callee->function] += time;
    doings[{cast_.activities[activity].reason, cast_.activities[activity].object}] += time;
  }
  if (!lines.empty()) std::tie(part.place.file, part.place.line) = largest_of(lines);
  // A compiler's stacks are deep, so many of them lack the callers that tell whose it is.
  compilers[Compiler::other] /= 4;
  part.compiler = largest_of(compilers);
  part.caller = most_of(callers, part.time);
  part.callee = most_of(callees, part.time);

  const uint32_t usual = largest_of(entry.blamed).second;
  part.purpose = cast_.meaning(usual).purpose;
  part.blocks_loop = cast_.meaning(usual).blocks_loop;
  if (const Frame* frame = blame_.of(usual).function; frame != nullptr && frame->line == 0) {
    const Module* module = cast_.catalog.code.modules.find(frame->module);
    part.lacks_lines = module != nullptr && !module->build_id.empty();
  }

  const SeenThread& thread = cast_.activities.threads()[largest_of(threads)];
  const Process& process = cast_.catalog.processes.at(thread.process);
  if (part.place.function.empty() || process.name != cast_.first_program())
    part.program = command_of(processes, part.time, cast_.catalog);
  if (doings.empty()) return;
  const auto& most = largest_of(doings);
  part.doing = {most.first,      part.place.function,      part.place.file,
                part.place.line, std::string(most.second), thread.name,
                thread.tid,      doings.at(most)};
  if (part.spending == Spending::disk || part.spending == Spending::network ||
      part.spending == Spending::pipe || part.spending == Spending::waiting)
    part.object = most.second;
  // Such as "TCP socket", which tells no more than the spending does.
  if (part.object.ends_with(" socket") || part.object == "pipe") part.object.clear();
}

std::set<std::pair<Spending, std::string_view>> Ledger::programs_with_functions(
    const std::map<PartKey, Entry>& entries) const {
  std::set<std::pair<Spending, std::string_view>> programs;
  for (const auto& [key, entry] : entries) {
    const auto& [spending, function, file, object] = key;
    if (function.empty()) continue;
    for (const auto& [numbers, time] : entry.blamed) {
      const Key process = cast_.activities.threads()[numbers.first].process;
      programs.emplace(spending, cast_.catalog.processes.at(process).name);
    }
  }
  return programs;
}

std::vector<BudgetPart> Ledger::parts(const Foci& foci) const {
  std::map<PartKey, Entry> entries;
  for (const auto& [scene, charge] : charges_) enter(*scene, charge, entries[key_of(charge, foci)]);
  const auto programs_in_functions = programs_with_functions(entries);
  std::vector<BudgetPart> parts;
  for (const auto& [key, entry] : entries) {
    BudgetPart& part = parts.emplace_back(entry.sums);
    std::tie(part.spending, part.place.function, std::ignore, part.object) = key;
    if (part.spending == Spending::lock) part.object = brief_function(part.object);
    if (!entry.blamed.empty()) describe(entry, part);
    part.is_rest = part.place.function.empty() && !part.program.empty() &&
                   programs_in_functions.contains({part.spending, std::get<2>(key)});
    // A compiler makes a function of each of OpenMP's parallel regions.
    for (std::string* name : {&part.place.function, &part.doing.function})
      name->resize(std::min({name->size(), name->find("._omp_fn."), name->find(".omp_outlined")}));
    part.is_awaited = !entry.waiters.empty();
    if (!part.is_awaited) continue;
    if (const Blame::Frames waiter = blame_.of(largest_of(entry.waiters)); waiter.line != nullptr)
      part.awaited_in = place_text(waiter.function->function, waiter.line->file, waiter.line->line);
  }
  std::ranges::stable_sort(parts, std::greater(), &BudgetPart::time);
  return parts;
}

}  // namespace skein::questions
