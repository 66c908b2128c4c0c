# An installation can be moved: every part finds the others by a path relative to itself. That is
# also why the folder is `lib` on every distribution. Capture libraries install themselves.
include(CMakePackageConfigHelpers)

install(TARGETS skein skein-io skein-tracy EXPORT skein LIBRARY DESTINATION lib)
install(DIRECTORY include/skein DESTINATION include)
set_target_properties(skein_cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS skein_cli RUNTIME DESTINATION bin)

install(EXPORT skein NAMESPACE skein:: FILE skein-targets.cmake DESTINATION lib/cmake/skein)
write_basic_package_version_file(skein-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/skein-config.cmake ${PROJECT_BINARY_DIR}/skein-config-version.cmake
        DESTINATION lib/cmake/skein)

foreach(package skein skein-io skein-tracy)
  configure_file(cmake/${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION lib/pkgconfig)
endforeach()
