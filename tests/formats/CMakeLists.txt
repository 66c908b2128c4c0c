add_executable(awkward_program awkward_program.cpp)
target_link_libraries(awkward_program PRIVATE skein::skein Threads::Threads)

skein_test_library(made SOURCES made_trace.cpp USES skein_test_support)

skein_test(formats
  SOURCES chrome/export_test.cpp chrome/writer_test.cpp lanes_test.cpp
  USES skein_chrome skein_test_made simdjson::simdjson
  RUNS awkward_program skein_cli skein_example skein_vulkan)

skein_test_library(judges SOURCES judges.cpp USES skein_test_scripted)

skein_test(imports
  SOURCES chrome/dialects_test.cpp chrome/reader_test.cpp corpus_test.cpp ctf/reader_test.cpp
          flame/reader_test.cpp import_test.cpp json/reader_test.cpp perfetto/reader_test.cpp
          rocpd/reader_test.cpp round_trip_test.cpp
  USES skein_test_judges)

skein_test(exports
  SOURCES agreement_test.cpp csv/writer_test.cpp ctf/writer_test.cpp flame/writer_test.cpp
          perfetto/writer_test.cpp rocpd/writer_test.cpp samples_test.cpp
  USES skein_test_judges skein_test_made nlohmann_json::nlohmann_json
  RUNS awkward_program skein_cli skein_example skein_vulkan)

skein_test(rocpd_threads SOURCES rocpd/threads_test.cpp USES skein_test_judges LABEL concurrent)

skein_test(profiles SOURCES profiles/pprof_test.cpp profiles/samplers_test.cpp
           USES skein_test_judges skein_test_answers RUNS skein_cli)

skein_test_library(foreign SOURCES foreign_samples.cpp USES skein_test_support)

skein_test(foreign
  SOURCES jaeger/reader_test.cpp lttng/helpers_test.cpp nsight/reader_test.cpp
          rocprofv3_csv/reader_test.cpp torch_memory/reader_test.cpp tracy_csv/reader_test.cpp
          xspace/reader_test.cpp
  USES skein_test_answers skein_test_foreign skein_test_judges
  RUNS skein_cli)
