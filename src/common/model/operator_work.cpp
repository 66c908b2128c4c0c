#include "model/operator_work.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "model/values.hpp"
#include "model/vocabulary.hpp"
#include "model/words.hpp"

namespace skein {
namespace {

// As doubles, so that no product of nonsense overflows.
using Shape = std::vector<double>;

Shape numbers_in(std::string_view text) {
  Shape numbers;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!is_digit(text[at])) continue;
    if (at == 0 || !is_digit(text[at - 1])) numbers.push_back(0);
    numbers.back() = numbers.back() * 10 + (text[at] - '0');
  }
  return numbers;
}

// The item of a list in JSON; empty if there is none.
std::string_view item_in(std::string_view list, size_t index) {
  size_t start = 1;
  int depth = 0;
  for (size_t at = 0; at < list.size(); ++at) {
    depth += list[at] == '[' ? 1 : 0;
    const bool ends_item = depth == 1 && (list[at] == ',' || list[at] == ']');
    depth -= list[at] == ']' ? 1 : 0;
    if (!ends_item) continue;
    if (index-- == 0) return list.substr(start, at - start);
    start = at + 1;
  }
  return {};
}

// 0 if the shape has too few dimensions.
double product_from(const Shape& shape, size_t first) {
  double product = first < shape.size() ? 1 : 0;
  for (size_t i = first; i < shape.size(); ++i) product *= shape[i];
  return product;
}

struct Inputs {
  std::string shapes;
  Args args;

  [[nodiscard]] Shape shape(size_t index) const { return numbers_in(item_in(shapes, index)); }
  // Of an input that is no tensor. Only torch.profiler records these.
  [[nodiscard]] std::string value(size_t index) const {
    return std::string(item_in(text_of(args, "Concrete Inputs"), index));
  }
};

template <size_t left>
double of_product(const Inputs& inputs) {
  const Shape right = inputs.shape(left + 1);
  return right.size() < 2 ? 0 : 2 * product_from(inputs.shape(left), 0) * right.back();
}

// Its inputs are: input, weight, bias, stride, padding, dilation, transposed.
double of_convolution(const Inputs& inputs) {
  const Shape input = inputs.shape(0);
  const Shape weight = inputs.shape(1);
  if (input.size() < 3 || weight.size() != input.size()) return 0;
  if (has_any(inputs.value(6), {"True"}))
    return 2 * product_from(input, 0) * product_from(weight, 1);
  const std::array settings = {numbers_in(inputs.value(3)), numbers_in(inputs.value(4)),
                               numbers_in(inputs.value(5))};
  if (std::ranges::any_of(settings, &Shape::empty)) return 0;
  double outputs = input[0];
  for (size_t axis = 2; axis < input.size(); ++axis) {
    // One number stands for all axes.
    const auto setting = [&](size_t i) { return settings[i][(axis - 2) % settings[i].size()]; };
    const double reach = input[axis] + 2 * setting(1) - setting(2) * (weight[axis] - 1) - 1;
    if (setting(0) == 0 || reach < 0) return 0;
    outputs *= std::floor(reach / setting(0)) + 1;
  }
  return 2 * outputs * product_from(weight, 0);
}

// Its inputs begin with the output's gradient, the input and the weight, and end with a mask of the
// gradients to compute. Those of the input and of the weight each cost what the forward pass did.
double of_convolution_backward(const Inputs& inputs) {
  const std::string mask = inputs.value(10);
  const std::string_view list =
      std::string_view(mask).substr(std::min(mask.find('['), mask.size()));
  double gradients = 0;
  for (const size_t index : {0, 1}) gradients += has_any(item_in(list, index), {"True"}) ? 1 : 0;
  const bool is_transposed = has_any(inputs.value(7), {"True"});
  return gradients * 2 * product_from(inputs.shape(is_transposed ? 1 : 0), 0) *
         product_from(inputs.shape(2), 1);
}

