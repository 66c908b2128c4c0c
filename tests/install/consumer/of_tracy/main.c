#include <tracy/TracyC.h>

int main(void) {
  TracyCFiberEnter("loader");
  TracyCZone(zone, 1);
  TracyCZoneEnd(zone);
  TracyCFiberLeave;
  return 0;
}
