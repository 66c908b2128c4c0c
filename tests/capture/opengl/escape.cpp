// opengl_escape PROGRAM...: runs it on a display of its own, and presses Escape in its window,
// which is the only way to end glxgears in good order.
#include <X11/Xlib.h>
#include <X11/keysym.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
  Display* const display = XOpenDisplay(nullptr);
  if (argc < 2 || display == nullptr) return 2;
  XSelectInput(display, DefaultRootWindow(display), SubstructureNotifyMask);
  XSync(display, False);
  const pid_t child = fork();
  if (child == 0) {
    execvp(argv[1], argv + 1);
    _exit(127);
  }
  int status = 0;
  XEvent event{};
  while (XCheckTypedEvent(display, MapNotify, &event) == False) {
    if (waitpid(child, &status, WNOHANG) != 0) return 3;
    usleep(10'000);
  }
  const Window window = event.xmap.window;

  // Its middle is black until it has drawn a gear.
  for (bool has_drawn = false; !has_drawn; usleep(100'000)) {
    XImage* const row = XGetImage(display, window, 0, 150, 300, 1, AllPlanes, ZPixmap);
    for (int x = 0; x < row->width; ++x) has_drawn |= (row->f.get_pixel(row, x, 0) & 0xffffff) != 0;
    row->f.destroy_image(row);
  }
  event.xkey = {
      .type = KeyPress, .window = window, .keycode = XKeysymToKeycode(display, XK_Escape)};
  XSendEvent(display, window, False, KeyPressMask, &event);
  XSync(display, False);
  waitpid(child, &status, 0);
  return status == 0 ? 0 : 1;
}
