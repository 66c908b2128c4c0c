skein_library(rocprofv3 SOURCES entities.cpp formats.cpp reader.cpp USES skein_json skein_rocpd)
