// Compares two small samples, by Student's t with their pooled variance.
#pragma once

#include <optional>
#include <span>

namespace skein::questions {

// The chance that Student's t with so many degrees of freedom exceeds this value.
double tail_of_t(double value, size_t freedom);

// Of values that are sums of samples. They are uncertain even where the runs happen to agree.
struct Sampling {
  double period = 0;  // what one sample adds
  double share = 0;   // of all samples, from 0 to 1
};

class Contrast {
 public:
  // Neither may be empty.
  Contrast(std::span<const double> before, std::span<const double> after, Sampling sampling = {});

  // Half the width of the difference's interval at 95%. None with one value a side, unless they
  // are sampled.
  [[nodiscard]] std::optional<double> margin() const;
  // How often noise alone gives an increase of this size.
  [[nodiscard]] std::optional<double> chance_of_increase() const;
  // The same for any amount, if the noise is just as large as it seems.
  [[nodiscard]] double risk_of(double increase) const;

  double mean_before;
  double mean_after;

 private:
  size_t freedom_;
  double standard_error_ = 0;
  // What sampling alone brings to the difference. The second allows for samples being whole.
  double sampling_error_ = 0;
  double sampling_step_ = 0;
};

}  // namespace skein::questions
