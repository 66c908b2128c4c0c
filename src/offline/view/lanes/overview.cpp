#include "view/lanes/overview.hpp"

#include <bit>

namespace skein::view {

void Overview::lengthen(Nanos duration) {
  const auto length = static_cast<uint64_t>(std::max<Nanos>(duration, 0));
  if (length >> shift_ < events_.size()) return;
  Overview longer;
  longer.shift_ = static_cast<int>(std::bit_width(length >> 10));
  longer.events_.resize((length >> longer.shift_) + 1);
  longer.gpu_.resize(longer.events_.size());
  longer.gpu_reached_ = gpu_reached_;
  for (size_t bin = 0; bin < events_.size(); ++bin) {
    const size_t wider = longer.bin_of(static_cast<Nanos>(bin) << shift_);
    longer.events_[wider] += events_[bin];
    longer.gpu_[wider] += gpu_[bin];
  }
  *this = std::move(longer);
}

void Overview::add_gpu_work(Nanos start, Nanos end) {
  for (gpu_reached_ = std::max(gpu_reached_, start); gpu_reached_ < end;) {
    const size_t bin = bin_of(gpu_reached_);
    const Nanos until =
        bin + 1 == gpu_.size() ? end : std::min(end, static_cast<Nanos>(bin + 1) << shift_);
    gpu_[bin] += until - gpu_reached_;
    gpu_reached_ = until;
  }
}

void Overview::write(render::Json& json) const {
  json.key("overview").object([&] {
    json.field("bin", Nanos{1} << shift_);
    json.key("events").array([&] {
      for (const uint64_t count : events_) json.value(count);
    });
    json.key("gpu").array([&] {
      for (const Nanos busy : gpu_) json.value(busy);
    });
  });
}

}  // namespace skein::view
