#include "view/export.hpp"

#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/flame/weights.hpp"
#include "view/answers/answers.hpp"
#include "view/api.hpp"

namespace skein::view {
namespace {

class Export {
 public:
  explicit Export(Snapshot& trace) : trace_(trace) {}

  // Under a key such as "live?at=peak&pool=0", with the parameters in order of name.
  void add(const Question& question) {
    std::string key = question.name;
    for (char mark = '?'; const auto& [name, value] : question.parameters)
      key.append(1, std::exchange(mark, '&')).append(name).append("=").append(value);
    const std::string answer = answer_to({question, trace_, nullptr, true}).value_or("null");
    append_json_string(json_ += json_.empty() ? "{" : ", ", key);
    json_.append(": ").append(answer);
  }

  void add_requests() {
    constexpr size_t most_models = 50;
    constexpr size_t most_stories = 60;
    std::set<uint64_t> models;
    for (const Lane* lane : trace_.file.lanes_of(EventKind::requests)) {
      if (models.size() < most_models) models.insert(lane->track);
    }
    std::set<std::string> keys;
    for (const uint64_t track : models) {
      add({"latencies", {{"track", std::to_string(track)}}});
      const size_t most = std::clamp<size_t>(most_stories / models.size(), 1, 12);
      for (const std::string& key : slowest_requests(trace_.file, track, most)) keys.insert(key);
    }
    for (const std::string& key : keys) {
      try {
        add({"request", {{"key", key}}});
      } catch (const Error&) {
        continue;  // several have that key, as in merged runs, so the page gets no link to it
      }
    }
  }

  void add_memory() {
    add({"memory"});
    if (!has_memory(trace_.file)) return;
    for (size_t pool = 0; pool < trace_.ledger().contents().pools.size(); ++pool) {
      for (const char* moment : {"peak", "end"})
        add({"live", {{"at", moment}, {"pool", std::to_string(pool)}}});
    }
  }

  void add_flames() {
    for (const FlameWeight weight : trace_.file.flame_weights()) {
      const std::string name(flame::info_of(weight).name);
      add({"flame", {{"weight", name}}});
      add({"flame", {{"weight", name}, {"shape", "inverted"}}});
    }
  }

  [[nodiscard]] std::string text() const { return json_ + "}"; }

 private:
  Snapshot& trace_;
  std::string json_;
};

}  // namespace

std::string answers_for_export(Snapshot& trace) {
  Export page(trace);
  page.add({"trace"});
  page.add({"report"});
  page.add_requests();
  page.add_memory();
  page.add_flames();
  return page.text();
}

}  // namespace skein::view
