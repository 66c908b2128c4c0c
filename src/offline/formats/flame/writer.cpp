#include "formats/flame/writer.hpp"

#include "formats/flame/stacks.hpp"
#include "formats/flame/svg.hpp"
#include "formats/flame/weights.hpp"

namespace skein::flame {
namespace {

// The format has no escapes. A semicolon would split the frame, and some readers trim a line or
// take it for a comment.
void append_frame(std::string& out, std::string_view name) {
  for (size_t i = 0; i < name.size(); ++i) {
    if (name[i] == ';') {
      out += "\\x3b";
    } else if (name[i] == '#' && i == 0) {
      out += "\\x23";
    } else if (i == 0 && name.starts_with("//")) {
      out += "\\x2f";
    } else if (name[i] == ' ' && (i == 0 || i + 1 == name.size())) {
      out += "\\x20";
    } else {
      out += name[i];
    }
  }
}

void write_folded(Stacks& stacks, Output& output) {
  std::string out;
  stacks.drain([&](Stacks::Frames frames, uint64_t weight) {
    for (const std::string_view frame : frames) {
      append_frame(out, frame);
      out += ';';
    }
    out.back() = ' ';
    out += std::to_string(weight) + '\n';
    if (out.size() >= size_t{256} << 10) output.write(std::exchange(out, {}));
  });
  output.write(out);
}

class Writer final : public Sink {
 public:
  Writer(std::unique_ptr<Output> output, std::optional<FlameWeight> weight, bool draws)
      : output_(std::move(output)), weight_(weight), draws_(draws) {}

  [[nodiscard]] Wishes wishes() const override {
    return {.blocks = !weight_ || info_of(*weight_).unit == Unit::bytes};
  }

  void begin(const Catalog& catalog) override {
    command_ = catalog.info.command;
    choices_.emplace_back(weight_.value_or(FlameWeight::zones), catalog.code);
    if (weight_) return;
    choices_.emplace_back(FlameWeight::samples, catalog.code);
    choices_.emplace_back(FlameWeight::wall, catalog.code);
    choices_.emplace_back(FlameWeight::allocated, catalog.code);
  }

  void write(const Parcel& parcel) override {
    for (Stacks& stacks : choices_) {
      stacks.add(parcel);
      if (stacks.total() > 0) break;  // so no later one will be chosen
    }
  }

  void finish(Findings& findings) override {
    const auto first_with_weight = std::ranges::find_if(choices_, &Stacks::total);
    Stacks& stacks = first_with_weight == choices_.end() ? choices_[0] : *first_with_weight;
    findings.add(
        "nothing_to_draw", stacks.total() == 0 ? 1 : 0,
        "The trace has nothing of this kind; --weight takes " + std::string(weight_names) + ".");
    if (draws_) {
      draw({stacks.weight(), boxes_of(stacks), command_}, *output_);
    } else {
      write_folded(stacks, *output_);
    }
    output_->commit();
  }

 private:
  std::unique_ptr<Output> output_;
  std::optional<FlameWeight> weight_;
  bool draws_;
  std::vector<Stacks> choices_;
  std::string command_;
};

}  // namespace

std::unique_ptr<Sink> make_folded_writer(std::unique_ptr<Output> output,
                                         const WriteOptions& options) {
  return std::make_unique<Writer>(std::move(output), options.weight, false);
}

std::unique_ptr<Sink> make_svg_writer(std::unique_ptr<Output> output, const WriteOptions& options) {
  return std::make_unique<Writer>(std::move(output), options.weight, true);
}

}  // namespace skein::flame
