skein_test(base SOURCES output_test.cpp packed_column_test.cpp proc_files_test.cpp records_test.cpp
                        spill_sort_test.cpp text_test.cpp units_test.cpp
           USES simdjson::simdjson)
skein_test(worker SOURCES worker_test.cpp USES skein_base LABEL concurrent)
