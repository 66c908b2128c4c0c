#include "formats/flame/difference.hpp"

#include "base/bytes.hpp"
#include "base/units.hpp"
#include "formats/flame/svg.hpp"
#include "formats/flame/weights.hpp"

namespace skein::flame {
namespace {

using Weights = std::array<uint64_t, 2>;  // of the base and the new, each times the other's runs

}  // namespace

class Difference::Run final : public Sink {
 public:
  Run(Difference& whole, size_t side) : whole_(whole), side_(side) {}

  [[nodiscard]] Wishes wishes() const override {
    return {.blocks = info_of(whole_.weight_).unit == Unit::bytes};
  }
  void begin(const Catalog& catalog) override {
    stacks_ = std::make_unique<Stacks>(whole_.weight_, catalog.code, Stacks::Objects::left_out);
  }
  void write(const Parcel& parcel) override { stacks_->add(parcel); }

  void finish(Findings& /*findings*/) override {
    stacks_->drain([&](Stacks::Frames frames, uint64_t weight) {
      Weights both{};
      both[side_] = weight * whole_.runs_[1 - side_];
      whole_.totals_[side_] = add_weights(whole_.totals_[side_], both[side_]);
      whole_.by_path_.add(0, Stacks::path_of(frames).append(1, '\0').append(bytes_of(both)));
    });
  }

 private:
  Difference& whole_;
  size_t side_;
  std::unique_ptr<Stacks> stacks_;
};

std::unique_ptr<Sink> Difference::sink_for(bool is_new) {
  return std::make_unique<Run>(*this, is_new ? 1 : 0);
}

void Difference::draw(Output& output) {
  Boxes boxes(totals_[1]);
  by_path_.drain([&](int64_t /*key*/, std::string_view record) {
    const size_t size = record.size() - sizeof(Weights);
    const auto [base, now] = ByteReader(record.substr(size)).plain<Weights>();
    boxes.add(Stacks::frames_of(record.substr(0, size - 1)), now, base);
  });
  const std::string subtitle = "The mean of " + format_count(runs_[1], "new run") +
                               ". Red has grown from the base, and blue has shrunk.";
  flame::draw({weight_, boxes.finish(), subtitle, runs_[0] * runs_[1]}, output);
  output.commit();
}

}  // namespace skein::flame
