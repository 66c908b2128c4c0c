# Each file of Python is one test here. A sanitized build has no package.
if(SKEIN_SANITIZE)
  return()
endif()

# python_test(NAME FILE PYTHON): `run` explains the last.
function(python_test name file python)
  add_test(NAME PythonPackage.${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${python} ${file})
  set_tests_properties(PythonPackage.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

foreach(version oldest newest)
  python_test(Recording.${version} recording_test.py ${version})
  python_test(Reading.${version} reading_test.py ${version})
endforeach()
python_test(DataFrames data_frames_test.py data-frames)
python_test(Wheel wheel_test.py data-frames)
