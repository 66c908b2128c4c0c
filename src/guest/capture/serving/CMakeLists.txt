# What the adapters for Python's language-model servers share.
skein_source(serving SOURCES calls.cpp EXPORTS skein_serving_* USES skein_capture)
skein_python_files(_skein_adapter.py _skein_calls.py _skein_requests.py)
