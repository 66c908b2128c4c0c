// The large parts of the host's budget, as causes.
#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "questions/report.hpp"
#include "questions/waits/wording.hpp"
#include "render/fit.hpp"

namespace skein::questions {
namespace {

// Which parts of one spending make one cause.
enum class Scope : uint8_t {
  function,
  function_or_all,  // all, unless most of the time is in one function
  object,
  all,
};

struct Rule {
  Spending spending;
  Scope scope;
  double least;  // of the time at work
  CauseKind kind;
};

constexpr std::array<Rule, 14> rules = {{
    {Spending::lock,
     Scope::object,
     0.15,
     {"lock", "waits", "Threads queue for a lock, which costs {time}, {share} of {whole}.",
      "The lock is {subject}.", "Hold it for less time, or divide it."}},
    {Spending::gil,
     Scope::all,
     0.15,
     {"gil", "waits", "Threads queue for Python's GIL, which costs {time}, {share} of {whole}.", "",
      "Only one thread at a time runs Python: move that work to processes, or to a library that "
      "releases the GIL."}},
    {Spending::input,
     Scope::all,
     0.25,
     {"input_starvation", "samples",
      "The program waits for its input for {time}, {share} of {whole}.", "",
      "Make that faster, or run more producers."}},
    {Spending::straggler,
     Scope::all,
     0.2,
     {"straggler", "samples",
      "The other ranks wait for one of them for {time}, {share} of {whole}.", "",
      "Give that rank no more to do than the others."}},
    {Spending::garbage,
     Scope::all,
     0.15,
     {"garbage_collection", "samples", "Garbage collection takes {time}, {share} of {whole}.", "",
      "Collect less often, or allocate fewer objects. In Python, gc.freeze() exempts those that "
      "are there to stay."}},
    {Spending::compiling,
     Scope::all,
     0.35,
     {"compilation", "samples", "Compiling takes {time}, {share} of {whole}.", "",
      "Compile once, and keep the result."}},
    {Spending::processes,
     Scope::all,
     0.3,
     {"short_processes", "tree", "Starting short processes takes {time}, {share} of {whole}.", "",
      "Give one process all of that work."}},
    {Spending::crowding,
     Scope::all,
     0.2,
     {"oversubscription", "samples", "Too many threads cost {time}, {share} of {whole}.", "",
      "Use no more busy threads than there are processors."}},
    {Spending::cpu_limit,
     Scope::all,
     0.1,
     {"cpu_limit", "waits",
      "The cgroup's CPU limit keeps the program from running for {time}, {share} of {whole}.", "",
      "Raise the container's CPU limit, or use fewer threads."}},
    {Spending::sleep,
     Scope::function_or_all,
     0.25,
     {"sleep", "waits", "The program sleeps in {place} for {time}, {share} of {whole}.", "",
      "If it polls, wait for the event itself. Otherwise sleep less."}},
    {Spending::disk,
     Scope::function_or_all,
     0.2,
     {"disk", "waits", "The program waits for the disk in {place} for {time}, {share} of {whole}.",
      "The file is mostly {subject}.", "Read or write in larger pieces, or on another thread."}},
    {Spending::network,
     Scope::function_or_all,
     0.2,
     {"network", "waits",
      "The program waits for the network in {place} for {time}, {share} of {whole}.",
      "The other end is mostly {subject}.",
      "Make fewer round trips, or several at once, or find out why the other end is slow."}},
    {Spending::pipe,
     Scope::function_or_all,
     0.25,
     {"pipe", "waits", "The program waits for a pipe in {place} for {time}, {share} of {whole}.",
      "", "Look at the program at its other end."}},
    {Spending::serial,
     Scope::function,
     0.3,
     {"serial", "samples", "One thread alone computes in {place} for {time}, {share} of {whole}.",
      "", "Divide that work among the threads too."}},
}};

constexpr CauseKind hot_function_cause = {"hot_function", "samples",
                                          "Computing in {place} takes {time}, {share} of {whole}.",
                                          "", "Do less there, or do it less often."};

constexpr CauseKind starved_of_gil_cause = {
    "gil",
    "waits",
    "A thread waits for Python's GIL for {time}, {share} of {whole}, which makes it slow to "
    "respond.",
    "",
    "Move the work that holds the GIL to a process, or to a library that releases it.",
    CauseKind::Rank::last};

// A shorter time may come from a few samples or looks that were unlucky.
constexpr Nanos least_time = 100'000'000;

std::string whole_percent(double share) {
  return fmt::format("{:.0f}%", 100 * std::min(share, 1.0));
}

std::string short_name(std::string_view function) {
  return render::shorten(printable(brief_function(function)), 60);
}

// Empty where the usual advice serves.
std::string_view advice_on(Compiler compiler) {
  switch (compiler) {
    case Compiler::torch:
      return "It is torch.compile. If it compiles after the first steps too, TORCH_LOGS=recompiles "
             "says why.";
    case Compiler::jax:
      return "It is JAX, which compiles for each new shape. Keep shapes the same, and set "
             "JAX_COMPILATION_CACHE_DIR to keep the results.";
    case Compiler::cudnn:
      return "It is cuDNN, which builds a kernel for each new shape. Pad the inputs to a few "
             "shapes, or choose another backend.";
    default:
      return "";
  }
}

class HostRules {
 public:
  explicit HostRules(Diagnosis& diagnosis)
      : diagnosis_(diagnosis),
        host_(diagnosis.report.host),
        budget_(host_.budget),
        with_work_(budget_.time - budget_.time_of(Spending::idle) -
                   budget_.time_of(Spending::processor)),
        at_work_(with_work_ - budget_.time_of(Spending::start_up) -
                 budget_.time_of(Spending::unseen)) {}

