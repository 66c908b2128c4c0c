# Preloaded into every process, so it needs only libc and libskein. A sanitizer has its own malloc.
set(CMAKE_UNITY_BUILD OFF)
skein_source(heap SOURCES malloc.cpp operators.cpp python_arenas.cpp sampler.cpp
  EXPORTS malloc calloc realloc reallocarray free free_sized free_aligned_sized posix_memalign
          aligned_alloc memalign valloc pvalloc _Zn[wa]* _Zd[la]*
  USES skein ${CMAKE_DL_LIBS})
target_include_directories(skein_heap PRIVATE ${PROJECT_SOURCE_DIR}/src/guest)
target_compile_options(skein_heap PRIVATE -fno-exceptions -fasynchronous-unwind-tables
  -fno-threadsafe-statics -ftls-model=initial-exec -fno-sanitize=all)
if(SKEIN_SANITIZE)
  target_compile_definitions(skein_heap PRIVATE SKEIN_SANITIZED)
endif()
target_link_options(skein_heap PRIVATE -fno-sanitize=all LINKER:-z,now LINKER:-z,separate-code)
