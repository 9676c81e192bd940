// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/proc.h"

#define PID_LEVELS_MAX 33

struct task {
	pid_t entry; /* its name in /proc */
	pid_t parent_entry;
	pid_t local; /* its id in our namespace, or 0 */
};

struct task_list {
	struct task *tasks;
	size_t nr;
};

void pid_list_add(struct pid_list *list, pid_t pid)
{
	*array_push(list->pids, list->nr) = pid;
}

void pid_list_release(struct pid_list *list)
{
	free(list->pids);
	*list = (struct pid_list){};
}

/* Returns how many numbers follow @key. */
static int status_ids(const char *status, const char *key,
		      pid_t ids[PID_LEVELS_MAX])
{
	const char *next = strstr(status, key);
	char *end;
	int nr = 0;

	if (!next)
		return 0;
	for (next += strlen(key); *next == '\t' && nr < PID_LEVELS_MAX;
	     next = end)
		ids[nr++] = (pid_t)strtol(next, &end, 10);
	return nr;
}

/* How many PID namespaces we are below the one that /proc shows. */
static int namespace_depth(void)
{
	pid_t ids[PID_LEVELS_MAX];
	struct strbuf status = {};
	int levels;

	file_read(AT_FDCWD, "/proc/self/status", &status);
	levels = status_ids(strbuf_str(&status), "\nNSpid:", ids);
	strbuf_release(&status);
	return max(levels - 1, 0);
}

static bool read_task(int dirfd, const char *name, int depth, struct task *task)
{
	pid_t ids[PID_LEVELS_MAX];
	struct strbuf status = {};
	char path[NAME_MAX + sizeof("/status")];
	bool found;

	snprintf(path, sizeof(path), "%s/status", name);
	found = !file_read(dirfd, path, &status) &&
		status_ids(strbuf_str(&status), "\nPPid:", ids);
	if (found) {
		task->entry = (pid_t)strtol(name, NULL, 10);
		task->parent_entry = ids[0];
		task->local = depth ? 0 : task->entry;
		if (status_ids(strbuf_str(&status), "\nNSpid:", ids) > depth)
			task->local = ids[depth];
	}
	strbuf_release(&status);
	return found;
}

static int scan_tasks(int dirfd, const char *path, struct task_list *list)
{
	const int depth = namespace_depth();
	const int fd = openat(dirfd, path, O_DIRECTORY | O_CLOEXEC);
	const struct dirent *entry;
	struct task task;
	DIR *dir;

	if (fd < 0)
		return -errno;
	dir = fdopendir(fd);
	if (!dir) {
		close(fd);
		return -ENOMEM;
	}
	while ((entry = readdir(dir))) {
		if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9' &&
		    read_task(fd, entry->d_name, depth, &task))
			*array_push(list->tasks, list->nr) = task;
	}
	closedir(dir);
	return 0;
}

static pid_t own_entry(void)
{
	char link[16] = "";

	if (readlink("/proc/self", link, sizeof(link) - 1) < 0)
		return 0;
	return (pid_t)strtol(link, NULL, 10);
}

static void add_descendants(const struct task_list *all, pid_t root_entry,
			    struct task_list *family)
{
	pid_t parent = root_entry;

	/* Bounded, since pids reused during the scan could form a loop. */
	for (size_t done = 0; done <= all->nr; done++) {
		for (size_t i = 0; i < all->nr; i++) {
			if (all->tasks[i].parent_entry == parent)
				*array_push(family->tasks, family->nr) =
					all->tasks[i];
		}
		if (done == family->nr)
			return;
		parent = family->tasks[done].entry;
	}
}

static pid_t entry_in(const struct task_list *list, pid_t local)
{
	for (size_t i = 0; i < list->nr; i++) {
		if (list->tasks[i].local == local)
			return list->tasks[i].entry;
	}
	return 0;
}

/*
 * Sibling namespaces reuse our ids, so in an outer /proc only our own
 * descendants can be told apart. Returns 0 for any other process.
 */
static pid_t process_entry(pid_t pid)
{
	struct task_list all = {}, family = {};
	pid_t entry;

	if (!namespace_depth())
		return pid;
	if (pid == getpid())
		return own_entry();
	scan_tasks(AT_FDCWD, "/proc", &all);
	add_descendants(&all, own_entry(), &family);
	entry = entry_in(&family, pid);
	free(family.tasks);
	free(all.tasks);
	return entry;
}

static int open_entry(int dirfd, const char *dir, pid_t entry)
{
	char path[32];

	snprintf(path, sizeof(path), "%s/%d", dir, entry);
	return file_open(dirfd, path, O_DIRECTORY);
}

int proc_open(pid_t pid)
{
	return open_entry(AT_FDCWD, "/proc", process_entry(pid));
}

int proc_open_thread(pid_t pid, pid_t tid)
{
	const int process = proc_open(pid);
	struct task_list threads = {};
	int fd;

	if (process < 0)
		return process;
	if (namespace_depth()) {
		scan_tasks(process, "task", &threads);
		tid = entry_in(&threads, tid);
		free(threads.tasks);
	}
	fd = open_entry(process, "task", tid);
	close(process);
	return fd;
}

static void add_local_ids(struct task_list *list, struct pid_list *out)
{
	for (size_t i = 0; i < list->nr; i++) {
		if (list->tasks[i].local)
			pid_list_add(out, list->tasks[i].local);
	}
	free(list->tasks);
}

int proc_threads(pid_t pid, struct pid_list *out)
{
	const int process = proc_open(pid);
	struct task_list threads = {};
	int err;

	if (process < 0)
		return process;
	err = scan_tasks(process, "task", &threads);
	close(process);
	add_local_ids(&threads, out);
	return err;
}

int proc_descendants(pid_t root, struct pid_list *out)
{
	const pid_t root_entry = process_entry(root);
	struct task_list all = {}, family = {};
	int err;

	if (!root_entry)
		return -ENOENT;
	err = scan_tasks(AT_FDCWD, "/proc", &all);
	add_descendants(&all, root_entry, &family);
	free(all.tasks);
	add_local_ids(&family, out);
	return err;
}

char proc_thread_state(int thread_dir)
{
	struct strbuf stat = {};
	const char *comm_end = NULL;
	char state = '\0';

	/* The name may hold any byte, a parenthesis or newline included. */
	if (!file_read(thread_dir, "stat", &stat))
		comm_end = strrchr(strbuf_str(&stat), ')');
	if (comm_end && comm_end[1])
		state = comm_end[2];
	strbuf_release(&stat);
	return state;
}

/* Unlike the state, "syscall" waits until the task has left its CPU. */
bool proc_thread_sleeps(int thread_dir, char state)
{
	char call[32] = "";

	if (proc_thread_state(thread_dir) != state)
		return false;
	file_read_line(thread_dir, "syscall", call, sizeof(call));
	return strcmp(call, "running") != 0;
}
