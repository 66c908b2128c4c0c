// plugin_host LIBRARY: loads it, calls it and unloads it, three times. It does not link libskein.
#include <dlfcn.h>

#include <cstdio>

int main(int argc, char** argv) {
  for (int round = 0; round < 3 && argc == 2; ++round) {
    void* library = dlopen(argv[1], RTLD_NOW);
    if (library == nullptr) {
      std::puts(dlerror());
      return 1;
    }
    reinterpret_cast<void (*)()>(dlsym(library, "work"))();
    dlclose(library);
    if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != nullptr) std::puts("still loaded");
  }
}
