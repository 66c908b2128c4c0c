// How fast products, convolutions, attention and transfers run, where their sizes are known.
#pragma once

#include "questions/shared/places.hpp"
#include "questions/shared/shares.hpp"

#include "model/catalog.hpp"
#include "model/parcel.hpp"

namespace skein::questions {

struct RateRow {
  std::string_view family;
  std::string name;
  uint64_t size = 0;  // of each collective, in bytes; 0 for other rows
  bool is_on_cpu = false;
  Sum sum;
  double amount = 0;  // of them all: bytes of a transfer, or else floating-point operations

  [[nodiscard]] bool is_transfer() const {
    return family == name_of(Family::collective) || family == name_of(Family::copy);
  }
  [[nodiscard]] double per_second() const {
    return sum.time <= 0 ? 0 : 1e9 * amount / static_cast<double>(sum.time);
  }
  // Such as "1.97 GB/s" or "412 TFLOP/s".
  [[nodiscard]] std::string rate_text() const;
};

struct EfficiencyFigures {
  std::vector<RateRow> rates;  // the most time first
  // What runs between the two products of attention that is not fused, by module or else zone.
  std::vector<ShareRow> unfused_attention;
  Nanos elementwise_in_attention = 0;  // the part of that
  CodeLine attention_line;             // of the longest softmax
};

class EfficiencyBuilder {
 public:
  EfficiencyBuilder(const Catalog& catalog, const Places& places)
      : catalog_(catalog), places_(places) {}

  // Operators themselves count only in a trace that has no GPU.
  void add(const Parcel& parcel);
  // In order of start. `launcher` is a place.
  void add(const GpuOp& op, Family family, uint32_t launcher);
  EfficiencyFigures finish();

 private:
  // What a queue has run since its last batched product.
  struct Sequence {
    bool follows_product = false;
    int kernels = 0;
    Nanos start = 0;
    Nanos time = 0;
    Nanos elementwise = 0;
    uint32_t softmax = 0;  // the place that launched it, if there was one
  };

  void add_rate(Family family, std::string_view name, Nanos start, Nanos duration, double amount);
  void follow_attention(const GpuOp& op, Family family, uint32_t launcher);

  const Catalog& catalog_;
  const Places& places_;
  std::map<std::tuple<Family, std::string, uint64_t>, RateRow, std::less<>> rates_;
  std::map<Key, Sequence> sequences_;  // by queue
  std::map<uint32_t, Sum> unfused_;    // by the place of the softmax
  Nanos elementwise_ = 0;
};

}  // namespace skein::questions
