// Go's tool, for the tests that need it.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace skein::test {

// The one that the scripts install, or else that of the PATH.
inline std::string go_tool() {
  const char* provided = std::getenv("SKEIN_GO");
  return provided != nullptr && std::filesystem::exists(provided) ? provided : "go";
}

}  // namespace skein::test

#define REQUIRE_GO() REQUIRE_TOOL(go_tool() != "go" || on_path("go"), "Go")
