/* SPDX-License-Identifier: GPL-2.0-only */
/* The values of the attr's fields, and the "ioctl" requests, by their uapi names. */
#ifndef OBSERVE_ATTR_NAMES_H
#define OBSERVE_ATTR_NAMES_H

#include "observe/attr.h"

/* Looks up a name without its prefix. Those of "config" are the software events. */
bool attr_value_named(const char *field, const char *name, u64 *value);
/* Appends the names of @value, or else its number. */
void attr_value_describe(const char *field, u64 value, struct strbuf *out);

/* Appends the fields that are not 0, with the type and config in any case. */
void attr_describe(const struct perf_event_attr *attr, struct strbuf *out);

#endif
