// The story of one request: its steps, its batches, their kernels, and what it waited behind.
#pragma once

#include "model/stream.hpp"
#include "questions/requests/figures.hpp"

namespace skein::questions {

struct Explanation {
  // The request itself, or a descendant.
  struct Step {
    Request request;
    RequestRow row;
    size_t depth = 0;
    std::vector<Stretch> stretches;
    const ModelRow* model = nullptr;  // null if it has no whole request to compare with
  };

  struct Served {
    RequestBatch batch;
    size_t step = 0;  // the first of the family that is a member
    Nanos share = 0;  // of all that are
  };

  // Another batch, which ran while a step was queued, or was between two batches of its own.
  struct Ahead {
    RequestBatch batch;
    size_t step = 0;
    Nanos overlap = 0;
    bool is_between = false;
    bool is_same_model = false;
  };

  struct Work {
    std::string name;
    std::string_view kind;
    uint64_t count = 0;
    Nanos time = 0;
    Nanos longest = -1;
    Nanos longest_at = 0;
  };

  // The phase that exceeds its model's median the most; or of a request that generates tokens, its
  // longest wait for others.
  struct Cause {
    size_t step = 0;
    Phase phase = Phase::latency;
    Nanos length = 0;
    Nanos median = 0;
  };

  Arena arena;  // holds what the requests and batches point to
  TraceInfo info;
  RequestFigures figures;
  std::vector<Step> steps;  // each is followed by its descendants
  std::vector<Served> batches;
  std::vector<Work> own_work;    // of those batches, as charged to them; the most first
  std::vector<Ahead> ahead;      // those of the step's own model first, then by overlap
  std::vector<Work> other_work;  // on any GPU while a step computed
  // What the prompts of others took of the steps that computed its own, and the one that took most.
  Nanos prefill_shared = 0;
  std::optional<uint64_t> prefill_shared_with;  // none if that was not traced
  std::optional<Cause> cause;
  bool is_abridged = false;  // the lists are full
  std::vector<Finding> findings;
};

class Explainer final : public Sink {
 public:
  // "17", "PID:17", a W3C trace id, or the caller's id, which may have "caller:" in front.
  explicit Explainer(std::string wanted) : wanted_(std::move(wanted)) {}

  // Given the figures of the whole trace, it needs only the events for which it is_of_use().
  Explainer(std::string wanted, RequestFigures figures) : Explainer(std::move(wanted)) {
    story_.figures = std::move(figures);
    figures_.reset();
  }

  // All that the request may be asked for by, but for "PID:17".
  static std::vector<std::string> names_of(const Request& request);
  // Whether events in that stretch may belong to the story, by what it has met so far.
  [[nodiscard]] bool is_of_use(TimeRange stretch) const;

  void begin(const Catalog& catalog) override;
  void write(const Parcel& parcel) override;
  // Throws an Error unless exactly one request was meant.
  void finish(Findings& findings) override;

  [[nodiscard]] const Explanation& explanation() const { return story_; }

 private:
  [[nodiscard]] bool is_wanted(const Request& request) const;
  [[nodiscard]] bool has_room();
  void add(const Request& request);
  void add_step(const Request& request, size_t depth, size_t place);
  void add(const RequestBatch& batch);
  void note_wait_until(const RequestBatch& own, size_t step);
  void add(const GpuOp& op);
  [[nodiscard]] std::optional<size_t> step_of(EventId request) const;
  void rank_batches_ahead();
  void weigh_shared_prefill();
  void find_cause();

  std::string wanted_;
  const Catalog* catalog_ = nullptr;
  Explanation story_;
  std::optional<RequestFiguresBuilder> figures_{std::in_place};
  std::vector<std::string> rivals_;  // as they can be asked for
  TimeRange extent_;                 // of all steps
  TimeRange served_;                 // from the start of its first batch to the end of its last
  std::map<size_t, Nanos> served_until_;  // by step
  std::vector<RequestBatch> others_;      // that may yet turn out to lie between two of its own
  ByName<Explanation::Work> own_work_;
  ByName<Explanation::Work> other_work_;
};

}  // namespace skein::questions
