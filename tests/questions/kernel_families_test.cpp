#include "model/kernel_families.hpp"

#include <gtest/gtest.h>

namespace skein {
namespace {

using enum Family;

struct KnownKernel {
  Family family;
  std::string_view name;
};

void expect_families(std::initializer_list<KnownKernel> kernels) {
  for (const auto& [family, name] : kernels) {
    EXPECT_EQ(name_of(family_of(GpuOpKind::kernel, name)), name_of(family)) << name;
    EXPECT_EQ(collective_of_kernel(name).empty(), family != collective) << name;
  }
}

// The functions are those of the libraries. Their arguments are abridged or stand for the real
// ones.

TEST(KernelFamilies, OfNccl) {
  expect_families({
      {collective, "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)"},
      {collective,
       "ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t(ncclDevComm*, unsigned long, ncclWork*)"},
      {collective, "ncclDevKernel_Generic_1(ncclDevKernelArgsStorage<4096ul>)"},
      {collective, "ncclSymkDevKernel_AllGather_LLMC"},
      {collective, "mscclKernel_Sum_hip_bfloat16_Simple_false"},
      {collective, "mscclpp::executionKernel<float>"},
      {collective, "mscclpp::collective::allreduceNvlsPacket<float>"},
      {collective, "void quickreduce::allreduce_prototype_twoshot<half>(int)"},
      {reduction, "void (anonymous namespace)::oneRankReduce<FuncPreMulSum<float>>(void*)"},
  });
}

TEST(KernelFamilies, OfDeepEpPplxAndMori) {
  expect_families({
      {collective, "void deep_ep::intranode::dispatch<8, 512>(int4*, float*, long*)"},
      {collective, "void deep_ep::intranode::combine<__nv_bfloat16, 8, 768>(__nv_bfloat16*)"},
      {collective, "deep_ep::legacy::internode_ll::dispatch<true, false, 7168>"},
      {collective, "_ZN7deep_ep9internode7combineILb0ELi2EEEvP4int4"},
      {collective, "deep_ep::internode::notify_dispatch<false, 2>"},
      {collective, "deep_ep::intranode::cached_notify_combine<8>"},
      {collective, "deep_ep::elastic::hybrid_dispatch_impl<true>"},
      {other, "deep_ep::layout::get_dispatch_layout<256, 4, 8>"},
      {other, "deep_ep::elastic::dispatch_copy_epilogue_impl<true>"},
      {reduction, "deep_ep::elastic::combine_reduce_epilogue_impl<true>"},
      {collective, "void (anonymous namespace)::dispatchKernel<10u, true, false>(int*)"},
      {collective, "void combineKernel<__nv_bfloat16, __nv_bfloat16, 32ul, true, true>(int*)"},
      {collective, "EpDispatchInterNodeV1Kernel_bf16"},
      {collective, "EpCombineLowLatencyAsyncSendTransfer_bf16"},
      {other, "mori_ConvertDispatchOutputKernel"},
      {reduction, "ReduceScatterLocalReduceKernel"},
  });
}

TEST(KernelFamilies, OfNvshmem) {
  expect_families({
      {collective, "void barrier_on_stream_kernel_threadgroup<(threadgroup_t)1>(int, int)"},
      {collective, "rdxn_on_stream_kernel<float>"},
      {collective, "nvshmemi_proxy_rma_entrypoint"},
      {other, "nvshmemi_init_array_kernel<long>"},
  });
}

TEST(KernelFamilies, OfVllm) {
  expect_families({
      {collective, "void vllm::cross_device_reduce_1stage<__nv_bfloat16, 8>(vllm::RankData*)"},
      {collective, "_ZN4vllm26cross_device_reduce_2stageI6__halfLi4EEEvPNS_8RankDataE"},
      {collective, "vllm::mnnvl_lamport_all_gather<float, 4>"},
      {attention, "vllm::paged_attention_v2_reduce_kernel<float, 128>"},
      {attention, "kernel_unified_attention_3d"},
      {gemm, "fused_moe_kernel"},
      {gemm, "marlin_moe_wna16::Marlin<__nv_bfloat16>"},
      {gemm, "cutlass::device_kernel<machete::MacheteKernelTemplate<half>>"},
      {gemm, "tensorrt_llm::kernels::weight_only::kernel<Details, 4>"},
      {other, "deepgemm_compute_src2dst_triton_kernel"},
      {other, "set_mla_kv_buffer_kernel"},
      {gemm, "wvSplitK_hf_sml_<__half, 64>"},
      {gemm, "_matmul_ogs_NNT_bf16xbf16xmxfp4_16x128x256x1_swiglu"},
      {gemm, "_lora_shrink_kernel"},
      {convolution, "_causal_conv1d_update_kernel"},
      {reduction, "vllm::fused_add_rms_norm_static_fp8_quant_kernel<c10::Half, 8>"},
      {reduction, "vllm::moe::moe_sum_kernel<float, 2>"},
      {elementwise, "vllm::act_and_mul_kernel<c10::BFloat16>"},
      {elementwise, "vllm::rotary_embedding_kernel<c10::BFloat16, true>"},
      {elementwise, "_silu_mul_fp8_quant_deep_gemm"},
      {other, "vllm::reshape_and_cache_flash_kernel<float, float>"},
      {other, "vllm::concat_and_cache_mla_kernel<float, float>"},
      {other, "vllm::moe::moe_align_block_size_kernel<int>"},
      {other, "marlin::gptq_marlin_repack_kernel<256, 4, false>"},
      {other, "prepare_inputs::advance_step_flashattn_kernel<256>"},
      {other, "get_group_gemm_starts<float>"},
  });
}

TEST(KernelFamilies, OfSglang) {
  expect_families({
      {attention, "_fwd_grouped_kernel_stage1"},
      {attention, "_fwd_kernel_stage2"},
      {gemm, "_w8a8_block_fp8_matmul"},
      {elementwise, "per_token_group_quant_8bit_kernel<__nv_bfloat16>"},
      {other, "_fwd_kernel_ep_scatter_1"},
      {other, "_fwd_kernel_ep_gather"},
      {other, "_gemma4_routing_kernel"},
  });
}

TEST(KernelFamilies, OfFlashInferAndTensorRtLlm) {
  expect_families({
      {attention, "flashinfer::BatchDecodeWithPagedKVCacheKernel<2u>"},
      {attention, "flashinfer::BatchPrefillWithRaggedKVCacheKernel<Traits>"},
      {attention, "flashinfer::PersistentVariableLengthMergeStatesKernel<8u>"},
      {attention,
       "fmhaSm100aKernel_QE4m3KvE2m1OE4m3H128PagedKvCausalP32VarSeqQ128Kv128StaticContext"},
      {attention, "kernel_mha"},
      {gemm, "bmm_Bfloat16_Bfloat16Bfloat16_Fp32_t128x8x128_s4"},
      {gemm,
       "bmm_E2m1_E2m1E2m1_Fp32_t128x64x256_s6_et128x64_m128x64x64_cga1x1x1_16dp256b_TN_transOut"},
      {gemm, "router_gemm_kernel<__nv_bfloat16, 128>"},
      {reduction, "flashinfer::norm::FusedAddRMSNormKernel<8u, __half>"},
      {elementwise, "flashinfer::BatchQKApplyRotaryPosIdsCosSinCacheKernel<false>"},
      {collective,
       "flashinfer::trtllm_allreduce_fusion::allreduce_fusion_kernel_oneshot_lamport<float>"},
      {collective, "twoshotAllreduceKernel<float, 8>"},
      {collective, "tensorrt_llm::kernels::moe_alltoall::moeA2ADispatchKernel<8>"},
      {collective, "flashinfer::trtllm_alltoall::moeAllToAllKernel"},
      {other, "tensorrt_llm::kernels::moe_alltoall::moeA2APrepareDispatchKernel"},
      {other, "flashinfer::trtllm_alltoall::moeLocalGatherDevice"},
      {other, "allToAllMetadataDevice"},
      {other, "flashinfer::trtllm_allreduce::lamport_initialize_kernel<float>"},
      {other, "flashinfer::AppendPagedKVMlaCacheKernel<512u>"},
      {other, "finalizeMoeRoutingKernel<float>"},
      {other, "moePermuteKernel<float>"},
  });
}

TEST(KernelFamilies, OfFlashAttentionAndDeepGemm) {
  expect_families({
      {attention, "pytorch_flash::flash_fwd_kernel<Flash_fwd_kernel_traits<64, 128, 128, 4>>"},
      {attention, "flash::flash_bwd_convert_dq_kernel<Traits>"},
      {attention,
       "cutlass::device_kernel<flash::enable_sm90_or_later<flash::FlashAttnFwdSm90<cutlass::gemm::"
       "X>>>"},
      {attention, "flash_fwd_mla_combine_kernel<cutlass::bfloat16_t>"},
      {attention, "deep_gemm::sm90_fp8_paged_mqa_logits<1u>"},
      {gemm, "deep_gemm::sm90_fp8_gemm_1d2d_impl<0u, 4096u>"},
      {gemm, "deep_gemm::sm100_fp8_fp4_mega_moe_impl<8u>"},
      {other, "deep_gemm::transpose_fp32<512u, 64u>"},
      {other, "get_mla_metadata_kernel"},
  });
}

TEST(KernelFamilies, OfPyTorch) {
  expect_families({
      {elementwise, "at::native::vectorized_elementwise_kernel<4, at::native::FillFunctor<float>>"},
      {elementwise,
       "void at::native::(anonymous "
       "namespace)::multi_tensor_apply_kernel<TensorListMetadata<2>>(int)"},
      {elementwise, "void at::native::<unnamed>::fused_dropout_kernel_vec<float>(int)"},
      {reduction, "at::native::reduce_kernel<512, 1, at::native::ReduceOp<float>>"},
      {reduction,
       "void (anonymous namespace)::softmax_warp_forward<float, float, float, 10, true, "
       "false>(float*)"},
      {reduction, "at::native::(anonymous namespace)::RowwiseMomentsCUDAKernel<float>"},
      {attention, "bwd_kernel_fuse"},
      {collective, "void multimem_all_reduce_kernel<c10::BFloat16, 16>(c10::BFloat16*)"},
      {collective, "void (anonymous namespace)::one_shot_all_reduce_kernel<float, 16, 8>(float**)"},
      {collective, "_ZN12_GLOBAL__N_126multimem_all_gather_kernelILi16EEEvPc"},
      {collective,
       "c10d::symmetric_memory::barrier_kernel(unsigned int**, int, int, int, unsigned long)"},
      {other, "at::native::vectorized_gather_kernel<16, long>"},
      {other, "at::native::(anonymous namespace)::CatArrayBatchedCopy<float, unsigned int, 2>"},
      {other, "fbgemm_gpu::permute_2D_data_kernel<false, int>"},
      {other,
       "void split_embedding_codegen_forward_unweighted_kernel<float>(fbgemm_gpu::FixedDivisor)"},
  });
}

TEST(KernelFamilies, OfInductor) {
  expect_families({
      {elementwise, "triton_poi_fused_add_cos_sin_0"},
      {elementwise, "triton_poi_fused_convolution_relu_3"},
      {elementwise, "triton_poi_fused__scaled_dot_product_flash_attention_1"},
      {elementwise, "triton_poi_fused_all_reduce_wait_tensor_0"},
      {reduction, "triton_red_fused_addmm_native_layer_norm_2"},
      {reduction, "triton_per_fused_all_gather_into_tensor_mean_4"},
      {gemm, "triton_tem_fused_mm_0"},
      {attention, "triton_tem_fused_flex_attention_0"},
      {other, "triton__0d1d2d"},
  });
}

TEST(KernelFamilies, OfCublasCudnnAndCutlass) {
  expect_families({
      {gemm, "ampere_sgemm_128x64_nn"},
      {gemm, "nvjet_tst_128x256_64x4_2x1_v_bz_coopA_TNT"},
      {gemm,
       "void "
       "cutlass::Kernel2<cutlass_80_tensorop_bf16_s16816gemm_relu_bf16_64x64_64x6_tn_align8>(int)"},
      {gemm,
       "std::enable_if<!(false), void>::type internal::gemvx::kernel<int, "
       "cublasGemvParams<float>>(int)"},
      {gemm, "_ZN7cutlass13device_kernelINS_4gemm6kernel13GemmUniversalIiEEEEvNT_6ParamsE"},
      {gemm, "cublasLt::splitKreduce_kernel<32, 16>"},
      {gemm, "gemmk1_kernel<float, 256>"},
      {convolution, "sm80_xmma_fprop_implicit_gemm_indexed_tf32f32_tf32f32_f32_nhwckrsc_nchw"},
      {convolution, "implicit_convolve_sgemm<float, float, 128>"},
      {convolution, "volta_scudnn_128x64_relu_interior_nn_v1"},
      {convolution, "cudnn::detail::dgrad_engine<float, 512>"},
      {convolution,
       "void fft2d_r2c_32x32<float, false, 5u, true>(float2*, cudnn::reduced_divisor)"},
      {attention, "cudnn_generated_fort_native_sdpa_sm90_flash_fprop_wgmma_f16"},
      {reduction, "cudnn::bn_bw_1C11_kernel_new<float, float>"},
      {other, "void cudnn::ops::nchwToNhwcKernel<float>(cudnn::reduced_divisor)"},
  });
}

TEST(KernelFamilies, OfTransformerEngine) {
  expect_families({
      {collective, "userbuffers_fp16_sum_inplace_gpu_mc_rs<8>"},
      {collective, "kuserbuffers_pushsendrecv"},
      {reduction, "transformer_engine::normalization::ln_fwd_tuned_kernel<Traits>"},
      {elementwise, "transformer_engine::fused_rope_forward_kernel<float>"},
      {other, "kuserbuffers_dummy"},
      {other, "moe_unpermute_kernel<float>"},
      {other, "fused_moe_aux_loss_forward_kernel<float>"},
  });
}

TEST(KernelFamilies, OfGgml) {
  expect_families({
      {gemm, "mul_mat_vec_q<(ggml_type)12, 1>"},
      {gemm, "_ZL9mul_mat_qIL9ggml_type12ELi64ELb0EEvPKc"},
      {attention, "flash_attn_ext_vec<128, 1>"},
      {reduction, "rms_norm_f32<1024, true>"},
      {reduction, "soft_max_f32<true, 0, 0, float>"},
      {elementwise, "rope_norm<true, false, float>"},
      {elementwise, "k_bin_bcast<&op_add, float, float, float>"},
      {elementwise, "quantize_q8_1"},
      {convolution, "im2col_kernel<__half>"},
      {collective, "ggml_cuda_ar_kernel<float, float>"},
      {other, "mm_ids_helper<8>"},
  });
}

TEST(KernelFamilies, OfXla) {
  expect_families({
      {gemm, "gemm_fusion_dot_12"},
      {elementwise, "loop_add_fusion_3"},
      {reduction, "input_reduce_fusion"},
      {reduction, "loop_reduce_fusion_1"},
      {other, "input_transpose_fusion"},
  });
}

TEST(KernelFamilies, OfAmd) {
  expect_families({
      {gemm, "Cijk_Ailk_Bljk_BBS_BH_Bias_HA_S_SAV_UserArgs_MT64x32x256_MI16x16x1"},
      {gemm, "_ZN5aiter47fmoe_bf16_blockscaleFp8_g1u1_vs_gelu_1tg_32x128E"},
      {gemm, "_ZN5aiter43fp8gemm_bf16_blockscale_BpreShuffle_128x128E"},
      {attention, "_ZN5aiter32pa_bf16_pertokenFp8_gqa16_2tg_4wE"},
      {attention, "aiter::mla_a8w8_qh16_qseqlen1_gqaratio16_ps"},
      {convolution, "igemm_wrw_gtcx3_nhwc_bf16_bx0_ex1_bt64x64x64"},
      {convolution,
       "_ZN2ck16tensor_operation6device12_GLOBAL__N_139kernel_grouped_conv_fwd_xdl_cshuffle_"
       "v3INS_"},
      {reduction, "_ZN7ck_tile6kentryILi1ENS_12Rmsnorm2dFwdINS_27Rmsnorm2dFwdPipelineOnePassI"},
      {reduction, "aiter::scatter_reduce_kernel_impl<float>"},
      {collective, "aiter::reduce_scatter_cross_device_store<float, 8>"},
      {elementwise, "SubTensorOpWithScalar1d"},
      {copy, "__amd_rocclr_copyBuffer"},
      {copy, "__amd_rocclr_fillBufferAligned.kd"},
  });
}

// The names in the next three tests are made up.

TEST(KernelFamilies, LookAlikesOfCollectivesAreNone) {
  expect_families({
      {reduction, "BlockAllReduceKernel<float>"},
      {reduction, "warp_allreduce"},
      {reduction, "small_reduce"},
      {other, "moe::dispatch<float>"},
      {other, "void combineKernel(float*)"},
      {other, "barrier_kernel"},
      {other, "void pack<ncclDataType_t>(ncclComm*)"},
      {other, "all_gather_copy_in"},
  });
}

TEST(KernelFamilies, KernelsThatFuseAProductWithACollectiveCompute) {
  expect_families({
      {gemm, "gemm_allreduce_kernel"},
      {gemm, "all_gather_matmul"},
      {gemm, "cutlass::device_kernel<cutlass::gemm::kernel::GemmARUniversal<AllReduce>>"},
  });
}

TEST(KernelFamilies, PartsOfWordsDoNotCount) {
  expect_families({
      {reduction, "gemma_rmsnorm_kernel"},
      {other, "large_mma_setup"},
      {other, "convert_kernel"},
      {other, "normal_kernel"},
      {other, "SigmoidGrad"},
      {other, "MaxPool3DGrad"},
  });
}

TEST(KernelFamilies, CopiesAndFillsAreCopiesWhateverTheirName) {
  EXPECT_EQ(family_of(GpuOpKind::copy, "gemm"), copy);
  EXPECT_EQ(family_of(GpuOpKind::fill, "ncclKernel_AllReduce"), copy);
}

TEST(KernelFamilies, ACollectiveIsMatchedByItsNameWithoutArguments) {
  EXPECT_EQ(collective_of_kernel("ncclKernel_AllReduce(int)"), "ncclKernel_AllReduce");
  EXPECT_EQ(collective_of_kernel("void deep_ep::intranode::dispatch<8, 512>(int4*)"),
            "deep_ep::intranode::dispatch");
  EXPECT_EQ(collective_of_kernel("void (anonymous namespace)::one_shot_all_reduce_kernel<float>()"),
            "one_shot_all_reduce_kernel");
  EXPECT_EQ(collective_of_kernel("_ZN7deep_ep9internode7combineILb0EEEvv"),
            "_ZN7deep_ep9internode7combine");
}

TEST(KernelFamilies, ARendezvousNeedsEveryRank) {
  for (const char* name :
       {"ncclDevKernel_AllReduce_Sum_bf16_RING_LL", "vllm::cross_device_reduce_1stage",
        "_ZN4vllm26cross_device_reduce_2stage", "multimem_all_gather_kernel",
        "deep_ep::intranode::notify_dispatch", "barrier_on_stream_kernel_threadgroup",
        "gloo:all_reduce", "MPI_Alltoall", "MPI_Barrier", "MPI_Reduce_scatter"})
    EXPECT_TRUE(is_rendezvous(name)) << name;
  for (const char* name :
       {"ncclDevKernel_SendRecv", "ncclDevKernel_Generic", "ncclKernel_Broadcast",
        "deep_ep::internode_ll::dispatch", "dispatchKernel", "AllGatherAsyncPutKernel",
        "flashinfer::trtllm_alltoall::moeAllToAllKernel", "kuserbuffers_pushsend", "MPI_Alltoallv",
        "MPI_Reduce"})
    EXPECT_FALSE(is_rendezvous(name)) << name;
}

TEST(KernelFamilies, NamesThatAreCutShortOrMalformedAreOther) {
  for (const std::string_view name :
       {"_ZN12_GLOBAL__N_1L4stepILi16EEEvPc", "_Z99999999999999999999999x", "_ZN0E", "_ZLL",
        "void (anonymous namespace)::a::<unnamed>::b<(",
        "std::enable_if<true>::type ::", "\xff\x80<"}) {
    for (size_t size = 0; size <= name.size(); ++size)
      expect_families({{other, name.substr(0, size)}});
  }
}

}  // namespace
}  // namespace skein