  void check(const Rule& rule) {
    const BudgetPart* largest = budget_.largest({rule.spending});
    if (largest == nullptr || (rule.spending == Spending::sleep && is_paced())) return;
    const Nanos time = time_in_scope(rule, *largest);
    if (!is_large(time, rule.least) || (rule.scope == Scope::function && !stands_out(*largest)) ||
        (rule.spending >= Spending::sleep && is_told(*largest)))
      return;
    Cause& cause = add(rule.kind, *largest, time);
    explain(*largest, cause);
  }

  // The run is no longer for it, but such a thread is mostly there to answer somebody.
  void check_starved_threads() {
    if (host_.processors == 1 || is_large(budget_.time_of(Spending::gil), 0.05)) return;
    // On a busy machine the imports before a second thread may be much of a short run.
    const Nanos running = budget_.time - budget_.time_of(Spending::start_up);
    for (const Contention& lock : diagnosis_.report.waits.locks) {
      const Doing& waiter = lock.waiters[0];
      if (waiter.reason != WaitReason::gil || lock.holders.empty() || waiter.time < least_time ||
          ratio(waiter.time, running) < 0.7)
        continue;
      const Doing& holder = lock.holders[0];
      Cause cause = {starved_of_gil_cause, 0, std::min(1.0, ratio(waiter.time, budget_.time))};
      cause.at = diagnosis_.report.info.start;
      cause.spent = std::min(waiter.time, budget_.time);
      cause.subject = {lock.lock, 1};
      cause.place = {holder.function, holder.file, holder.line};
      cause.evidence = "It is mostly awaited in " +
                       place_text(waiter.function, waiter.file, waiter.line) +
                       ". The largest part of its holder's time goes to " + words_for(holder) + ".";
      diagnosis_.causes.push_back(cause);
      return;
    }
  }

