// Prints the microseconds that a thread takes to launch an empty kernel, and to launch one and wait for it.
#include <chrono>
#include <cstdio>

__global__ void empty() {}

static double micros_of(int count, bool waits) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) {
    empty<<<1, 1>>>();
    if (waits) cudaDeviceSynchronize();
  }
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return time.count() / count;
}

int main() {
  micros_of(100, true);
  const double launch = micros_of(200'000, false);
  std::printf("%f %f\n", launch, micros_of(50'000, true));
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
