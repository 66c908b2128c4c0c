// Launches a tiny kernel for each cell. The fix launches one for each row.
#include "device.hpp"

constexpr int cells_in_row = 2000;

[[gnu::noinline]] void update_cells(const Device& device) {
  for (int cell = 0; cell < cells_in_row; ++cell) {
    device.launch(1);
    CRUNCH(6);  // works out the next cell's arguments
  }
}

int main(int argc, char** argv) {
  const Housekeeping housekeeping;
  const Device device;
  for (int row = 0; row < 70; ++row) {
    if (is_fixed(argc, argv)) {
      device.launch(cells_in_row);
    } else {
      update_cells(device);
    }
    device.launch(device.smoothing, 6000);
    check(clFinish(device.queue));
  }
}
