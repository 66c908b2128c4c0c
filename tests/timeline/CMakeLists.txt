skein_test(timeline SOURCES anchor_index_test.cpp cut_test.cpp sample_cut_test.cpp timeline_test.cpp
           USES skein_test_scripted RUNS skein_cli)
skein_test(read_ahead SOURCES read_ahead_test.cpp USES skein_model LABEL concurrent)
