#include "model/kernel_families.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "model/words.hpp"

namespace skein {
namespace {

// The parts of `void vllm::cross_device_reduce_1stage<half, 8>(int)`, or of its mangled form.
struct KernelName {
  std::string_view qualified;  // vllm::cross_device_reduce_1stage
  std::string_view function;   // cross_device_reduce_1stage
  std::string_view arguments;  // <half, 8>(int)
};

// A mangled name begins with its namespaces and its function, each after its length.
KernelName parts_of_mangled(std::string_view name) {
  const bool is_nested = name.starts_with("_ZN");
  std::string_view rest = name.substr(is_nested ? 3 : 2);
  std::string_view function;
  do {
    if (rest.starts_with('L')) rest.remove_prefix(1);  // It marks a static function.
    size_t length = 0;
    for (; !rest.empty() && is_digit(rest.front()); rest.remove_prefix(1))
      length = std::min(length * 10 + static_cast<size_t>(rest.front() - '0'), name.size());
    if (length == 0) break;
    function = rest.substr(0, length);
    rest.remove_prefix(function.size());
  } while (is_nested);
  return {name.substr(0, name.size() - rest.size()), function, rest};
}

// Demanglers spell an anonymous namespace with the brackets that otherwise begin the arguments.
size_t size_of_anonymous_namespace(std::string_view text) {
  for (const std::string_view spelling : {"(anonymous namespace)::", "<unnamed>::"}) {
    if (text.starts_with(spelling)) return spelling.size();
  }
  return 0;
}

KernelName parts_of_kernel(std::string_view name) {
  if (name.starts_with("_Z")) return parts_of_mangled(name);
  // A kernel returns nothing, but a template may say so at length.
  constexpr std::string_view end_of_type = "::type ";
  if (name.starts_with("void ")) {
    name.remove_prefix(5);
  } else if (name.starts_with("std::enable_if")) {
    if (const size_t at = name.find(end_of_type); at != std::string_view::npos)
      name.remove_prefix(at + end_of_type.size());
  }
  name.remove_prefix(size_of_anonymous_namespace(name));

  size_t start = 0;
  size_t end = 0;
  for (; end < name.size(); ++end) {
    if (name[end] == '(' || name[end] == '<') {
      const size_t skipped = size_of_anonymous_namespace(name.substr(end));
      if (skipped == 0) break;
      end += skipped - 1;
    }
    if (name[end] == ':' && end > 0 && name[end - 1] == ':') start = end + 1;
  }
  return {name.substr(0, end), name.substr(start, end - start), name.substr(end)};
}

constexpr bool is_small_letter(char c) {
  return c >= 'a' && c <= 'z';
}

// Words end at anything but a letter, and where capitals begin a new one, as in RMS|Norm|Kernel.
constexpr bool is_edge_of_word(std::string_view text, size_t at) {
  if (at == 0 || at == text.size()) return true;
  if (is_small_letter(text[at])) return !is_small_letter(text[at - 1]) && !is_capital(text[at - 1]);
  if (!is_capital(text[at]) || !is_capital(text[at - 1])) return true;
  return at + 1 < text.size() && is_small_letter(text[at + 1]);
}

// A pattern ignores case and its underscores are optional, so all_reduce also finds AllReduce and
// allreduce. It must begin where a word begins, so it does not find small_reduce. There are three
// marks: *gemv may begin within a word, conv$ must end where a word ends, and =combine must be the
// whole text.
constexpr bool pattern_is_at(std::string_view pattern, std::string_view text, size_t at) {
  const bool is_whole = pattern.starts_with('=');
  if (is_whole ? at != 0 : !pattern.starts_with('*') && !is_edge_of_word(text, at)) return false;
  if (!is_alphanumeric(pattern.front())) pattern.remove_prefix(1);
  for (const char wanted : pattern) {
    if (wanted == '$') return is_edge_of_word(text, at);
    const char found = at < text.size() ? text[at] : '\0';
    if ((is_capital(found) ? found - 'A' + 'a' : found) == wanted) {
      ++at;
    } else if (wanted != '_') {
      return false;
    }
  }
  return !is_whole || at == text.size();
}

// A rule applies if one of its patterns is in the function's own name. Namespaces alone decide
// nothing, since deep_gemm and fbgemm_gpu hold much that is no GEMM.
template <typename Verdict>
struct NameRule {
  Verdict verdict{};
  std::string_view patterns;  // separated by spaces
  std::string_view within{};  // The qualified name must contain this too, as it is written.
};

// Rules in order of precedence. The compiler indexes their patterns by the first two characters, so
// a name is read once, however many rules there are. It refuses more patterns than `capacity` - 1.
template <typename Verdict, size_t capacity>
class NameRules {
 public:
  consteval NameRules(std::initializer_list<NameRule<Verdict>> rules) {
    uint16_t count = 0;
    for (const NameRule<Verdict>& rule : rules) {
      for (std::string_view rest = rule.patterns; !rest.empty();) {
        const std::string_view pattern = rest.substr(0, rest.find(' '));
        rest.remove_prefix(std::min(pattern.size() + 1, rest.size()));
        uint16_t* link = &first_.at(key_at(pattern, is_alphanumeric(pattern.front()) ? 0 : 1));
        while (*link != 0) link = &entries_.at(*link).next;
        *link = ++count;
        entries_.at(count) = {{rule.verdict, pattern, rule.within}, 0};
      }
    }
  }

