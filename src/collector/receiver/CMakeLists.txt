skein_library(receiver
  SOURCES content.cpp forwarder.cpp http1.cpp http2.cpp listener.cpp protocol.cpp receiver.cpp
          routes.cpp sender.cpp span_intake.cpp
  USES skein_otlp)
target_link_libraries(skein_receiver PRIVATE PkgConfig::nghttp2 ${CMAKE_DL_LIBS})
target_include_directories(skein_receiver SYSTEM PRIVATE ${SKEIN_CURL_INCLUDE_DIR})
