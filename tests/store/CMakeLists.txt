skein_test(store SOURCES codec_test.cpp damage_test.cpp process_table_test.cpp
           USES skein_test_scripted)
