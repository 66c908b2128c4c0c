# An installation can be moved: every part finds the others by a path relative to itself. That is
# also why the folder is `lib` on every distribution. Capture libraries install themselves.
include(CMakePackageConfigHelpers)

set(libraries skein skein-tracy)
if(SKEIN_BUILD_TOOLS)
  list(APPEND libraries skein-io)
endif()
install(TARGETS ${libraries} EXPORT skein LIBRARY DESTINATION lib)
install(DIRECTORY ../include/skein DESTINATION include)

install(EXPORT skein NAMESPACE skein:: FILE skein-targets.cmake DESTINATION lib/cmake/skein)
write_basic_package_version_file(skein-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES skein-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/skein-config-version.cmake
        DESTINATION lib/cmake/skein)
install(FILES fetched-tracy.cmake DESTINATION lib/cmake/skein/tracy RENAME CMakeLists.txt)

foreach(package ${libraries})
  configure_file(${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${package}.pc DESTINATION lib/pkgconfig)
endforeach()

if(NOT SKEIN_BUILD_TOOLS)
  return()
endif()

# Unlike a RUNPATH, an RPATH also serves the needs of the libraries that it finds.
set_target_properties(skein_cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib/skein/libraries)
target_link_options(skein_cli PRIVATE LINKER:--disable-new-dtags)
target_link_options(skein-io PRIVATE LINKER:--disable-new-dtags)
install(TARGETS skein_cli RUNTIME DESTINATION bin)

install(FILES completions/skein.bash DESTINATION share/bash-completion/completions RENAME skein)
install(FILES completions/skein.zsh DESTINATION share/zsh/vendor-completions RENAME _skein)
install(FILES completions/skein.fish DESTINATION share/fish/vendor_completions.d)
install(FILES ../README.md ../CHANGELOG.md ../CONTRIBUTING.md ../LICENSE
        DESTINATION share/doc/skein)
install(FILES ../LICENSE DESTINATION share/doc/skein RENAME copyright)
install(DIRECTORY ../docs DESTINATION share/doc/skein)

if(NOT SKEIN_SANITIZE AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  add_custom_command(OUTPUT skein.1.gz
    COMMAND skein_cli manual > skein.1
    COMMAND gzip -9nf skein.1
    DEPENDS skein_cli)
  add_custom_target(skein_manual ALL DEPENDS skein.1.gz)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/skein.1.gz DESTINATION share/man/man1)
endif()

if(TARGET skein_python_package)
  add_executable(skein_wheel_launcher wheel/launcher.c)
  set_target_properties(skein_wheel_launcher PROPERTIES
    OUTPUT_NAME skein RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/wheel)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(packages.cmake)
endif()