  // It comes last, since a function that another cause names has been explained.
  void check_hot_function() {
    const BudgetPart* part = budget_.largest({Spending::computing, Spending::serial});
    if (part == nullptr || !is_large(part->time, 0.35) || !stands_out(*part) || is_told(*part))
      return;
    // What keeps several processors busy loses no time, and nor does the program's one job where
    // something else is to blame. A short run has too few samples to set one function apart.
    const bool is_crowded = host_.processors > 0 && part->threads > 2 * host_.processors;
    const bool is_the_job = ratio(part->time, computing_time()) >= 0.85;
    const bool is_parallel = ratio(part->in_parallel, part->time) >= 0.5;
    const bool is_under_lock = ratio(part->in_queue, part->time) >= 0.3;
    if (part->time < 3 * least_time || (is_parallel && (is_the_job || !is_crowded)) ||
        ((is_the_job || is_under_lock) && !diagnosis_.causes.empty()))
      return;
    Cause& cause = add(hot_function_cause, *part, part->time);
    cause.evidence = inside_of(*part);
    if (part->place.function.empty())
      cause.advice = "Give it less to do, or use a program that is faster.";
    // Samples cannot tell a loop that spins from one that works.
    if (is_crowded) {
      cause.advice = fmt::format(
          "Up to {} threads share {}, so if that code spins while it waits for the others, use "
          "fewer threads. Otherwise do less there.",
          part->threads, format_count(host_.processors, "processor"));
    }
  }

 private:
  [[nodiscard]] bool is_large(Nanos time, double least) const {
    return time >= least_time && ratio(time, at_work_) >= least &&
           ratio(time, with_work_) >= noticeable;
  }

  [[nodiscard]] Nanos computing_time() const {
    return budget_.time_of(Spending::computing) + budget_.time_of(Spending::serial) +
           budget_.time_of(Spending::model);
  }

  // From the other functions that compute in the same way.
  [[nodiscard]] bool stands_out(const BudgetPart& part) const {
    return std::ranges::none_of(budget_.parts, [&](const BudgetPart& other) {
      return &other != &part && other.spending == part.spending && other.time * 2 > part.time;
    });
  }

  [[nodiscard]] bool is_told(const BudgetPart& part) const {
    return std::ranges::any_of(diagnosis_.causes, [&](const Cause& cause) {
      return !part.place.function.empty() && cause.place.function == part.place.function &&
             (part.spending < Spending::sleep || cause.kind.name == "lock");
    });
  }

