// Uses <skein/new.hpp> and a pool of its own.
#include <cstdint>
#include <cstdio>
#include <skein/new.hpp>
#include <skein/skein.hpp>

namespace {

void* volatile kept;
const volatile size_t too_much = SIZE_MAX / 2;
int handler_calls = 0;

void expect(bool holds, const char* what) {
  if (!holds) std::puts(what);
}

void give_up_on_third_call() {
  if (++handler_calls == 3) std::set_new_handler(nullptr);
}

void check_failures() {
  constexpr std::align_val_t page{4096};
  expect(operator new(too_much, std::nothrow) == nullptr, "nothrow");
  expect(operator new[](too_much, page, std::nothrow) == nullptr, "aligned nothrow");
  std::set_new_handler(give_up_on_third_call);
  try {
    kept = operator new[](too_much);
    expect(false, "no exception");
  } catch (const std::bad_alloc&) {
    expect(handler_calls == 3, "handler");
  }
  std::set_new_handler([] { throw std::bad_alloc(); });
  expect(operator new(too_much, std::nothrow) == nullptr, "throwing handler");
}

}  // namespace

extern "C" [[gnu::noinline]] void use_every_form() {
  constexpr std::align_val_t page{4096};
  const auto aligned = [](void* block) {
    expect(reinterpret_cast<uintptr_t>(block) % 4096 == 0, "alignment");
    return kept = block;
  };
  operator delete(kept = operator new(0));
  operator delete(kept = operator new(1), 1);
  operator delete[](kept = operator new[](2));
  operator delete[](kept = operator new[](4), 4);
  operator delete(kept = operator new(8, std::nothrow), std::nothrow);
  operator delete[](kept = operator new[](16, std::nothrow), std::nothrow);
  operator delete(aligned(operator new(32, page)), page);
  operator delete(aligned(operator new(64, page)), 64, page);
  operator delete[](aligned(operator new[](128, page)), page);
  operator delete[](aligned(operator new[](256, page)), 256, page);
  operator delete(aligned(operator new(512, page, std::nothrow)), page, std::nothrow);
  operator delete[](aligned(operator new[](1024, page, std::nothrow)), page, std::nothrow);
}

extern "C" [[gnu::noinline]] void load_textures() {
  SKEIN_ZONE("load");
  SKEIN_ALLOC("textures", 0x1000, 4000);
  SKEIN_ALLOC("textures", 0x2000, 300);
  SKEIN_FREE("textures", 0x1000);
  SKEIN_FREE("textures", 0x1000);
  SKEIN_FREE("textures", 0x3000);
}

int main(int argc, char** /*argv*/) {
  use_every_form();
  load_textures();
  if (argc > 1) check_failures();
}
