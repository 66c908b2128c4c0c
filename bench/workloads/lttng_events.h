// A zone for LTTng, as small as it can be. LTTng includes this file several times over.
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER skein_bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng_events.h"

#if !defined(SKEIN_BENCH_LTTNG_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define SKEIN_BENCH_LTTNG_EVENTS_H

#include <lttng/tracepoint.h>

// NOLINTBEGIN: what these expand to is LTTng's code.
LTTNG_UST_TRACEPOINT_EVENT(skein_bench, begin, LTTNG_UST_TP_ARGS(uint32_t, site),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint32_t, site, site)))
LTTNG_UST_TRACEPOINT_EVENT(skein_bench, end, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())
// NOLINTEND

#endif

#include <lttng/tracepoint-event.h>
