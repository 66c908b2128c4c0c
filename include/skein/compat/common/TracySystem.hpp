// Where programs look for tracy::SetThreadName().
#include "../tracy/Tracy.hpp"