  // The verdict of the first rule that applies.
  std::optional<Verdict> judge(const KernelName& name) const {
    // What follows in longer names is tuning parameters, as in Tensile's.
    constexpr size_t longest = 160;
    size_t best = capacity;
    for (size_t at = 0; at + 1 < std::min(name.function.size(), longest); ++at)
      best = std::min(best, entry_at(name.function, at, name.qualified));
    return verdict_of(best);
  }

  // The verdict of the pattern that comes first in the text, whichever rule it belongs to.
  std::optional<Verdict> judge_by_leftmost(std::string_view text) const {
    size_t found = capacity;
    for (size_t at = 0; at + 1 < text.size() && found == capacity; ++at)
      found = entry_at(text, at, "");
    return verdict_of(found);
  }

 private:
  struct Entry {
    NameRule<Verdict> rule;  // with a single pattern
    uint16_t next = 0;       // the next entry with the same key, or 0
  };

  // The five lowest bits of a letter are the same in both cases.
  static constexpr size_t key_at(std::string_view text, size_t at) {
    return (static_cast<size_t>(text[at]) % 32) * 32 + static_cast<size_t>(text[at + 1]) % 32;
  }

  size_t entry_at(std::string_view text, size_t at, std::string_view qualified) const {
    for (size_t i = first_[key_at(text, at)]; i != 0; i = entries_[i].next) {
      const NameRule<Verdict>& rule = entries_[i].rule;
      if (pattern_is_at(rule.patterns, text, at) &&
          qualified.find(rule.within) != std::string_view::npos)
        return i;
    }
    return capacity;
  }

  std::optional<Verdict> verdict_of(size_t entry) const {
    return entry == capacity ? std::nullopt : std::optional(entries_[entry].rule.verdict);
  }

