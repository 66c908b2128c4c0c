skein_test(tutorials SOURCES tutorials_test.cpp
           RUNS skein_cli skein_example skein_sources skein-example-server skein-example-client)
