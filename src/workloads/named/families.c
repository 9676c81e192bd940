// SPDX-License-Identifier: GPL-2.0-only
/* Workloads in which each task has a name and a function of its own. */
#include <errno.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workloads/named/entries.h"
#include "workloads/named/knobs.h"

/* Global, so that they outlast strip. */
int context_switch_loop_proc1(int peer);
int context_switch_loop_proc2(int peer);

static volatile u64 tally;

__attribute__((always_inline)) static inline int rally(int peer, bool serves)
{
	char ball = 0;

	for (u64 stroke = !serves; stroke < 2 * named_nr_loops + !serves;
	     stroke++) {
		if ((stroke % 2 ? recv(peer, &ball, 1, 0) :
				  send(peer, &ball, 1, MSG_NOSIGNAL)) != 1)
			return -EPIPE;
		tally = tally + stroke;
	}
	return 0;
}

OWN_SYMBOL int context_switch_loop_proc1(int peer)
{
	return rally(peer, false);
}

OWN_SYMBOL int context_switch_loop_proc2(int peer)
{
	return rally(peer, true);
}

OWN_SYMBOL int context_switch_loop(void)
{
	int ends[2], status, err;
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return -errno;
	child = fork();
	if (child < 0)
		return -errno;
	close(ends[!child]);
	prctl(PR_SET_NAME, child ? "proc2" : "proc1");
	if (!child)
		_exit(!!context_switch_loop_proc1(ends[0]));
	err = context_switch_loop_proc2(ends[1]);
	close(ends[1]);
	if (waitpid(child, &status, 0) < 0)
		return -errno;
	return err ?: status ? -EINTR : 0;
}

#define THREAD_BODY(nth)                                                       \
	static OWN_SYMBOL void *named_threads_thread##nth(void *unused UNUSED) \
	{                                                                      \
		prctl(PR_SET_NAME, "thread" #nth);                             \
		for (u64 left = named_nr_loops; left; left--)                  \
			tally = tally + (nth);                                 \
		return NULL;                                                   \
	}
#define BODY(nth) named_threads_thread##nth

/* clang-format off */
THREAD_BODY(1) THREAD_BODY(2) THREAD_BODY(3) THREAD_BODY(4) THREAD_BODY(5)
THREAD_BODY(6) THREAD_BODY(7) THREAD_BODY(8) THREAD_BODY(9) THREAD_BODY(10)
THREAD_BODY(11) THREAD_BODY(12) THREAD_BODY(13) THREAD_BODY(14) THREAD_BODY(15)
THREAD_BODY(16) THREAD_BODY(17) THREAD_BODY(18) THREAD_BODY(19) THREAD_BODY(20)
THREAD_BODY(21) THREAD_BODY(22) THREAD_BODY(23) THREAD_BODY(24) THREAD_BODY(25)

static void *(*const bodies[NAMED_THREADS_MAX])(void *) = {
	BODY(1), BODY(2), BODY(3), BODY(4), BODY(5), BODY(6), BODY(7),
	BODY(8), BODY(9), BODY(10), BODY(11), BODY(12), BODY(13), BODY(14),
	BODY(15), BODY(16), BODY(17), BODY(18), BODY(19), BODY(20), BODY(21),
	BODY(22), BODY(23), BODY(24), BODY(25),
};
/* clang-format on */

OWN_SYMBOL int named_threads(void)
{
	pthread_t threads[NAMED_THREADS_MAX];
	size_t nr = 0;
	int err = 0;

	while (!err && nr < named_nr_threads) {
		err = pthread_create(&threads[nr], NULL, bodies[nr], NULL);
		nr += !err;
	}
	while (nr)
		pthread_join(threads[--nr], NULL);
	return -err;
}
