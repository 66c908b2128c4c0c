skein_test(receiver SOURCES receiver_test.cpp USES skein_receiver skein_test_trace
           RUNS requests_program)
