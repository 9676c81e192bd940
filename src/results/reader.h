/* SPDX-License-Identifier: GPL-2.0-only */
/* From one object of the JSON results to its part of a stored run. */
#ifndef RESULTS_READER_H
#define RESULTS_READER_H

#include "results/stored_run.h"

/* After an error the getters go on with defaults, so callers check only once. */
struct reader {
	struct stored_run *run;
	struct json_object *object;
	unsigned int line;
	const char *error;
	bool begun;
};

/* Returns whether the object comes before the run's ending. */
bool reader_take_object(struct reader *in);
void reader_refuse(struct reader *in, const char *key, const char *why);

#endif
