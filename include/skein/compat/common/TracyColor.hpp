// Where programs look for tracy::Color.
#include "../tracy/Tracy.hpp"
