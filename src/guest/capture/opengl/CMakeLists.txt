if(NOT SKEIN_GLVND_INCLUDE_DIR)
  message(STATUS "Leaving out the source opengl: it needs libglvnd-dev")
  return()
endif()
skein_probe(${SKEIN_GLVND_INCLUDE_DIR})

# Preloaded into every process of a recording, sanitized or not, so it needs nothing but libc.
skein_source(opengl SOURCES preload.cpp EXPORTS __glDispatchInit USES ${CMAKE_DL_LIBS})
target_compile_options(skein_opengl PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(skein_opengl PRIVATE -fno-sanitize=all)

skein_source(opengl-hooks
  SOURCES context.cpp driver.cpp hooks.cpp programs.cpp timer.cpp vendors.cpp window_system.cpp
          zones.cpp
  EXPORTS skein_extension_calls skein_opengl_wrap_vendor
  USES skein_capture)
target_include_directories(skein_opengl-hooks SYSTEM PRIVATE ${SKEIN_GLVND_INCLUDE_DIR})
# Xlib's macros, such as None and Status, must stay out of the files that do not expect them.
set_source_files_properties(vendors.cpp window_system.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
