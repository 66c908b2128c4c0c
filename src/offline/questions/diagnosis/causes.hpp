// Picks from a report's figures the few that explain the most time. Each question has its own
// rules, in its causes.cpp, and docs/analysing/diagnosis.md explains them.
#pragma once

#include <optional>
#include <set>

#include "questions/shared/own_code.hpp"
#include "questions/shared/shares.hpp"

namespace skein::questions {

struct Report;

struct CauseKind {
  enum class Rank : uint8_t {
    last,     // it is often the effect of one of the others
    symptom,  // it goes behind a cause of like size that tells why
    by_time,
    first,  // whoever has such events asks about them first
  };

  std::string_view name;
  std::string_view section;  // where the figures are
  // These may have {time}, {share} of {whole}, {count}, {at}, {model}, {place}, and {subject} with
  // its {part}.
  std::string_view sentence;
  std::string_view detail;  // if the cause has a subject
  std::string_view advice;
  Rank rank = Rank::by_time;
};

struct Cause {
  struct Part {
    std::string name;  // empty if there is none
    double share = 0;  // of the cause
  };

  CauseKind kind;
  Nanos time = 0;    // that removing it would save one device, rank or request
  double share = 0;  // of what its sentence names
  uint64_t count = 0;
  Nanos at = 0;          // its longest instance
  Nanos length = 0;      // of that
  Part subject;          // its largest part
  Part second;           // the next, where that tells something
  std::string model;     // of slow requests
  std::string event;     // the name that leads to it on the timeline, if its time is not known
  std::string evidence;  // further sentences, which go before the advice
  std::string advice;    // in place of its kind's, where the trace calls for other advice
  CodeLine place;        // where to look in the user's own code
  std::string program;   // that has the place, where that needs saying
  Nanos spent = 0;       // the time that its sentence names, if not all of that can be saved
};

// The share from which a cause is worth telling.
constexpr double noticeable = 0.10;

// Zero if there is no whole.
double ratio(Nanos part, Nanos whole);

// What the rules work with.
struct Diagnosis {
  // Adds up the rows of those kinds, whose time is that of so many `owners` together. If they make
  // `least` of the whole, it adds a cause and returns true.
  bool consider(const CauseKind& kind, const std::vector<ShareRow>& rows,
                const std::set<std::string_view>& kinds, Nanos whole, Nanos owners,
                double least = noticeable);

  const Report& report;
  Nanos duration;  // of the trace, or of the zones that it was cut to
  std::vector<Cause> causes;
  bool is_cut = false;  // to zones
};

#define SKEIN_SECTION(...)
#define SKEIN_CAUSES(function) void function(Diagnosis& diagnosis);
#include "questions/questions.def"

// Adds the causes that samples and waits show, so that no loss is told twice, and gives the others
// their places.
void reconcile(Diagnosis& diagnosis, std::vector<Cause> of_host);

// The largest first; at most four. `within` names the zones that the trace was cut to.
std::vector<Cause> diagnose(const Report& report, const std::optional<std::string>& within);

}  // namespace skein::questions
