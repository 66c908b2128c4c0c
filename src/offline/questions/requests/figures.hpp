// The part of a report that is about requests and their batches.
#pragma once

#include "model/catalog.hpp"
#include "model/parcel.hpp"
#include "questions/requests/latencies.hpp"
#include "questions/shared/by_name.hpp"

namespace skein::questions {

// What names a request, and its main figures.
struct RequestRow {
  static RequestRow of(const Request& request, const Phases& phases, const Catalog& catalog);

  int64_t pid = 0;
  uint64_t number = 0;
  ModelKey key;
  std::string caller_id;
  Nanos start = 0;
  Phases phases;
  Nanos gpu = 0;
  Nanos cpu = 0;
  Holder held_by;
  int64_t holder_pid = 0;
};

struct BatchRow {
  std::string name;
  bool inferred = false;
  uint64_t count = 0;
  uint64_t members = 0;
  uint64_t untraced_members = 0;
  bool are_steps = false;              // of requests that generate tokens
  std::map<uint64_t, uint64_t> sizes;  // how many batches have so many members
  uint64_t gpu = 0;
  uint64_t cpu = 0;

  [[nodiscard]] uint64_t median_size() const;
};

// The parts of the busy time of all devices, or of the CPU time of all batches.
struct Charged {
  std::map<ModelKey, uint64_t> models;  // each request's own share, without its children's
  uint64_t of_untraced_members = 0;
  uint64_t outside_batches = 0;

  [[nodiscard]] uint64_t unattributed() const { return of_untraced_members + outside_batches; }
};

struct RequestFigures {
  std::vector<ModelRow> models;
  std::vector<BatchRow> batches;
  InFlight in_flight;
  Charged gpu;
  Charged cpu;
  std::vector<RequestRow> slowest;  // a hundred that have no parent, the slowest first
  // Of those that generate tokens.
  std::vector<RequestRow> delayed;    // the hundred that waited longest for others
  std::vector<RequestRow> held_most;  // the one that lost most to a single other prompt
  std::vector<LoadRow> load;

  [[nodiscard]] bool is_inferred() const;
};

class RequestFiguresBuilder {
 public:
  void add(const Parcel& parcel, const Catalog& catalog);
  RequestFigures finish(Findings& findings);

 private:
  void add(const Request& request, const Catalog& catalog);
  void add(const RequestBatch& batch);

  RequestFigures figures_;
  Latencies latencies_;
  LoadBuilder load_;
  ByName<BatchRow> batches_;
};

}  // namespace skein::questions
