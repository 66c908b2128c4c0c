#include "base/output.hpp"
#include "base/worker.hpp"

namespace skein {
namespace {

class BackgroundOutput final : public Output {
 public:
  explicit BackgroundOutput(std::unique_ptr<Output> output) : output_(std::move(output)) {}

  void write(std::string_view bytes) override {
    constexpr size_t piece_size = size_t{2} << 20;
    if (filling_.append(bytes).size() < piece_size) return;
    worker_.wait();
    std::swap(filling_, writing_);
    filling_.clear();
    worker_.start([this] { output_->write(writing_); });
  }

  void commit() override {
    worker_.wait();
    output_->write(filling_);
    output_->commit();
  }

 private:
  std::unique_ptr<Output> output_;
  std::string filling_;
  std::string writing_;
  Worker worker_;
};

}  // namespace

std::unique_ptr<Output> in_background(std::unique_ptr<Output> output) {
  return std::make_unique<BackgroundOutput>(std::move(output));
}

}  // namespace skein
