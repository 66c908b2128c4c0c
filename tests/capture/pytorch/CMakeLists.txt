skein_test(pytorch SOURCES guest_test.cpp training_test.cpp work_test.cpp USES skein_test_capture
           nlohmann_json::nlohmann_json)
