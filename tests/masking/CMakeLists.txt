skein_test(masking SOURCES masking_test.cpp USES skein_model)
