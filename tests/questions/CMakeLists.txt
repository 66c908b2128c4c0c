skein_test(questions SOURCES distribution_test.cpp kernel_families_test.cpp report_test.cpp
           USES skein_test_scripted)
