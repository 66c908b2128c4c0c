#include "cli/grammar/sampling_rule.hpp"

#include <sstream>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/units.hpp"

namespace skein::cli {
namespace {

bool set_if_given(auto& setting, const auto& value) {
  if (value) setting = *value;
  return value.has_value();
}

bool apply_setting(live::SamplingRule& rule, const std::string& part) {
  const size_t equals = part.find('=');
  const std::string key = part.substr(0, equals);
  const std::string value = equals == std::string::npos ? "" : part.substr(equals + 1);
  if (key == "rate") return set_if_given(rule.rate, parse_number<uint32_t>(value));
  if (key == "count") return set_if_given(rule.count, parse_number<int64_t>(value));
  if (key == "model") {
    rule.model = {};
    return !value.empty() && value.copy(rule.model.data(), rule.model.size() - 1) == value.size();
  }
  if (key == "tensors") {
    const int64_t size = part == key ? 0 : parse_size(value).value_or(-1);
    if (rule.level != 0) rule.level |= live::level_tensors;
    rule.tensor_bytes = static_cast<uint32_t>(size);
    return size >= 0 && size <= live::max_tensor_bytes;
  }
  if (part == "off") rule.level = 0;
  if (part == "default") rule.resets = true;
  return part == "off" || part == "default";
}

}  // namespace

live::SamplingRule sampling_rule_of(const std::string& text) {
  live::SamplingRule rule;
  std::istringstream parts(text + ",");
  for (std::string part; std::getline(parts, part, ',');) {
    if (apply_setting(rule, part)) continue;
    throw Error(in_quotes(part) + " cannot be part of a rule for requests",
                "write any of model=NAME, rate=N, count=N, tensors, tensors=SIZE (up to 64K), off "
                "and default");
  }
  return rule;
}

}  // namespace skein::cli
