# Other people's programs cannot simply load a sanitized build of the source, and Mesa leaks.
if(SKEIN_SANITIZE)
  return()
endif()

add_executable(opengl_workload workload.cpp)
target_link_libraries(opengl_workload PRIVATE EGL OpenGL Threads::Threads)
add_executable(opengl_escape escape.cpp)
target_link_libraries(opengl_escape PRIVATE X11)
add_executable(opengl_tracy_engine tracy_engine.cpp)
target_link_libraries(opengl_tracy_engine PRIVATE EGL OpenGL skein::tracy)

skein_test(opengl SOURCES opengl_test.cpp USES skein_test_capture
           RUNS opengl_escape opengl_tracy_engine opengl_workload)
