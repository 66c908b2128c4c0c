/* The wheel's PREFIX/bin/skein, in place of a link to the command. A script of Python's would
 * change the signals and the variables that a recorded program inherits. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  static const char command[] = "/../libexec/skein/bin/skein";
  char path[PATH_MAX + sizeof command] = "";
  char* name = readlink("/proc/self/exe", path, PATH_MAX) > 0 ? strrchr(path, '/') : NULL;
  if (argc > 0 && name != NULL) {
    memcpy(name, command, sizeof command);
    execv(path, argv);
  }
  perror("skein: cannot run libexec/skein/bin/skein; install skein-profiler again");
  return 127;
}
