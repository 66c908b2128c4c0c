find_package(Vulkan QUIET)
find_program(SKEIN_GLSLANG glslangValidator)

# skein_shaders(TARGET file...)
# Compiles each GLSL file to a list of SPIR-V words, which TARGET includes as "FILE.inc".
function(skein_shaders target)
  foreach(shader ${ARGN})
    set(words ${CMAKE_CURRENT_BINARY_DIR}/${shader}.inc)
    add_custom_command(OUTPUT ${words} DEPENDS ${shader}
      COMMAND ${SKEIN_GLSLANG} --quiet -V -x -o ${words} ${CMAKE_CURRENT_SOURCE_DIR}/${shader})
    target_sources(${target} PRIVATE ${words})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