  std::array<uint16_t, 32 * 32> first_{};
  std::array<Entry, capacity> entries_{};
};

// What a kernel that is no collective does. A wrong family misleads the diagnosis, so names that
// could mean several things, such as _fwd_kernel, have no rule.
constexpr NameRules<Family, 256> family_rules = {
    // Inductor names a kernel after the operators near it, even those that run elsewhere, as in
    // triton_poi_fused_convolution_relu. Only the prefix tells what the kernel itself does.
    {Family::elementwise, "triton_poi$ triton_for$"},
    {Family::reduction, "triton_red$ triton_per$"},
    {Family::other, "triton_spl$"},

    // These are the runtime's own copies and fills, which some profilers record as kernels.
    {Family::copy, "rocclr_copy rocclr_fill"},

    // Helpers bear the name of the kernel that they prepare for, so they come before it.
    {Family::other,
     "metadata and_cache append_paged concat_mla copy_blocks advance_step repack prepack "
     "mm_ids_helper gemm_starts ggemm_starts group_gemm_args setup_grouped_gemm weights_for "
     "pre_matmul fbgemm src2dst kv_buffer"},
    {Family::elementwise, "quant_deep_gemm =rope_norm"},

    // Attention is made of products and a softmax, and cuDNN calls its passes fprop and bprop.
    {Family::attention,
     "*attention *attn *fmha mha$ mla$ sdpa flash_fwd flash_bwd mqa_logits lightning_indexer "
     "decode_with_paged_kv decode_with_kv prefill_with_paged_kv prefill_with_ragged_kv "
     "prefill_with_kv pod_with_kv merge_state fwd_kernel_stage fwd_grouped_kernel_stage "
     "=bwd_kernel_fuse =bwd_kernel_dk_dv =bwd_kernel_dq pa_decode pa_prefill delta_rule "
     "gated_delta_net"},
    {Family::attention, "pa$", "aiter"},

    // Convolutions are often computed as GEMMs, and say so.
    {Family::convolution,
     "conv$ *convol *spconv implicit_gemm igemm_fwd igemm_bwd igemm_wrw xdlops_bwd_weight "
     "*winograd *scudnn im2col col2im fft2d_r2c fft2d_c2r"},

    // A GEMM remains one whatever it fuses, be that an activation, a norm or a collective. The
    // word must end, because many kernels are named after the model Gemma.
    {Family::gemm,
     "*gemm$ gemmk1 *gemv *matmul mat_mul mul_mat nvjet cijk bmm$ addmm scaled_mm grouped_mm "
     "flatmm triton_mm$ split_k_reduce wv_split_k marlin machete fused_moe_kernel fmoe$ mega_moe "
     "moe_vec_q opus_moe_stage1 opus_moe_stage2_gemm lora_shrink lora_expand bgmv"},
    {Family::gemm, "mm$", "triton_tem"},
    {Family::gemm, "=kernel", "weight_only"},

    // The passes of training mean a convolution only where the name does not say GEMM, and is not
    // like MaxPool3DGrad.
    {Family::other, "pool$"},
    {Family::convolution, "fprop dgrad wgrad"},

    // A name that says element-wise is believed, even if the kernel is a step of a norm.
    {Family::elementwise, "*elementwise element_wise pointwise multi_tensor_apply"},

    // Norms fuse additions, rotations and quantisation, and so come before those.
    {Family::reduction,
     "*reduce *reduction *soft_max *norm$ normalization layer_norm rms_norm batch_norm ln_fwd "
     "ln_bwd ln_parallel_residual bn_fw bn_bw rowwise_moments gamma_beta arg_max amax moe_sum"},

    // Kernels that sort, select or gather often quantise as well, which is the lesser part.
    {Family::other, "sort top_k routing gather scatter set_rows kv_cache quant_cache"},

    {Family::elementwise,
     "and_mul$ activation silu gelu relu swiglu gated_act unary bin_bcast dropout rotary rope$ "
     "quant$ quantize quantization dequant scale_packed_tensor sub_tensor_op"},
    // XLA names a fusion after its emitter and its main operation, as in loop_add_fusion.
    {Family::elementwise, "fusion", "loop_"},
};

// These only start the functor that is their template argument.
constexpr NameRules<bool, 8> launcher_rules = {
    {true, "=kernel =kernel2 =device_kernel =kentry =persistent_kernel_template"},
};

// Whether a kernel's name speaks of other ranks. An all-reduce that fuses a norm is among these,
// since it spends its time on the exchange.
constexpr NameRules<bool, 64> communication_rules = {
    {true, "nccl rccl hccl msccl"},
    {true, "all_reduce all_gather reduce_scatter all_to_all all2all cross_device"},
    {true, "multimem"},
    {true, "execution_kernel", "mscclpp"},
    {true, "barrier_kernel put_signal wait_signal", "symmetric_memory"},
    // These are NVSHMEM's, Transformer Engine's, and ggml's.
    {true, "on_stream_kernel nvshmemi_proxy nvshmemi_signal"},
    {true, "userbuffers_fp16_sum kuserbuffers_push kuserbuffers_pull"},
    {true, "ggml_cuda_ar_kernel"},
    // Tokens are dispatched to experts and combined within one GPU too, so those two words count
    // only in the names of DeepEP, TensorRT-LLM and MORI that are known to cross ranks.
    {true,
     "=dispatch =combine =dispatch_impl =combine_impl hybrid_dispatch hybrid_combine =barrier "
     "=barrier_impl pp_send pp_recv clean_low_latency_buffer",
     "deep_ep"},
    {true, "notify_dispatch cached_notify moe_a2a_dispatch moe_a2a_combine ulysses_a2a"},
    {true,
     "ep_dispatch_intra_node ep_dispatch_inter_node ep_dispatch_low_latency "
     "ep_combine_intra_node ep_combine_inter_node ep_combine_low_latency ep_combine_sync_barrier "
     "shmem_barrier"},
};

// These speak of a collective, but stay within one GPU.
constexpr NameRules<bool, 24> local_rules = {
    {true, "triton_poi$ triton_for$ triton_red$ triton_per$ triton_spl$ triton_tem$"},
    {true, "block_all_reduce warp_all_reduce wave_all_reduce thread_all_reduce local_reduce"},
    {true, "metadata prepare init$ initialize copy_in$ copy_out$"},
};

constexpr NameRules<bool, 40> rendezvous_rules = {
    // A rank may finish early if it only posts its data, or if it expects none from some peer.
    {false,
     "async sdma p2p ep_combine put$ send recv low_latency moe_all_to_all all_to_all_v$ "
     "all_to_all_vdev all_to_all_w$ all_gather_v$"},
    // In these every rank needs something of every other.
    {true,
     "all_reduce all_gather all_to_all reduce_scatter barrier cross_device_reduce "
     "notify_dispatch rdxn_on_stream fcollect_on_stream sync_on_stream"},
};

// The two kernels of pplx have common names and no namespace. What sets them apart is template
// arguments that say whether they send and whether they receive.
bool is_of_pplx(const KernelName& name) {
  return (name.function == "dispatchKernel" || name.function == "combineKernel") &&
         has_any(name.arguments, {"true, true>", "true, false>", "false, true>", "Lb1ELb1EE",
                                  "Lb1ELb0EE", "Lb0ELb1EE", "(bool)1>", "(bool)1, (bool)0>"});
}

bool communicates(const KernelName& name) {
  if (!communication_rules.judge(name).value_or(false)) return is_of_pplx(name);
  if (local_rules.judge(name).value_or(false)) return false;
  // The GPU does compute during a kernel that overlaps a product with its exchange.
  const std::optional<Family> work = family_rules.judge(name);
  return work != Family::gemm && work != Family::attention && work != Family::convolution;
}

}  // namespace

Family family_of(GpuOpKind kind, std::string_view name) {
  if (kind == GpuOpKind::copy || kind == GpuOpKind::fill) return Family::copy;
  const KernelName parts = parts_of_kernel(name);
  if (communicates(parts)) return Family::collective;
  // Other kernels' arguments are mere types, such as cudnn::reduced_divisor. Among a launcher's,
  // the outermost template is the work, and those within it are its details.
  std::optional<Family> family = family_rules.judge(parts);
  if (!family && launcher_rules.judge(parts).value_or(false))
    family = family_rules.judge_by_leftmost(parts.arguments);
  return family.value_or(Family::other);
}

std::string_view name_of(Family family) {
  constexpr std::array names = {"gemm",      "convolution", "attention", "elementwise",
                                "reduction", "collective",  "copy",      "other"};
  return names.at(static_cast<size_t>(family));
}

std::string_view collective_of_kernel(std::string_view name) {
  const KernelName parts = parts_of_kernel(name);
  return communicates(parts) ? parts.qualified : "";
}

bool is_rendezvous(std::string_view collective) {
  return rendezvous_rules.judge(parts_of_kernel(collective)).value_or(false);
}

}  // namespace skein
