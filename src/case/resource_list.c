// SPDX-License-Identifier: GPL-2.0-only
#include "attempt/attempt.h"
#include "case/optional_calls.h"
#include "case/resources.h"
#include "case/rings.h"

const struct need *const resource_needs[] = {
	&need_descriptors,   &need_locked_memory, &need_tasks, &need_file_size,
	&need_address_space, &need_sample_rate,	  &need_memfd, &need_madvise,
	&need_epoll,	     &need_flock,	  NULL,
};
