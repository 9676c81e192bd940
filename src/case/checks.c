// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <float.h>
#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arch/address.h"
#include "attempt/current.h"
#include "attempt/defer.h"
#include "case/checks.h"
#include "case/resources.h"
#include "observe/callers.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/quote.h"

/* A check in a loop over samples would otherwise bury the first failure. */
#define FAILURES_LOGGED 10
#define SITES_KEPT 128
/* Far past any grace period, on a loaded or emulated machine too. */
#define AWAIT_LIMIT_NS (10 * NSEC_PER_SEC)
#define AWAIT_PAUSE_NS (100 * NSEC_PER_USEC)

struct number_text {
	char text[48];
};

#ifndef __CHECKER__
_Static_assert(LDBL_MANT_DIG >= 64 || ARCH_IS(GENERIC),
	       "a check_number must hold any u64");
#endif

static struct number_text show(check_number value)
{
	struct number_text out;

	if (!(value >= INT64_MIN && value <= UINT64_MAX) ||
	    value != truncl(value))
		snprintf(out.text, sizeof(out.text), "%.15Lg", value);
	else if (value > 0 && may_be_kernel_address((u64)value))
		snprintf(out.text, sizeof(out.text), HIDDEN_ADDRESS);
	else if (value <= 0xffff)
		snprintf(out.text, sizeof(out.text), "%lld", (s64)value);
	else
		snprintf(out.text, sizeof(out.text), "%llu (%#llx)", (u64)value,
			 (u64)value);
	return out;
}

static const char *errno_name(long err)
{
	return err ? strerrorname_np((int)err) ?: "an unknown error" :
		     "success";
}

void note(const char *fmt, ...)
{
	va_list args;
	char *line;

	va_start(args, fmt);
	line = xvasprintf(fmt, args);
	va_end(args);
	fprintf(stderr, "%s\n", line);
	free(line);
}

struct trail {
	const char *site_file; /* NULL once the frames have passed the check */
	struct strbuf *text;
	bool started;
};

static bool add_caller(const char *file, int line, void *context)
{
	struct trail *trail = context;

	if (strstr(file, "src/attempt/"))
		return false;
	if (!trail->site_file) {
		strbuf_addf(trail->text, "%s %s:%d",
			    trail->started ? "," : "\n    called from", file,
			    line);
		trail->started = true;
	} else if (!strcmp(basename(file), basename(trail->site_file))) {
		trail->site_file = NULL;
	}
	return true;
}

/* A check in a helper is followed by the calls to it, up to the case's own. */
static void log_failure(struct check_site site, const char *reason)
{
	struct trail trail = { .site_file = site.file, .text = case_strbuf() };
	const int saved_errno = errno;

	strbuf_addf(trail.text, "%s:%d: %s", site.file, site.line, reason);
	walk_callers(add_caller, &trail);
	attempt_log_failure(strbuf_str(trail.text));
	errno = saved_errno;
}

/* The checks that this attempt has made, each once, in order. */
static struct check_site sites[SITES_KEPT];
static size_t nr_sites;

/* Notes @site, and returns its place among those that read the same, from 1. */
static unsigned int place_of(struct check_site site)
{
	unsigned int place = 1;
	size_t i;

	if (!current_journal()->checks && !attempt_failures())
		nr_sites = 0;
	for (i = 0; i < nr_sites; i++) {
		if (sites[i].text != site.text || sites[i].file != site.file)
			continue;
		if (sites[i].line == site.line)
			return place;
		place++;
	}
	if (i < SITES_KEPT) {
		sites[i] = site;
		nr_sites = i + 1;
	}
	return place;
}

/* The numbers in the check's own text stay, as they tell it from others. */
static const char *identity_of(struct check_site site, const char *reason)
{
	const char *own = *site.text ? strstr(reason, site.text) : NULL;
	struct strbuf *identity = case_strbuf();
	const unsigned int place = own ? place_of(site) : 1;

	if (own) {
		signature_mask(identity,
			       case_printf("%.*s", (int)(own - reason),
					   reason));
		strbuf_addf(identity, "%s", site.text);
		if (place > 1)
			strbuf_addf(identity, " (%u)", place);
		reason = own + strlen(site.text);
	}
	signature_mask(identity, reason);
	return with_setting(strbuf_str(identity));
}