  // A program that sleeps to keep to a display's rate loses nothing by it.
  [[nodiscard]] bool is_paced() const {
    return std::ranges::any_of(diagnosis_.report.evidence.steps, [](const StepRow& series) {
      constexpr std::array rates = {24, 30, 60, 72, 90, 120, 144, 240};
      return !series.has_fixed_sleep && std::ranges::any_of(rates, [&](int rate) {
        return std::abs(ratio(series.p50, 1'000'000'000) * rate - 1) <= 0.02;
      });
    });
  }

  [[nodiscard]] Nanos time_in_scope(const Rule& rule, const BudgetPart& largest) const {
    const Nanos all = budget_.time_of(rule.spending);
    if (rule.scope == Scope::function_or_all) return largest.time * 2 >= all ? largest.time : all;
    if (rule.scope != Scope::object) return rule.scope == Scope::all ? all : largest.time;
    // Time in the lock's own code, while its thread runs, does not tell which lock it is.
    const std::string_view lock = lock_name();
    Nanos sum = 0;
    for (const BudgetPart& part : budget_.parts) {
      if (part.spending == rule.spending && (part.object == lock || part.object.empty()))
        sum += part.time;
    }
    return sum;
  }

  [[nodiscard]] std::string_view lock_name() const {
    const auto named = std::ranges::find_if(budget_.parts, [](const BudgetPart& part) {
      return part.spending == Spending::lock && !part.object.empty();
    });
    return named == budget_.parts.end() ? std::string_view() : named->object;
  }

  Cause& add(const CauseKind& kind, const BudgetPart& part, Nanos time) {
    Cause cause = {kind, time, ratio(time, budget_.time), 0, part.longest_at, part.longest};
    cause.place = part.place;
    cause.program = part.program;
    const std::string& name = part.place.function.empty() ? part.program : part.place.function;
    cause.subject = {kind.detail.empty() ? name : part.object, ratio(part.time, time)};
    return diagnosis_.causes.emplace_back(std::move(cause));
  }

  static std::string inside_of(const BudgetPart& part) {
    std::vector<std::string> sentences;
    if (part.callee.share >= 0.3) {
      sentences.push_back(fmt::format("Of that, {} is in {}.", whole_percent(part.callee.share),
                                      short_name(part.callee.name)));
    }
    if (part.caller.share >= 0.7)
      sentences.push_back("It is called from " + short_name(part.caller.name) + ".");
    return fmt::to_string(fmt::join(sentences, " "));
  }

  // What the thread that is to blame did, as a share of the cause.
  static std::string doing_in(const BudgetPart& part, const Cause& cause, std::string_view whose) {
    if (part.doing.time == 0) return "";
    Doing doing = part.doing;
    if (doing.function.empty()) doing.function = part.program;
    return fmt::format("Meanwhile {} of {} time goes to {}.",
                       whole_percent(ratio(doing.time, cause.time)), whose, words_for(doing));
  }

  static std::string crowding_in(const BudgetPart& part) {
    if (!part.is_awaited) return "spend that time on waking and awaiting one another";
    return fmt::format("others keep {} from running",
                       part.awaited_in.empty() ? "the one that matters" : part.awaited_in);
  }

  void explain(const BudgetPart& part, Cause& cause) const {
    const std::string awaited =
        part.awaited_in.empty() ? "" : "It is mostly awaited in " + part.awaited_in + ". ";
    switch (part.spending) {
      case Spending::lock:
        cause.subject.name = lock_name();
        [[fallthrough]];
      case Spending::gil:
        // With no holder in sight, the waiter stands in for it.
        cause.evidence = awaited;
        if (part.doing.reason != WaitReason::lock && part.doing.reason != WaitReason::gil)
          cause.evidence += doing_in(part, cause, "its holder's");
        break;
      case Spending::input:
        cause.evidence = awaited + doing_in(part, cause, "the producer's");
        // Only a DataLoader is known to be input where no other thread supplies it.
        if (!part.is_awaited)
          cause.advice =
              "Make that faster, or have workers do it ahead: set the DataLoader's num_workers.";
        break;
      case Spending::straggler:
        cause.evidence =
            fmt::format("It is the process {}. {}", part.doing.tid, doing_in(part, cause, "its"));
        break;
      case Spending::compiling:
        cause.advice = advice_on(part.compiler);
        break;
      case Spending::crowding:
        cause.evidence =
            fmt::format("Up to {} threads want the {} at once, and {}.", part.threads,
                        format_count(host_.processors, "processor"), crowding_in(part));
        break;
      case Spending::serial:
        cause.spent = cause.time;
        cause.time = static_cast<Nanos>(static_cast<double>(cause.time) * (1 - 1 / host_.width));
        cause.evidence = fmt::format(
            "Elsewhere the program computes on {:.0f} at once, which would save {} here.",
            host_.width, format_duration(cause.time));
        break;
      case Spending::disk:
        if (part.purpose != Purpose::syncing) break;
        cause.evidence = "That includes the kernel's own work to sync it.";
        cause.advice = "Sync once for many writes, or on another thread.";
        break;
      default:
        break;
    }
    if (part.doing.reason &&
        (part.spending == Spending::input || part.spending == Spending::straggler))
      cause.kind.section = "waits";
    if (part.blocks_loop && part.spending >= Spending::sleep) {
      cause.evidence = "That blocks the asyncio loop, with all its other tasks.";
      cause.advice = "Await it, or move it to a thread with asyncio.to_thread.";
    } else if (part.purpose == Purpose::event_loop && part.spending == Spending::sleep) {
      cause.evidence = "All tasks of its asyncio loop are waiting for timers.";
    }
    if (cause.time > part.time && cause.kind.sentence.find("{place}") != std::string_view::npos)
      cause.evidence = "Of that, " + whole_percent(cause.subject.share) +
                       " is there, and the rest in other functions.";
  }

  Diagnosis& diagnosis_;
  const HostFigures& host_;
  const Budget& budget_;
  Nanos with_work_;
  Nanos at_work_;  // without what the program's own code does not decide
};

}  // namespace

// It comes after the rules that may have found the same losses by other evidence.
void check_host(Diagnosis& diagnosis) {
  Diagnosis own = {diagnosis.report, diagnosis.duration};
  HostRules host(own);
  for (const Rule& rule : rules) host.check(rule);
  host.check_starved_threads();
  host.check_hot_function();
  reconcile(diagnosis, std::move(own.causes));
}

}  // namespace skein::questions
