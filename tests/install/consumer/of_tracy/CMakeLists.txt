# A project in C that fetches Tracy, and knows nothing of Skein. Its address leads nowhere.
cmake_minimum_required(VERSION 3.22)
project(game LANGUAGES C)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

include(FetchContent)
set(TRACY_FIBERS ON CACHE BOOL "")
FetchContent_Declare(tracy GIT_REPOSITORY file:///nowhere/tracy.git)
FetchContent_MakeAvailable(tracy)

add_executable(game main.c)
target_link_libraries(game PRIVATE Tracy::TracyClient)
