skein_library(jaeger SOURCES formats.cpp reader.cpp USES skein_otlp)
