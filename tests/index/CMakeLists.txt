skein_test(index SOURCES cache_test.cpp growth_test.cpp queries_test.cpp support.cpp tables_test.cpp
           USES skein_test_view)
skein_test(index_threads SOURCES support.cpp threads_test.cpp USES skein_test_answers
           LABEL concurrent)
