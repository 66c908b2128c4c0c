// The wall time of what the user waits for, divided into parts that add up.
#pragma once

#include "questions/budget/spending.hpp"
#include "questions/shared/own_code.hpp"
#include "questions/shared/trail.hpp"
#include "questions/waits/figures.hpp"
#include "timeline/timeline.hpp"

namespace skein::questions {

struct Report;

// One way of spending time, in one function.
struct BudgetPart {
  // The one of its kind that has the most of the part's time.
  struct Most {
    std::string name;
    double share = 0;
  };

  Spending spending = Spending::unseen;
  CodeLine place;
  std::string object;    // such as a lock, a path, a peer, a kernel, a zone or a phase
  std::string program;   // its command, if it is not the first process or has no named function
  bool is_rest = false;  // it has no named function, and other parts of its kind and program have
  Nanos time = 0;
  Nanos longest = 0;  // without a break
  Nanos longest_at = 0;
  Most caller;
  Most callee;
  bool is_awaited = false;           // by another thread
  std::string awaited_in;            // where that waits, if the line is known
  Doing doing;                       // of the thread that is to blame, with the most time
  Purpose purpose = Purpose::plain;  // these three are of the stack with the most time
  bool blocks_loop = false;
  bool lacks_lines = false;  // though its code is from a file that could have them
  Compiler compiler = Compiler::other;
  Nanos in_parallel = 0;
  Nanos in_queue = 0;    // while others queue for a lock
  uint32_t threads = 0;  // the most that wanted a processor for it at once
};

// Such as "sleeping in poll (main.cpp:12)".
std::string words_for(const BudgetPart& part);
// The same without the line, which may differ from run to run.
std::string name_of(const BudgetPart& part);

// A part's time in a slow step or request, beside that in a typical one.
struct BudgetChange {
  BudgetPart part;
  Nanos in_typical = 0;

  [[nodiscard]] Nanos growth() const { return part.time - in_typical; }
};

struct Budget {
  std::string subject = "run";  // or "selection", "request", or a series of steps
  uint64_t count = 1;           // of those; the times are of all together
  Nanos time = 0;
  std::vector<BudgetPart> parts;  // the largest first

  [[nodiscard]] Nanos time_of(Spending spending) const;
  // Null if it has none of these.
  [[nodiscard]] const BudgetPart* largest(std::initializer_list<Spending> spendings) const;
};

// What samples and waits tell.
struct HostFigures {
  Budget budget;  // empty if the trace has none
  uint32_t processors = 0;
  double width = 1;       // how many threads compute at once, where several do
  BudgetPart new_memory;  // where most pages are first touched, if samples show that
  // What the first process does more of during one of the slowest requests than just before it.
  std::optional<BudgetChange> in_slow_requests;
};

// Also finds steps that nobody marked, and what differs in the slow ones.
void weigh_host(const Pursuit& pursuit, const timeline::Selection& selection, Report& report,
                Trail& trail);

// From the best evidence that the report has. It has no parts if there is none.
Budget budget_of(const Report& report);

}  // namespace skein::questions
