skein_test(render SOURCES table_test.cpp USES skein_render)
