skein_library(masking GUEST SOURCES names.cpp scanner.cpp)
