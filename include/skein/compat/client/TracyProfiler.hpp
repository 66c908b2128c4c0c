// Where programs look for tracy::StartupProfiler().
#include "../tracy/Tracy.hpp"