/* Where @reason quotes @code, which may be as short as "e" or be "expected". */
static const char *find_quote(const char *reason, const char *code)
{
	static const char opening[] = "expected ";
	const char *at = reason;

	if (!strncmp(at, opening, strlen(opening)))
		at += strlen(opening);
	for (; *code && (at = strstr(at, code)); at++) {
		if ((at == reason || !isalnum((u8)at[-1])) &&
		    !isalnum((u8)at[strlen(code)]))
			return at;
	}
	return NULL;
}

static struct outline outline_of(struct check_site site, const char *reason)
{
	const char *quote = find_quote(reason, site.text);
	struct outline outline = {};

	if (!quote)
		return outline;
	snprintf(outline.bugs, sizeof(outline.bugs), "%s", site.bugs);
	snprintf(outline.text, sizeof(outline.text), "%s",
		 abridged(with_setting(
			 case_printf("%.*s...%s", (int)(quote - reason), reason,
				     quote + strlen(site.text)))));
	return outline;
}

void check_failed(struct check_site site, const char *fmt, ...)
{
	const char *identity, *reason;
	struct outline outline;
	unsigned int failures;
	va_list args;

	va_start(args, fmt);
	reason = defer(free, xvasprintf(fmt, args));
	va_end(args);
	identity = identity_of(site, reason);
	outline = outline_of(site, reason);
	reason = with_setting(reason);
	failures =
		attempt_note_failure(FAILURE_CHECK, identity, reason, &outline);
	if (failures <= FAILURES_LOGGED)
		log_failure(site, reason);
	else if (failures == FAILURES_LOGGED + 1)
		note("More checks failed");
}

static bool counted(struct check_site site, bool holds)
{
	place_of(site);
	current_journal()->checks++;
	return holds;
}

bool check_true(struct check_site site, bool holds)
{
	if (!holds)
		check_failed(site, "expected %s", site.text);
	return counted(site, holds);
}

/* Is @value what @negative becomes in an unsigned type? */
static bool is_wrapped(check_number value, check_number negative)
{
	return negative < 0 && value > INT32_MAX &&
	       (value == negative + 0x1p32L || value == negative + 0x1p64L);
}

/* These hold by value, but only as an unsigned type has lost a sign. */
static bool hides_sign(struct check_site site, check_number left,
		       enum relation relation, check_number right)
{
	if (relation == IS_NE)
		return is_wrapped(left, right) || is_wrapped(right, left);
	return relation == IS_GE && left > INT64_MAX &&
	       !fnmatch("* >= 0", site.text, 0);
}

bool compare_numbers(struct check_site site, check_number left,
		     enum relation relation, check_number right)
{
	const bool by_value[] = {
		[IS_EQ] = left == right,  [IS_NE] = islessgreater(left, right),
		[IS_LT] = (left < right), [IS_LE] = left <= right,
		[IS_GT] = (left > right), [IS_GE] = left >= right,
	};
	const bool holds = by_value[relation] &&
			   !hides_sign(site, left, relation, right);

	if (!holds)
		check_failed(site, "expected %s, got %s and %s%s", site.text,
			     show(left).text, show(right).text,
			     by_value[relation] ? ", where a sign was lost" :
						  "");
	return counted(site, holds);
}

bool compare_with_bounds(struct check_site site, check_number value,
			 check_number low, check_number high)
{
	const bool holds = low <= value && value <= high;

	if (!holds)
		check_failed(site, "expected %s from %s to %s, got %s",
			     site.text, show(low).text, show(high).text,
			     show(value).text);
	return counted(site, holds);
}

void (*explain_share)(void);

