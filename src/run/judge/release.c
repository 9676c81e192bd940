// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "run/judge/release.h"
#include "util/alloc.h"
#include "util/file.h"

#define PART_DIGITS_MAX 6
#define FIRST_CANDIDATE (-1000000)
#define SEPARATORS " \t\f\v,"

enum truth {
	TERM_MALFORMED,
	TERM_FALSE,
	TERM_TRUE,
};

struct release perf_release;

/* Takes @prefix and a number off @text, if it starts with both. */
static bool take_part(const char **text, const char *prefix, int *part)
{
	const char *digits = *text + strlen(prefix);
	size_t len;

	if (strncmp(*text, prefix, strlen(prefix)) != 0)
		return false;
	len = strspn(digits, "0123456789");
	if (!len || len > PART_DIGITS_MAX)
		return false;
	*part = (int)strtol(digits, NULL, 10);
	*text = digits + len;
	return true;
}

/* Returns what follows the version at the start of @text, or NULL. */
static const char *parse_version(const char *text, struct version *version)
{
	int candidate;

	*version = (struct version){};
	if (!take_part(&text, "", &version->major) ||
	    !take_part(&text, ".", &version->minor)) {
		version->major = 0;
		return NULL;
	}
	version->has_step = take_part(&text, ".", &version->step);
	/* A stable candidate, such as 6.1.5-rc1, has what its release will. */
	if ((take_part(&text, "-rc", &candidate) ||
	     take_part(&text, "~rc", &candidate)) &&
	    !version->step) {
		version->step = FIRST_CANDIDATE + candidate;
		version->has_step = true;
	}
	return text;
}

/* Some distributions keep the sublevel of uname -r at 0, and tell elsewhere. */
static void refine(struct version *version, const char *hint)
{
	struct version told;

	if (hint && !version->step && parse_version(hint, &told) &&
	    told.major == version->major && told.minor == version->minor)
		version->step = told.step;
}

struct release release_of(const char *name, const char *build,
			  const char *signature)
{
	const char *debian = strstr(build, " Debian ");
	const char *ubuntu = strrchr(signature, ' ');
	struct release release;

	snprintf(release.name, sizeof(release.name), "%s", name);
	parse_version(name, &release.version);
	refine(&release.version, debian ? debian + strlen(" Debian ") : NULL);
	refine(&release.version, ubuntu ? ubuntu + 1 : NULL);
	return release;
}

const struct release *running_release(void)
{
	static struct release release;
	struct utsname uts = {};
	char signature[256];

	if (release.name[0])
		return &release;
	uname(&uts);
	if (file_read_line(AT_FDCWD, "/proc/version_signature", signature,
			   sizeof(signature)))
		signature[0] = '\0';
	release = release_of(uts.release, uts.version, signature);
	return &release;
}

/* A bound without a step stands for its whole series, candidates included. */
static int compare(const struct version *version, const struct version *bound)
{
	if (version->major != bound->major)
		return version->major - bound->major;
	if (version->minor != bound->minor)
		return version->minor - bound->minor;
	return bound->has_step ? version->step - bound->step : 0;
}

bool release_is_since(const struct release *release, const char *version)
{
	struct version bound;

	return parse_version(version, &bound) &&
	       compare(&release->version, &bound) >= 0;
}

bool is_glob(const char *word)
{
	const char *bracket = strrchr(word, '[');

	if (bracket && !strchr(bracket, ']'))
		return false;
	for (; *word; word++) {
		if (!isalnum((u8)*word) && !strchr("_.+-~*?[]!^", *word))
			return false;
	}
	return true;
}

bool is_release_glob(const char *word)
{
	return is_glob(word) && strchr("0123456789*?[", word[0]);
}

static enum truth judge_bound(const char *relation, const char *word,
			      const struct release *release)
{
	static const struct {
		const char *name;
		bool below, at, above;
	} relations[] = {
		{ "<", true, false, false }, { "<=", true, true, false },
		{ "=", false, true, false }, { ">=", false, true, true },
		{ ">", false, false, true },
	};
	struct version bound;
	const char *rest = parse_version(word, &bound);
	const int order = compare(&release->version, &bound);

	for (size_t i = 0; rest && !*rest && i < ARRAY_SIZE(relations); i++) {
		if (strcmp(relations[i].name, relation) != 0)
			continue;
		if ((order < 0 && relations[i].below) ||
		    (order == 0 && relations[i].at) ||
		    (order > 0 && relations[i].above))
			return release->version.major ? TERM_TRUE : TERM_FALSE;
		return TERM_FALSE;
	}
	return TERM_MALFORMED;
}

static enum truth judge_glob(const char *word, const struct release *release)
{
	/* A bare "6.1" or "6.1-6.12" would quietly match no release at all. */
	if (!is_release_glob(word) || !strpbrk(word, "*?["))
		return TERM_MALFORMED;
	return fnmatch(word, release->name, 0) ? TERM_FALSE : TERM_TRUE;
}

/* Takes @len bytes and the separators after them off @text. */
static char *take_word(const char **text, size_t len)
{
	char *word = xmemdup(*text, len + 1);

	word[len] = '\0';
	*text += len;
	*text += strspn(*text, SEPARATORS);
	return word;
}

static enum truth judge_range(const char *range, const struct release *release)
{
	enum truth all = TERM_TRUE;

	range += strspn(range, SEPARATORS);
	do {
		char *relation = take_word(&range, strspn(range, "<=>"));
		char *word = take_word(&range, strcspn(range, SEPARATORS));
		const enum truth term =
			*relation ? judge_bound(relation, word, release) :
				    judge_glob(word, release);

		all = min(all, term);
		free(relation);
		free(word);
	} while (*range);
	return all;
}

bool range_is_valid(const char *range)
{
	return judge_range(range, &(struct release){}) != TERM_MALFORMED;
}

bool range_holds(const char *range, const struct release *release)
{
	return judge_range(range, release) == TERM_TRUE;
}
