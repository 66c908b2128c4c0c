// Asks a slow server, whose port is in SERVER_PORT, for the same price again and again. The fix
// asks once.
#include <netinet/in.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "ordinary.hpp"

[[gnu::noinline]] bool fetch_price(int server) {
  std::array<char, 64> answer{};
  return send(server, "price\n", 6, 0) == 6 && recv(server, answer.data(), answer.size(), 0) > 0;
}

int main(int argc, char** argv) {
  const bool fixed = is_fixed(argc, argv);
  const Housekeeping housekeeping;
  const char* port = std::getenv("SERVER_PORT");
  if (port == nullptr) return 1;
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(static_cast<uint16_t>(std::atoi(port))),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return 1;
  for (int quote = 0; quote < 60; ++quote) {
    if ((!fixed || quote == 0) && !fetch_price(server)) return 1;
    handle_batches(13);
  }
}
