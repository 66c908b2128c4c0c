#include <tracy/TracyC.h>

int decode_audio(int samples); /* NOLINT(misc-use-internal-linkage): engine.cpp calls it */

int decode_audio(int samples) {
  TracyCZoneN(zone, "audio", 1);
  TracyCZoneValue(zone, 48000);
  TracyCPlot("volume", 0.5);
  TracyCZoneEnd(zone);
  return 2 * samples;
}
