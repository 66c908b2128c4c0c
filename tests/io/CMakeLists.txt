skein_test(library
  SOURCES arrow_test.cpp every_field.cpp input_test.cpp reader_test.cpp reference_test.cpp
          writer_test.cpp
  USES skein::io skein_test_judges RUNS skein-read-trace skein-write-trace)
