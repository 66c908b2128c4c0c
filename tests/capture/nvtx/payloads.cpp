// Uses the extensions for payloads and counters, which came with CUDA 13.
#include <nvtx3/nvToolsExtCounters.h>
#include <nvtx3/nvToolsExtPayload.h>

#include <array>

namespace {

struct Collective {
  const char* name;
  int8_t root;
  uint64_t bytes;
  float share;
  std::array<char, 8> algorithm;
};

uint64_t add_schema(nvtxDomainHandle_t domain) {
  const std::array<nvtxPayloadSchemaEntry_t, 5> entries{{
      {NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE | NVTX_PAYLOAD_ENTRY_FLAG_POINTER,
       NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, "name"},
      {0, NVTX_PAYLOAD_ENTRY_TYPE_INT8, "root"},
      {0, NVTX_PAYLOAD_ENTRY_TYPE_UINT64, "bytes"},
      {0, NVTX_PAYLOAD_ENTRY_TYPE_FLOAT, "share"},
      {NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, "by"},
  }};
  nvtxPayloadSchemaAttr_t schema{};
  schema.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_STATIC_SIZE;
  schema.type = NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC;
  schema.entries = entries.data();
  schema.numEntries = entries.size();
  schema.payloadStaticSize = sizeof(Collective);
  return nvtxPayloadSchemaRegister(domain, &schema);
}

}  // namespace

int main() {
  nvtxDomainHandle_t domain = nvtxDomainCreateA("comm");
  const Collective collective{"all-reduce", -1, 4096, 0.5, {"ring"}};
  const nvtxPayloadData_t payload{add_schema(domain), sizeof collective, &collective};
  nvtxRangePushPayload(domain, &payload, 1);
  nvtxMarkPayload(domain, &payload, 1);
  nvtxRangeEndPayload(domain, nvtxRangeStartPayload(domain, &payload, 1), nullptr, 0);
  nvtxRangePopPayload(domain, nullptr, 0);

  // As NCCL does it: an ordinary range whose attributes point to the payload.
  nvtxEventAttributes_t range{NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  range.messageType = NVTX_MESSAGE_TYPE_ASCII;
  range.message.ascii = "ncclAllReduce";
  range.payloadType = NVTX_PAYLOAD_TYPE_EXT;
  range.reserved0 = 1;
  range.payload.ullValue = reinterpret_cast<uintptr_t>(&payload);
  nvtxDomainRangePushEx(domain, &range);
  nvtxDomainRangePop(domain);

  nvtxCounterSampleInt64(domain, 1, 5);
}
