// All that has been worked out about some traces, and the one way in which commands open them.
//
// It is made of parts, each of which is built when it is first needed and then kept in the cache:
// the conversion of each foreign file, the derived timeline, a report's figures, and the viewer's
// lanes. The traces alone are the truth, so any part may be dropped at any time.
#pragma once

#include <map>

#include "index/cache.hpp"
#include "index/derived.hpp"
#include "index/growth.hpp"
#include "index/image.hpp"
#include "timeline/timeline.hpp"

namespace skein::index {

struct Subject {
  std::vector<std::string> paths;
  timeline::Selection selection;
  bool uses_cache = true;
  bool wants_args = true;  // if not, a reader may save the time of keeping them
};

// `step` is a word such as "Indexing", and empty once that step is over.
using ShowProgress = std::function<void(std::string_view step, double done)>;

// For any number of threads. Every function may throw an Error about the traces.
class Index {
 public:
  explicit Index(Subject subject, ShowProgress progress = {});

  [[nodiscard]] const Subject& subject() const { return subject_; }

  // Opens the traces, if they are not open. One that is being recorded is seen as it is then.
  void open();
  // From the traces themselves, for what is read only once. One runs at a time. A sink that is an
  // Adopter is spared the zones of a live trace that an earlier command has seen.
  Findings replay(Sink& sink, std::string_view step) { return read(sink, step).findings; }

  const Derived& derived();
  // At least those kinds of event, from the derived timeline if it can give them.
  void replay(Sink& sink, KindSet wanted);

  // What that sink writes. The part must not outlive the index.
  using MakeSink = std::function<std::unique_ptr<Sink>(std::unique_ptr<Output> output)>;
  std::shared_ptr<Part> part(std::string_view name, const MakeSink& make_sink);
  // The same for one that is made from other parts.
  std::shared_ptr<Part> second_hand_part(std::string_view name, const Part::Make& make);

  // What make() gives, or gave an earlier command. `name` has all that the value depends on, beyond
  // the subject. Views of texts in the value last as long as the index.
  template <class Make>
  auto remembered(const std::string& name, const Make& make) {
    ByteReader in(image_of(name, [&](TextBuffer& out) { ImageWriter(out).put(make()); }));
    Arena unused;
    return ImageReader(in, unused).get<std::invoke_result_t<Make>>();
  }

 private:
  Replayed read(Sink& sink, std::string_view step);
  // Whether the subject is the whole of one live trace, and may use the cache.
  [[nodiscard]] bool can_grow() const;
  [[nodiscard]] Part::Path path_for(std::string_view name) const;
  // None for a trace that is live: its buffers change while its file stays as it is.
  Part::Path path_to_build(std::string_view name);
  std::shared_ptr<Part> find(std::string_view name, const Part::Make& make);
  std::string_view image_of(const std::string& name, const std::function<void(TextBuffer&)>& write);
  void show(std::string_view step, double done) const;

  const Subject subject_;
  const ShowProgress progress_;
  Cache cache_;
  const std::optional<std::string> key_;  // of the subject, as it was at first
  std::atomic<bool> has_found_part_ = false;

  // Locks are taken in this order: deriving_, a part's own, reading_.
  std::mutex deriving_;
  std::optional<Derived> derived_;
  std::recursive_mutex reading_;
  Feeds feeds_;

  std::mutex remembering_;
  std::map<std::string, std::string> images_;
};

}  // namespace skein::index
