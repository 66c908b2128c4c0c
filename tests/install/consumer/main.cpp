#include <skein/skein.hpp>

int main() {
  SKEIN_ZONE("zone from C++", skein::arg("answer", 42));
}
