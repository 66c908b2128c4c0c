/* A trace's tables as Arrow C streams, for pyarrow and its like. It is part of
 * libskein-io, and needs no Arrow library. docs/reference/library.md is the manual. */
#ifndef SKEIN_TABLES_H
#define SKEIN_TABLES_H

#include <skein/abi.h>
#include <stddef.h>

/* NOLINTBEGIN(modernize-*): this header is also C. */
#ifdef __cplusplus
extern "C" {
#endif

/* Arrow's C stream interface defines it, and so does every library that can read one. */
struct ArrowArrayStream;

typedef struct skein_trace skein_trace;

/* Opens traces of any format that Skein reads, as one timeline. Null on failure. */
SKEIN_API skein_trace* skein_trace_open(const char* const* paths, size_t path_count);

/* Streams that were made of it stay valid. It accepts null. */
SKEIN_API void skein_trace_close(skein_trace* trace);

/* The tables count from 0. Null past the last. */
SKEIN_API const char* skein_table_name(size_t index);

/* Fills in a stream, which the caller must release. With a count of 0 it has all columns. Several
 * streams of one trace may be read at once, each by one thread at a time.
 * Returns 0, or EINVAL for an unknown table or column, or ENOMEM. */
SKEIN_API int skein_trace_table(const skein_trace* trace, const char* table,
                                const char* const* columns, size_t column_count,
                                struct ArrowArrayStream* stream);

/* The cause and the remedy of this thread's last failure here. It lasts until the next one. */
SKEIN_API const char* skein_trace_error(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
