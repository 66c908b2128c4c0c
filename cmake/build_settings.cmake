set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The sources of a target are compiled several at a time, since most of a source's time goes to
# templates that its neighbours need too. Names local to a file must thus differ within a target.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
endif()

# The build tree has the layout of an installation, so `skein` finds its parts the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC 12 warns about a correct "text" + std::string
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options(-Wno-deprecated-declarations)  # it blames std::stable_sort of libstdc++ 12
endif()
if(SKEIN_WERROR)
  add_compile_options(-Werror)
endif()
if(SKEIN_SANITIZE)
  add_compile_options(-fsanitize=${SKEIN_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SKEIN_SANITIZE})
endif()
if(SKEIN_SANITIZE STREQUAL "address,undefined" AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # ASan finds an access through a null pointer or past an object by itself.
  add_compile_options(-fno-sanitize=null,object-size
                      -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/sanitizer_exceptions.txt)
  # Inlining only the smallest functions saves a quarter of the build, and leaves out no check.
  add_compile_options("SHELL:-mllvm -inline-threshold=20")
endif()
# GCC shares this runtime by default. Only then can a program that lacks it load our libraries.
if(SKEIN_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  execute_process(
    COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(GET runtime PARENT_PATH runtime_folder)
  add_link_options(-shared-libasan LINKER:-rpath,${runtime_folder})
endif()

if(SKEIN_BUILD_FUZZER)
  # Counting the depth of the stack takes a kind of thread-local storage that dlopen may refuse.
  set(skein_fuzzer_options -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth)
endif()

# skein_library(NAME [GUEST] SOURCES file... [USES target...])
# One folder of src/ as the static library skein_NAME, which links only against what it USES.
# A GUEST is linked into libskein, and so may need nothing but libc.
function(skein_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GUEST" "" "SOURCES;USES")
  add_library(skein_${name} STATIC ${arg_SOURCES})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  # Headers are named from within their group, so a group that is not linked cannot be included.
  string(REGEX MATCH "^src(/(guest|common|offline))?" group ${folder})
  target_include_directories(skein_${name} PUBLIC ${PROJECT_SOURCE_DIR}/${group})
  target_link_libraries(skein_${name} PUBLIC ${arg_USES})
  target_compile_options(skein_${name} PRIVATE ${skein_fuzzer_options})
  # With many sources at a time, GCC reaches its limit on inlining, and then calls even `==` of texts.
  if(NOT arg_GUEST AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(skein_${name} PRIVATE --param=inline-unit-growth=100)
  endif()
  if(arg_GUEST)
    target_compile_options(skein_${name} PRIVATE -fno-exceptions -fno-rtti)
  elseif(TARGET skein_headers)
    target_precompile_headers(skein_${name} REUSE_FROM skein_headers)
    target_link_libraries(skein_${name} PRIVATE fmt::fmt)
  endif()
endfunction()

# skein_folders_in(FILE VARIABLE)
# The folders that a file of SKEIN_FOLDER(name) lines lists, which the compiler also reads.
function(skein_folders_in file variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(STRINGS ${file} lines REGEX "^SKEIN_FOLDER")
  list(TRANSFORM lines REPLACE "^SKEIN_FOLDER\\(([a-z0-9_]+)\\).*" "\\1")
  set(${variable} ${lines} PARENT_SCOPE)
endfunction()
