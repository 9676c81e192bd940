// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/sanitize.h"
#include "run/plan/script.h"
#include "util/alloc.h"

#define HEADER_SIZE 8192
#define DESCRIPTION_MAX 255
#define SCRIPTS_MAX 10000
#define SUFFIX ".sh"

struct search {
	struct scripts *scripts;
	size_t root_len;
	char **dirs; /* to visit, in this order */
	size_t nr_dirs;
};

static void trim_end(char *text)
{
	size_t len = strlen(text);

	while (len && isspace((u8)text[len - 1]))
		text[--len] = '\0';
}

/* The first comment after the #! line that is neither empty nor a licence. */
static char *find_description(char *header)
{
	char *line;

	strsep(&header, "\n");
	while ((line = strsep(&header, "\n"))) {
		line += strspn(line, " \t");
		if (*line != '#')
			continue;
		line += strspn(line, "# \t");
		trim_end(line);
		if (*line && !strstr(line, "SPDX-License-Identifier"))
			return line;
	}
	return NULL;
}

static void describe(struct script *script, char *header)
{
	static const char mark[] = "(exclusive)";
	char *text = find_description(header);
	char *exclusive = text ? strstr(text, mark) : NULL;

	if (exclusive) {
		script->test.exclusive = true;
		*exclusive = '\0';
		trim_end(text);
	}
	if (text && strlen(text) > DESCRIPTION_MAX)
		text[DESCRIPTION_MAX] = '\0';
	sanitize_field(&script->description,
		       text && *text ? text : script->name.data);
}

struct script *script_new(struct scripts *scripts, const char *path,
			  const char *words, size_t len)
{
	struct script *script = xcalloc(1, sizeof(*script));

	script->path = xstrdup(path);
	script->kind = "script";
	/* A name goes into TAP lines, globs and file names. */
	for (size_t i = 0; i < len; i++) {
		const bool plain = isalnum((u8)words[i]) ||
				   strchr("+-.", words[i]);

		strbuf_add(&script->name, plain ? &words[i] : "_", 1);
	}
	*array_push(scripts->items, scripts->nr) = script;
	return script;
}

/* The kernel would only say that there is no such file, or no such format. */
static const char *flaw_of(const char *header)
{
	if (*header != '#')
		return "the script starts with a byte order mark; save it without";
	if (header[strcspn(header, "\r\n")] == '\r')
		return "the script has CRLF line endings; save it with LF";
	return NULL;
}

static bool add_script(struct search *search, const char *path)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	char header[HEADER_SIZE + 1];
	const ssize_t len = fd < 0 ? -1 : read(fd, header, HEADER_SIZE);
	const int error = errno;
	struct scripts *scripts = search->scripts;
	const char *relative = path + search->root_len + 1;
	struct script *script;

	if (fd >= 0)
		close(fd);
	if (len < 0)
		return complain("cannot read %s: %s", path, strerror(error));
	header[len] = '\0';
	if (strncmp(header, "#!", 2) != 0 &&
	    strncmp(header, "\xef\xbb\xbf#!", 5) != 0) {
		complain("warning: %s does not start with #!, so it is no test",
			 path);
		return true;
	}
	if (scripts->nr == SCRIPTS_MAX)
		return complain("--scripts finds more than %d tests",
				SCRIPTS_MAX);

	script = script_new(scripts, path, relative,
			    strlen(relative) - strlen(SUFFIX));
	script->flaw = flaw_of(header);
	describe(script, header);
	return true;
}

static bool visit_file(struct search *search, const char *dir, const char *name)
{
	const char *suffix = strrchr(name, '.');
	char *path = xasprintf("%s/%s", dir, name);
	bool good = true;
	struct stat st;

	if (!lstat(path, &st) && S_ISDIR(st.st_mode)) {
		/* perf keeps the parts of its multi-part tests in base_*. */
		if (strncmp(name, "base_", strlen("base_")) != 0)
			*array_push(search->dirs, search->nr_dirs) =
				xstrdup(path);
	} else if (suffix && !strcmp(suffix, SUFFIX) && !stat(path, &st) &&
		   S_ISREG(st.st_mode) && (st.st_mode & 0111)) {
		good = add_script(search, path);
	}
	free(path);
	return good;
}

static bool visit_dir(struct search *search, const char *dir)
{
	struct dirent **names;
	const int nr = scandir(dir, &names, NULL, alphasort);
	bool good = true;

	if (nr < 0)
		return complain("cannot read %s: %s", dir, strerror(errno));
	for (int i = 0; i < nr; i++) {
		if (good && names[i]->d_name[0] != '.')
			good = visit_file(search, dir, names[i]->d_name);
		free(names[i]);
	}
	free(names);
	return good;
}

bool scripts_find(const char *dir, struct scripts *scripts)
{
	struct search search = { .scripts = scripts };
	const size_t before = scripts->nr;
	char *root = realpath(dir, NULL);
	bool good = true;

	if (!root)
		return complain("cannot read %s: %s", dir, strerror(errno));
	search.root_len = strlen(root);
	*array_push(search.dirs, search.nr_dirs) = root;
	for (size_t i = 0; i < search.nr_dirs; i++) {
		good = good && visit_dir(&search, search.dirs[i]);
		free(search.dirs[i]);
	}
	free(search.dirs);
	if (good && scripts->nr == before)
		return complain("%s holds no executable *.sh test", dir);
	return good;
}
