// How much an operator of PyTorch computes or sends, as far as its arguments tell.
#pragma once

#include "model/events.hpp"
#include "model/kernel_families.hpp"

namespace skein {

// The timeline gives this argument to each GPU operation whose share of such work it knows.
constexpr std::string_view flops_argument = "flops";

// Whether a report needs this argument, of a zone or of a kernel, to know the size of its work.
bool tells_of_work(std::string_view key);

// A GEMM, a convolution, attention or a collective; `other` for a zone whose work is never counted.
Family family_of_operator(const Site& site);

// Floating-point operations, counted as torch.utils.flop_counter does. 0 if they are unknown.
int64_t flops_of_operator(std::string_view name, Args args);

// The larger of a collective's input and output, from the arguments of its zone or of its kernel.
// 0 if it is unknown.
int64_t bytes_of_collective(Args args);

// Of a text such as "[2, 3]"; 1 if it has no number.
double product_in(std::string_view text);

}  // namespace skein
