// The traces that a viewer shows. Every function may be called from any thread.
#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "base/output.hpp"
#include "timeline/timeline.hpp"
#include "view/index/index.hpp"

namespace skein::view {

// `step` is a word such as "Indexing".
using ShowProgress = std::function<void(std::string_view step, double done)>;

struct Subject {
  std::vector<std::string> paths;
  timeline::Selection selection;
  bool uses_cache = true;
};

// As the traces were at one moment.
class Snapshot {
 public:
  Snapshot(Subject subject, uint64_t generation, const ShowProgress& progress);

  [[nodiscard]] const Index& index() const { return *index_; }
  [[nodiscard]] uint64_t generation() const { return generation_; }

  // For what the index cannot answer. One runs at a time, which bounds their memory.
  void read(const std::function<void(const Sources&, const timeline::Selection&)>& work);
  void replay(Sink& sink, const timeline::Progress& progress = {});

  // What make() gave the first time.
  std::string remembered(const std::string& key, const std::function<std::string()>& make);

 private:
  bool load(const std::string& cached);
  void open_sources(const ShowProgress& progress);
  void write_index(std::unique_ptr<Output> output, const ShowProgress& progress);

  Subject subject_;
  uint64_t generation_;
  std::optional<std::string> cached_;
  std::unique_ptr<Index> index_;
  std::recursive_mutex reading_;
  Sources sources_;  // with a cached index, opened when they are first needed
  std::map<std::string, std::string> answers_;
};

class Session {
 public:
  // Throws an Error.
  explicit Session(Subject subject, const ShowProgress& progress = {});

  [[nodiscard]] std::shared_ptr<Snapshot> snapshot() const;
  // Takes a new one of a trace that is being recorded, unless the last is recent.
  void follow();

 private:
  using Clock = std::chrono::steady_clock;

  void take(uint64_t generation, const ShowProgress& progress);

  Subject subject_;
  mutable std::mutex mutex_;
  std::shared_ptr<Snapshot> snapshot_;
  std::mutex following_;
  Clock::time_point due_;
};

}  // namespace skein::view
