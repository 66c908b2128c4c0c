# The Python package. The headers of any CPython from 3.10 on make a module that all of them load.
if(NOT CMAKE_CROSSCOMPILING AND NOT SKEIN_SANITIZE)
  find_path(SKEIN_PYTHON_INCLUDE_DIR Python.h
            PATH_SUFFIXES python3.10 python3.11 python3.12 python3.13 python3.14)
endif()
if(NOT SKEIN_PYTHON_INCLUDE_DIR)
  message(STATUS "Leaving out the Python package: it needs python3-dev, and no sanitizer")
  return()
endif()

# Where Debian's Python looks. It lies as deep in its prefix as a venv's site-packages.
set(package lib/python3/dist-packages/skein)

add_library(skein_python_package MODULE
  native/arguments.cpp native/events.cpp native/module.cpp native/requests.cpp native/rows.cpp
  native/sessions.cpp native/sites.cpp native/streams.cpp native/zones.cpp)
target_include_directories(skein_python_package PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(skein_python_package SYSTEM PRIVATE ${SKEIN_PYTHON_INCLUDE_DIR})
target_compile_definitions(skein_python_package PRIVATE Py_LIMITED_API=0x030A0000)
target_link_libraries(skein_python_package PRIVATE skein)
# It needs only libc, so that it brings no C++ library into a process ahead of the program's own.
target_compile_options(skein_python_package PRIVATE
  -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-plt)
target_link_options(skein_python_package PRIVATE LINKER:--as-needed)
# libskein's folder after `pip install --target`, from a wheel in a venv, and in an installation.
set_target_properties(skein_python_package PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${package}
  INSTALL_RPATH "$ORIGIN/../libexec/skein/lib;$ORIGIN/../../../../libexec/skein/lib;$ORIGIN/../../.."
  BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(skein_python_package skein_cli)
install(TARGETS skein_python_package LIBRARY DESTINATION ${package})

foreach(file __init__.py __main__.py _command.py _errors.py _functions.py _native.pyi _reports.py
             _requests.py _sessions.py _suspension.py _tables.py _traces.py py.typed)
  configure_file(skein/${file} ${PROJECT_BINARY_DIR}/${package}/${file} COPYONLY)
  install(FILES skein/${file} DESTINATION ${package})
endforeach()
