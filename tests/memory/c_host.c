// A C program that prints what the function `enter` of each plugin gives.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    int (*enter)(void) = NULL;
    *(void**)&enter = dlsym(dlopen(argv[i], RTLD_NOW), "enter");
    printf("%d\n", enter());
  }
}
