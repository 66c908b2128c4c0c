#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Cells { uint cells[]; };

void main() {
  uint x = cells[gl_LocalInvocationID.x] | 1;
  for (int i = 0; i < 230; ++i) {
    x ^= x << 13;
    x ^= x >> 7;
    x ^= x << 17;
  }
  cells[gl_LocalInvocationID.x] = x;
}
