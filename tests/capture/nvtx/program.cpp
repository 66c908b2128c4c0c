// nvtx_program SCENARIO: annotated with NVIDIA's own headers.
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <string_view>
#include <thread>
#include <vector>

void pop_in_library();

namespace {

nvtxEventAttributes_t event(const char* text) {
  nvtxEventAttributes_t made{NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  made.messageType = NVTX_MESSAGE_TYPE_ASCII;
  made.message.ascii = text;
  return made;
}

void plain() {
  nvtxNameOsThreadA(gettid(), "trainer");
  std::printf("%d", nvtxRangePushA("epoch"));
  std::printf(" %d", nvtxRangePushW(L"\u00e9tape \U0001F600"));
  std::printf(" %d", nvtxRangePop());
  const nvtxRangeId_t load = nvtxRangeStartA("load");
  std::jthread([&] { nvtxRangeEnd(load); }).join();
  pop_in_library();
  std::printf(" %d\n", nvtxRangePop());
}

void domains() {
  nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  nvtxDomainNameCategoryA(domain, 7, "sparse");
  nvtxEventAttributes_t step = event(nullptr);
  step.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  step.message.registered = nvtxDomainRegisterStringA(domain, "step");
  step.category = 7;
  step.payloadType = NVTX_PAYLOAD_TYPE_DOUBLE;
  step.payload.dValue = 0.25;
  nvtxDomainRangePushEx(domain, &step);
  const nvtxEventAttributes_t converged = event("converged");
  nvtxDomainMarkEx(nvtxDomainCreateA("solver"), &converged);
  nvtxRangePushA("outlasts");
  nvtxDomainRangePop(domain);
  nvtxRangePop();
  nvtxDomainDestroy(domain);
}

void threads() {
  nvtxInitialize(nullptr);
  std::vector<std::jthread> all(4);
  for (std::jthread& thread : all) {
    thread = std::jthread([] {
      for (int i = 0; i < 1000; ++i) {
        const nvtxEventAttributes_t work = event("work");
        nvtxDomainHandle_t domain = nvtxDomainCreateA("pool");
        nvtxDomainRangePushEx(domain, &work);
        nvtxRangeEnd(nvtxRangeStartA("job"));
        nvtxDomainRangePop(domain);
      }
    });
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)()> scenarios{
      {"plain", plain}, {"domains", domains}, {"threads", threads}};
  if (argc != 2 || !scenarios.contains(argv[1])) return 2;
  scenarios.at(argv[1])();
}
