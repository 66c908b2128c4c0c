"""The functions of libskein and of calls.cpp that the servers' adapters use.

Importing it loads the recorder, and raises OSError if the program has an older one.
"""

import ctypes
import os
from ctypes import c_bool, c_char_p, c_int, c_int64, c_uint32, c_uint64, c_void_p
from typing import Any

# These keep the GIL: they are brief, and a busy server's thread is slow to get it back.
_library = ctypes.PyDLL(
    os.path.join(os.path.dirname(os.path.dirname(__file__)), "libskein-serving.so")
)


def _function(name: str, result: Any, *parameters: Any) -> Any:
    function = _library["skein_" + name]
    function.restype, function.argtypes = result, parameters
    return function


reached = _function("serving_reached", None, c_char_p, ctypes.c_uint8)
finding = _function("source_finding", None, c_char_p, c_uint64, c_char_p)

begin = _function("serving_begin", c_void_p, c_char_p, c_char_p, c_char_p)
report_at = _function("request_report_at", None, c_void_p, c_int, c_char_p, c_int64)
report_tokens = _function("request_report_tokens", None, c_void_p, c_int, c_uint32)
report_tokens_at = _function(
    "request_report_tokens_at", None, c_void_p, c_int, c_uint32, c_int64
)
cancel = _function("request_cancel", None, c_void_p)
release = _function("request_release", None, c_void_p)

batch = _function(
    "serving_batch", c_uint64, c_char_p, ctypes.c_size_t, c_void_p, c_void_p, c_void_p
)
enter = _function("serving_enter", None, c_uint64, c_bool)
leave = _function("serving_leave", None)

# live::SourceStage
LOADED, FAILED, DELIVERING = range(3)

# skein_activity
REQUEST_START, QUEUE_START, COMPUTE_START = range(3)
COMPUTE_END, REQUEST_END = 5, 6
PROMPT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS, PREEMPT_START, PREEMPT_END = range(20, 25)


def text(value: str) -> bytes:
    return value.encode(errors="replace")
