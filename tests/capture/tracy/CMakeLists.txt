# One program, built against Skein, against Tracy, and against neither.
function(tracy_engine name)
  add_executable(${name} engine.cpp engine_part.c)
  target_link_libraries(${name} PRIVATE vulkan_gpu ${ARGN})
  add_dependencies(tracy_test ${name})
endfunction()

add_executable(tracy_jobs jobs.c)
target_link_libraries(tracy_jobs PRIVATE skein::tracy Threads::Threads)
target_compile_definitions(tracy_jobs PRIVATE TRACY_FIBERS _GNU_SOURCE)

skein_test(tracy SOURCES jobs_test.cpp tracy_test.cpp USES skein_test_vulkan RUNS tracy_jobs)
tracy_engine(engine_on_skein skein::tracy)
tracy_engine(engine_by_hand skein::tracy)
target_compile_definitions(engine_on_skein PRIVATE HAS_MANUAL_SCOPES)
target_compile_definitions(engine_by_hand PRIVATE TRACY_DELAYED_INIT TRACY_MANUAL_LIFETIME
                                                  TRACY_VK_USE_SYMBOL_TABLE HAS_MANUAL_SCOPES)
tracy_engine(engine_on_nothing)
target_include_directories(engine_on_nothing PRIVATE ${PROJECT_SOURCE_DIR}/include/skein/compat)

if(TRACY_LIBRARY AND TRACY_INCLUDE_DIR AND NOT SKEIN_SANITIZE)
  tracy_engine(engine_on_tracy ${TRACY_LIBRARY})
  target_include_directories(engine_on_tracy SYSTEM PRIVATE ${TRACY_INCLUDE_DIR})
  target_compile_definitions(engine_on_tracy PRIVATE TRACY_ENABLE)
  target_compile_options(engine_on_tracy PRIVATE -w)
  set_target_properties(engine_on_tracy PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