bool compare_share(struct check_site site, check_number part,
		   check_number whole, check_number percent)
{
	/* A part that large is a difference that has wrapped. */
	const bool holds = whole > 0 && part * 100 >= whole * percent &&
			   (part <= INT64_MAX || part <= whole);

	if (!holds)
		check_failed(
			site,
			"expected %s to be at least %Lg%%, got %.20Lg of %.20Lg",
			site.text, percent, part, whole);
	if (!holds && explain_share && attempt_failures() <= FAILURES_LOGGED)
		explain_share();
	return counted(site, holds);
}

bool check_string(struct check_site site, const char *actual,
		  const char *expected)
{
	const bool holds = actual && !strcmp(actual, expected);

	if (!holds)
		check_failed(site, "expected %s to be \"%s\", got \"%s\"",
			     site.text, expected, actual ?: "(null)");
	return counted(site, holds);
}

bool check_substring(struct check_site site, const char *text, const char *part)
{
	const bool holds = text && strstr(text, part);

	if (!holds)
		check_failed(site, "expected %s to contain \"%s\"", site.text,
			     part);
	return counted(site, holds);
}

bool check_bytes(struct check_site site, const void *actual,
		 const void *expected, size_t size)
{
	const u8 *got = actual, *want = expected;

	for (size_t i = 0; i < size; i++) {
		if (got[i] != want[i]) {
			check_failed(
				site,
				"expected that %s, but byte %zu is %#x, not %#x",
				site.text, i, got[i], want[i]);
			return counted(site, false);
		}
	}
	return counted(site, true);
}

void check_pointer(struct check_site site, intptr_t address)
{
	if (!counted(site, address && address != -1))
		check_failed(site, "%s is %s", site.text,
			     address ? "MAP_FAILED" : "NULL");
}

bool check_errno(struct check_site site, int64_t result, int expected)
{
	const long actual = result < 0 ? (long)-result : 0;

	if (actual != expected) {
		skip_if_limited(result);
		check_failed(site, "expected %s from %s, got %s",
			     errno_name(expected), site.text,
			     errno_name(actual));
	}
	return counted(site, actual == expected);
}

int64_t check_setup(struct check_site site, int64_t result)
{
	if (result >= 0)
		return result;
	skip_if_limited(result);
	check_failed(site, "%s gave %s (%s)", site.text, errno_name(-result),
		     strerror((int)-result));
	case_end();
}

bool check_call(struct check_site site, struct call_result result, int expected)
{
	if (!result.libc_errno)
		return check_errno(site, result.value, expected);
	check_failed(
		site,
		"expected %s from %s, got -1 and errno %s without sys_result()",
		errno_name(expected), site.text, errno_name(result.libc_errno));
	return counted(site, false);
}

int64_t check_setup_call(struct check_site site, struct call_result result)
{
	return check_setup(site, result.libc_errno ? -result.libc_errno :
						     result.value);
}

void starve_if_fewer(struct check_site site, check_number have,
		     check_number want, const char *reason)
{
	/* An error, or a difference that has wrapped, is not down to chance. */
	if (!(have >= 0 && have <= INT64_MAX)) {
		check_failed(site, "expected %s to be a count, got %s",
			     site.text, show(have).text);
		case_end();
	}
	if (have >= want)
		return;
	note("%s:%d: %s is %.20Lg, and %.20Lg are needed", site.file, site.line,
	     site.text, have, want);
	attempt_starve(reason[0] ? reason : "missing output");
}

void case_end(void)
{
	attempt_leave();
}

void await_pause(struct check_site site, u64 *deadline)
{
	const struct timespec pause = { .tv_nsec = AWAIT_PAUSE_NS };
	const u64 now = monotonic_ns();

	if (!*deadline)
		*deadline = now + AWAIT_LIMIT_NS;
	if (now > *deadline) {
		check_failed(site, "waited %llu s in vain for %s",
			     AWAIT_LIMIT_NS / NSEC_PER_SEC, site.text);
		case_end();
	}
	nanosleep(&pause, NULL);
}