// It is made of so many products that are as wide as a key, and so many as wide as a value.
template <size_t first, int by_key, int by_value>
double of_attention(const Inputs& inputs) {
  const Shape query = inputs.shape(first);  // batch, heads, length, width
  const Shape value = inputs.shape(first + 2);
  if (query.size() != 4 || value.size() != 4) return 0;
  return 2 * query[0] * query[1] * query[2] * value[2] * (by_key * query[3] + by_value * value[3]);
}

struct Formula {
  Family family = Family::other;
  double (*flops)(const Inputs& inputs) = nullptr;
};

// None of these calls another, so no work is counted twice.
Formula formula_for(std::string_view name) {
  constexpr std::string_view prefix = "aten::";
  if (!name.starts_with(prefix)) return {};
  name.remove_prefix(prefix.size());
  const auto is_among = [&](Words names) { return std::ranges::count(names, name) > 0; };
  if (is_among({"mm", "bmm", "_scaled_mm"})) return {Family::gemm, of_product<0>};
  if (is_among({"addmm", "baddbmm", "_addmm_activation"})) return {Family::gemm, of_product<1>};
  if (name == "convolution") return {Family::convolution, of_convolution};
  if (name == "convolution_backward") return {Family::convolution, of_convolution_backward};
  if (!name.starts_with("_scaled_dot_product_") || !has_any(name, {"flash", "efficient", "cudnn"}))
    return {};
  return {Family::attention,
          name.ends_with("_backward") ? of_attention<1, 3, 2> : of_attention<0, 1, 1>};
}

int64_t size_of_element(std::string_view type) {
  const auto is_among = [&](Words names) { return std::ranges::count(names, type) > 0; };
  if (is_among({"Byte", "Char", "Bool"}) || type.starts_with("Float8")) return 1;
  if (is_among({"Half", "BFloat16", "Short"})) return 2;
  if (is_among({"Float", "Int"})) return 4;
  return is_among({"Double", "Long", "ComplexFloat"}) ? 8 : 0;
}

int64_t count_or_unknown(double count) {
  return count > 0 && count < 1e18 ? static_cast<int64_t>(count) : 0;
}

}  // namespace

bool tells_of_work(std::string_view key) {
  // It is asked of every argument of an import. In this form, most are told apart by their lengths.
  return key == "Input Dims" || key == "Input dims" || key == "Concrete Inputs" ||
         key == "In msg nelems" || key == "Out msg nelems" || key == "dtype" ||
         key == "Collective name" || key == "grid" || key == "width" || key == "height" ||
         key == flops_argument || key == "collective bytes" || key.starts_with("grid_") ||
         key.starts_with("groups_");
}

Family family_of_operator(const Site& site) {
  const bool is_collective = site.name == "record_param_comms" || site.category == "nvtx:NCCL";
  return is_collective ? Family::collective : formula_for(site.name).family;
}

int64_t flops_of_operator(std::string_view name, Args args) {
  const Formula formula = formula_for(name);
  return formula.flops == nullptr ? 0 : count_or_unknown(formula.flops({shapes_in(args), args}));
}

int64_t bytes_of_collective(Args args) {
  if (const int64_t bytes = integer_of(args, "collective bytes").value_or(0); bytes > 0)
    return bytes;
  const int64_t elements = std::max(integer_of(args, "In msg nelems").value_or(0),
                                    integer_of(args, "Out msg nelems").value_or(0));
  if (elements <= 0) return 0;
  return count_or_unknown(static_cast<double>(elements) *
                          static_cast<double>(size_of_element(text_of(args, "dtype"))));
}

double product_in(std::string_view text) {
  double product = 1;
  double number = 0;
  for (const char c : text) {
    if (is_digit(c)) {
      number = number * 10 + (c - '0');
    } else {
      product *= std::max(std::exchange(number, 0), 1.0);
    }
  }
  return product * std::max(number, 1.0);
}

}  // namespace skein
