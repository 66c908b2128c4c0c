// Pushes the NVTX ranges that NCCL does, around its launches.
#include <array>
#include <vector>

#include "program.hpp"

// Toolkits before CUDA 13 lack these names.
#if __has_include(<nvtx3/nvToolsExtCounters.h>)
#define NVTX_EXT_PAYLOAD_COMPATID 0x0103  // of the headers that NCCL brings along
#include <nvtx3/nvToolsExtPayload.h>

namespace program {
namespace {

constexpr uint64_t reductions = NVTX_PAYLOAD_SCHEMA_ID_STATIC_START;
constexpr const char* nccl_kernel = "ncclDevKernel_AllReduce_Sum_f32_RING_LL";

nvtxDomainHandle_t domain() {
  static nvtxDomainHandle_t handle = nvtxDomainCreateA("NCCL");
  return handle;
}

uint64_t schema_with(const std::vector<nvtxPayloadSchemaEntry_t>& others) {
  std::vector<nvtxPayloadSchemaEntry_t> entries = {
      {0, NVTX_PAYLOAD_ENTRY_TYPE_UINT64, "NCCL communicator ID"}};
  entries.insert(entries.end(), others.begin(), others.end());
  const nvtxPayloadSchemaAttr_t schema = {.type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC,
                                          .entries = entries.data(),
                                          .numEntries = entries.size()};
  return nvtxPayloadSchemaRegister(domain(), &schema);
}

void push(const char* name, const nvtxPayloadData_t* payload = nullptr) {
  nvtxEventAttributes_t range{NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  range.messageType = NVTX_MESSAGE_TYPE_ASCII;
  range.message.ascii = name;
  range.payloadType = payload != nullptr ? NVTX_PAYLOAD_TYPE_EXT : 0;
  range.reserved0 = 1;
  range.payload.ullValue = reinterpret_cast<uintptr_t>(payload);
  nvtxDomainRangePushEx(domain(), &range);
}

void in_range(const char* name, const std::function<void()>& inside = {},
              const nvtxPayloadData_t* payload = nullptr) {
  push(name, payload);
  if (inside) inside();
  nvtxDomainRangePop(domain());
}

void make_communicator(uint64_t id, uint64_t ranks, const char* third = "Rank") {
  const std::array fields = {id, ranks};
  const nvtxPayloadData_t payload = {schema_with({{0, NVTX_PAYLOAD_ENTRY_TYPE_INT, "No. of ranks"},
                                                  {0, NVTX_PAYLOAD_ENTRY_TYPE_INT, third}}),
                                     sizeof fields, &fields};
  push("ncclCommInitRank");
  nvtxRangePopPayload(domain(), &payload, 1);
}

void send(const char* name, uint64_t id, uint64_t bytes, const std::function<void()>& inside = {}) {
  const std::array<uint64_t, 3> fields = {id, bytes, 0};
  const nvtxPayloadData_t payload = {
      schema_with({{0, NVTX_PAYLOAD_ENTRY_TYPE_SIZE, "Message size [bytes]"},
                   {0, reductions, "Reduction operation"}}),
      sizeof fields, &fields};
  in_range(name, inside, &payload);
}

void in_group(const std::function<void()>& calls, int kernels) {
  in_range("ncclGroupStart");
  calls();
  in_range("ncclGroupEnd", [&] {
    // The waits make the first kernel's record come before the second is launched.
    for (int i = 0; i < kernels; ++i) {
      launch(nccl_kernel);
      synchronize();
      wait_until([] { return !stand_in::holds_buffers(); });
    }
  });
}

void collectives() {
  start_cuda();
  const nvtxPayloadEnum_t sum = {"Sum", 0};
  const nvtxPayloadEnumAttr_t enumeration = {.fieldMask = NVTX_PAYLOAD_ENUM_ATTR_FIELD_SCHEMA_ID,
                                             .entries = &sum,
                                             .numEntries = 1,
                                             .sizeOfEnum = 4,
                                             .schemaId = reductions};
  nvtxPayloadEnumRegister(domain(), &enumeration);
  make_communicator(0xa, 4);
  make_communicator(0xb, 2);

  send("ncclAllReduce", 0xa, 1000, [] { launch(nccl_kernel); });
  launch("between");
  send("ncclAllGather", 0xa, 1000, [] { launch(nccl_kernel); });
  in_group(
      [] {
        in_group([] { send("ncclSend", 0xb, 300); }, 0);
        send("ncclRecv", 0xb, 200);
      },
      1);
  // One thread drives both ranks.
  in_group(
      [] {
        for (int rank = 0; rank < 2; ++rank) send("ncclAllReduce", 0xb, 64);
      },
      2);
  in_group(
      [] {
        for (const uint64_t id : {0xa, 0xb}) send("ncclAllReduce", id, 64);
      },
      1);

  make_communicator(0xc, 4, "Color");
  send("ncclAllGather", 0xc, 1000, [] { launch(nccl_kernel); });

  send("ncclAllReduce", 0xa, 8, [] { capture(1); });
  clone_node(1, 2);
  replay({{2, nccl_kernel}});
}

}  // namespace

Scenarios nccl_scenarios() {
  return {{"collectives", collectives}};
}

}  // namespace program

#else

program::Scenarios program::nccl_scenarios() {
  return {};
}

#endif
