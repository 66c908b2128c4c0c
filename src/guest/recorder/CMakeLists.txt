add_library(skein SHARED
  activities.cpp api.cpp environment.cpp extension.cpp family.cpp fibers.cpp lane.cpp
  launch_stacks.cpp
  lifecycle.cpp memory.cpp modules.cpp pauses.cpp payload.cpp process.cpp python_stack.cpp
  readable_stack.cpp request.cpp sampling.cpp session.cpp source.cpp spawn.cpp
  stacks.cpp traceparent.cpp)
add_library(skein::skein ALIAS skein)
target_include_directories(skein PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                        $<INSTALL_INTERFACE:include>)
target_compile_features(skein INTERFACE cxx_std_17)
target_link_libraries(skein PRIVATE skein_live skein_masking skein_unwind Threads::Threads
                                    ${CMAKE_DL_LIBS})
set_target_properties(skein PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1 UNITY_BUILD OFF
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The same library under the names of Tracy's headers.
add_library(skein-tracy INTERFACE)
add_library(skein::tracy ALIAS skein-tracy)
set_target_properties(skein-tracy PROPERTIES EXPORT_NAME tracy)
foreach(folder include/skein/compat include/skein/compat/tracy)
  target_include_directories(skein-tracy INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${folder}> $<INSTALL_INTERFACE:${folder}>)
endforeach()
target_compile_definitions(skein-tracy INTERFACE TRACY_ENABLE)
target_link_libraries(skein-tracy INTERFACE skein)

# A guest needs only libc. It also stays loaded, since threads hold pointers into it.
target_compile_options(skein PRIVATE -fno-exceptions -fno-rtti -fno-threadsafe-statics)
target_link_options(skein PRIVATE LINKER:--as-needed LINKER:-z,nodelete LINKER:-z,now
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# TLS descriptors come close to initial-exec, which can make dlopen fail. aarch64 always has them.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mtls-dialect=gnu2 SKEIN_HAS_TLS_DESCRIPTORS)
if(SKEIN_HAS_TLS_DESCRIPTORS)
  target_compile_options(skein PRIVATE -mtls-dialect=gnu2)
endif()
# Prefetching for a write; a processor that lacks the instruction ignores it.
check_cxx_compiler_flag(-mprfchw SKEIN_HAS_PREFETCHW)
if(SKEIN_HAS_PREFETCHW)
  target_compile_options(skein PRIVATE -mprfchw)
endif()
