#include "view/answers/flames.hpp"

#include <deque>

#include "formats/flame/boxes.hpp"
#include "formats/flame/weights.hpp"
#include "render/json.hpp"

namespace skein::view {
namespace {

class Flames final : public Sink {
 public:
  explicit Flames(std::span<const FlameWeight> weights) : weights_(weights) {}

  [[nodiscard]] Wishes wishes() const override {
    return {.blocks = std::ranges::any_of(weights_, [](FlameWeight weight) {
              return flame::info_of(weight).unit == flame::Unit::bytes;
            })};
  }

  void begin(const Catalog& catalog) override {
    for (const FlameWeight weight : weights_) stacks_.emplace_back(weight, catalog.code);
  }

  void write(const Parcel& parcel) override {
    for (flame::Stacks& stacks : stacks_) stacks.add(parcel);
  }

  void finish(Findings& /*findings*/) override {
    for (; !stacks_.empty(); stacks_.pop_front()) {
      render::Json json;
      json.object([&] {
        json.rows("boxes", flame::boxes_of(stacks_.front()), [&](const flame::Box& box) {
          json.field("name", box.name)
              .field("depth", box.depth)
              .field("start", box.start)
              .field("weight", box.weight);
        });
      });
      texts_.push_back(json.text());
    }
  }

  std::vector<std::string> take() { return std::move(texts_); }

 private:
  std::span<const FlameWeight> weights_;
  std::deque<flame::Stacks> stacks_;
  std::vector<std::string> texts_;
};

}  // namespace

std::vector<std::string> flames_json(std::span<const FlameWeight> weights,
                                     const std::function<void(Sink&)>& replay) {
  Flames flames(weights);
  replay(flames);
  return flames.take();
}

}  // namespace skein::view
