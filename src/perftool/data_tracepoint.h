/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFTOOL_DATA_TRACEPOINT_H
#define PERFTOOL_DATA_TRACEPOINT_H

#include "perftool/data_file.h"

/* The formats of the tracepoints of @file, or NULL if it has none. */
struct strbuf *encode_tracing_data(const struct data_file *file);

#endif
