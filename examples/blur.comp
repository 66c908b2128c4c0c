#version 450
// The mean of each pixel's 3 x 3 neighbourhood. The image wraps at its borders.

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Source { int source[]; };
layout(binding = 1) writeonly buffer Target { int target[]; };

void main() {
  const uvec2 size = gl_NumWorkGroups.xy * gl_WorkGroupSize.xy;
  const uvec2 here = gl_GlobalInvocationID.xy;
  int sum = 0;
  for (uint i = 0; i < 9; ++i) {
    const uvec2 at = (here + size + uvec2(i % 3, i / 3) - 1) % size;
    sum += source[at.y * size.x + at.x];
  }
  target[here.y * size.x + here.x] = sum / 9;
}
