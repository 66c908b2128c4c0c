#version 450
// How much each pixel differs from those to its right and below. The image wraps at its borders.

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Source { int source[]; };
layout(binding = 1) writeonly buffer Target { int target[]; };

void main() {
  const uvec2 size = gl_NumWorkGroups.xy * gl_WorkGroupSize.xy;
  const uvec2 here = gl_GlobalInvocationID.xy;
  const uvec2 next = (here + 1) % size;
  const int value = source[here.y * size.x + here.x];
  target[here.y * size.x + here.x] = abs(source[here.y * size.x + next.x] - value) +
                                     abs(source[next.y * size.x + here.x] - value);
}
