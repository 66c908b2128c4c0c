skein_probe()

# A server that has the library built in is to be told why it has no requests.
skein_lurking_source(llama LIBRARY libllama.so PROGRAM llama-server
  SOURCES arrivals.cpp attach.cpp hooks.cpp slots.cpp)
