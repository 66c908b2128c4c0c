#version 450
// Takes time in proportion to the number of groups, and counts how often it has been dispatched.

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint rounds = 1;
layout(binding = 0) buffer Data {
  uint dispatches;
  uint noise;
};

void main() {
  uint value = gl_GlobalInvocationID.x + 1;
  for (uint i = 0; i < rounds; ++i) value = value * 1664525u + 1013904223u;
  if (value == 0) noise = value;
  if (gl_GlobalInvocationID == uvec3(0)) atomicAdd(dispatches, 1);
}
