/* SPDX-License-Identifier: GPL-2.0-only */
/* One result for each case, for the views that speak only when a run has ended. */
#ifndef REPORT_DIGEST_H
#define REPORT_DIGEST_H

#include "report/report.h"

/* From the best to the worst. */
enum standing {
	STANDING_NOT_RUN,
	STANDING_SKIPPED,
	STANDING_PASSED,
	STANDING_KNOWN, /* a known bug, whether it is excused or not */
	STANDING_NEW, /* any other failure */
};

struct case_digest {
	enum standing standing;
	struct result worst; /* the first such, of its repeats */
	unsigned int failures;
};

/* Cases that skipped for one reason. */
struct skip_cause {
	const struct result *first;
	size_t nr;
};

struct digest {
	struct case_digest *cases; /* in the order of the plan */
	size_t nr;
};

void digest_init(struct digest *digest, const struct plan *plan);
void digest_add(struct digest *digest, const struct result *result);
size_t digest_count(const struct digest *digest, enum standing standing);
/* The commonest first, in an array to free. */
struct skip_cause *digest_skip_causes(const struct digest *digest, size_t *nr);
void digest_release(struct digest *digest);

/* What would let a skipped case run, or NULL. */
const char *skip_remedy(const struct result *result);
/* A few lines on what went wrong outside the cases. */
void add_setbacks(struct strbuf *out, const struct ending *ending);

#endif
