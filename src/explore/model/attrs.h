/* SPDX-License-Identifier: GPL-2.0-only */
/* The attr of a step that opens an event. */
#ifndef EXPLORE_MODEL_ATTRS_H
#define EXPLORE_MODEL_ATTRS_H

#include <linux/perf_event.h>

#include "arch/arch.h"
#include "explore/model/step.h"
#include "util/strbuf.h"

/* Each task maps this page, so that an exec does not move the watched words. */
#define WATCHED_PAGE 0x10000000UL
/* arm64 may report an access anywhere in the same 64 bytes as a hit. */
#define WATCHED_WORD(nth) (WATCHED_PAGE + 128 * (nth))

#define KPROBED_FUNCTION ARCH_SYSCALL_PREFIX "umask"
#define SCARCE_CONFIG 1
/* Above any kernel.perf_event_max_sample_rate, which is an int. */
#define TOO_FREQUENT (1LL << 32)

/* The caller adds what depends on the machine: a PMU's type, or an id or place. */
struct perf_event_attr step_attr(const struct step *step);
/* What sets it apart from any other, as the initialisers of C. */
void step_attr_print(const struct step *step, struct strbuf *out);

#endif
