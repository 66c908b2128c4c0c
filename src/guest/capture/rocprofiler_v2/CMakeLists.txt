# rocprofv2 changes what it sends to a plugin that has "json" in its file's name.
skein_library(plugin SOURCES base_name.cpp host.cpp markers.cpp plugin.cpp settings.cpp
                      translator.cpp
              USES skein_ctf skein_hip_parameters skein_timeline ${CMAKE_DL_LIBS})
skein_source(rocprofiler-chrome SOURCES chrome_output.cpp entry_points.cpp
             EXPORTS rocprofiler_plugin_* USES skein_plugin skein_chrome skein_flame)
skein_source(rocprofiler-ctf SOURCES ctf_output.cpp entry_points.cpp
             EXPORTS rocprofiler_plugin_* USES skein_plugin)
