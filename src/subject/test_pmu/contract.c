// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "case/checks.h"
#include "subject/test_pmu/contract.h"
#include "util/alloc.h"

#define CALLS_SHOWN 16

static const char *const op_names[NR_CALLS] = {
	[CALL_INIT] = "event_init",
	[CALL_DESTROY] = "destroy",
	[CALL_MAPPED] = "event_mapped",
	[CALL_UNMAPPED] = "event_unmapped",
	[CALL_ADD] = "add",
	[CALL_DEL] = "del",
	[CALL_START] = "start",
	[CALL_STOP] = "stop",
	[CALL_PAUSE] = "stop(PAUSE)",
	[CALL_RESUME] = "start(RESUME)",
	[CALL_READ] = "read",
	[CALL_DISABLE] = "pmu_disable",
	[CALL_ENABLE] = "pmu_enable",
	[CALL_ADD_TXN] = "start_txn(ADD)",
	[CALL_READ_TXN] = "start_txn(READ)",
	[CALL_COMMIT_TXN] = "commit_txn",
	[CALL_CANCEL_TXN] = "cancel_txn",
	[CALL_LOST_WORK] = "a task's work",
};

/* A PMU on one CPU. The record may start while another user has it disabled. */
struct unit {
	const struct test_pmu_call *first;
	const struct test_pmu_call *switched; /* its last enable or disable */
	const struct test_pmu_call *txn;
	bool txn_failed;
};

/* An event that is on a PMU. */
struct added_event {
	const struct test_pmu_call *add;
	bool stopped;
};

struct pmu_state {
	struct unit *units;
	struct added_event *added;
	size_t nr_units, nr_added;
};

static bool same_unit(const struct test_pmu_call *a,
		      const struct test_pmu_call *b)
{
	return a->pmu == b->pmu && a->cpu == b->cpu;
}

static struct unit *unit_of(struct pmu_state *state,
			    const struct test_pmu_call *call)
{
	for (size_t i = 0; i < state->nr_units; i++) {
		if (same_unit(state->units[i].first, call))
			return &state->units[i];
	}
	*array_push(state->units, state->nr_units) =
		(struct unit){ .first = call };
	return &state->units[state->nr_units - 1];
}

static struct added_event *added_event_of(const struct pmu_state *state,
					  const struct test_pmu_call *call)
{
	for (size_t i = 0; i < state->nr_added; i++) {
		if (state->added[i].add->stream_id == call->stream_id)
			return &state->added[i];
	}
	return NULL;
}

static const char *follow_txn(const struct pmu_state *state, struct unit *unit,
			      const struct test_pmu_call *call)
{
	if (call->op == CALL_ADD_TXN || call->op == CALL_READ_TXN) {
		if (unit->txn)
			return "a transaction starts within another";
		unit->txn = call;
		unit->txn_failed = false;
		return NULL;
	}
	if (!unit->txn)
		return "a transaction ends that has not started";
	if (call->op == CALL_COMMIT_TXN && unit->txn_failed)
		return "a transaction is committed after a refusal";
	for (size_t i = 0; i < state->nr_added; i++) {
		const struct test_pmu_call *add = state->added[i].add;

		if (call->op == CALL_CANCEL_TXN && same_unit(add, call) &&
		    add > unit->txn)
			return "a transaction is cancelled with an event still added";
	}
	unit->txn_failed = call->refused;
	unit->txn = call->refused ? unit->txn : NULL;
	return NULL;
}

static const char *follow_switch(struct unit *unit,
				 const struct test_pmu_call *call)
{
	if (unit->switched && unit->switched->op == call->op)
		return "enable and disable do not alternate";
	if (unit->txn && call->op == CALL_ENABLE)
		return "the PMU is enabled within a transaction";
	unit->switched = call;
	return NULL;
}

static const char *follow_add(struct pmu_state *state, struct unit *unit,
			      const struct test_pmu_call *call)
{
	if (added_event_of(state, call))
		return "an event is added twice";
	/* Only these PMUs record their transactions. */
	if (call->pmu <= TEST_CORE_SPARE &&
	    (!unit->txn || unit->txn->op != CALL_ADD_TXN))
		return "an event is added outside a transaction";
	unit->txn_failed |= call->refused;
	if (!call->refused)
		*array_push(state->added, state->nr_added) =
			(struct added_event){ .add = call };
	return NULL;
}

/* A second stop is allowed: a driver must bear one before del. */
static const char *follow_added(struct pmu_state *state,
				const struct test_pmu_call *call)
{
	const bool shared_by_cpus = call->pmu == TEST_PACKAGE;
	struct added_event *event = added_event_of(state, call);

	if (!event)
		return "the event has not been added";
	if (event->add->cpu != call->cpu &&
	    !(shared_by_cpus && call->op == CALL_READ))
		return "the event was added on another CPU";
	if (call->op == CALL_START && !event->stopped)
		return "an event is started that has not been stopped";
	if (call->op == CALL_START || call->op == CALL_STOP)
		event->stopped = call->op == CALL_STOP;
	if (call->op == CALL_DEL)
		*event = state->added[--state->nr_added];
	return NULL;
}

static const char *follow(struct pmu_state *state,
			  const struct test_pmu_call *call)
{
	struct unit *unit = unit_of(state, call);

	if (call->op == CALL_DESTROY && added_event_of(state, call))
		return "an event is destroyed while it is added";
	if (call->op < CALL_ADD)
		return NULL;
	if (call->op == CALL_LOST_WORK)
		return "the PMU has been left disabled";
	if (call->irqs_on)
		return "interrupts are on";
	if (call->op >= CALL_ADD_TXN)
		return follow_txn(state, unit, call);
	if (call->op >= CALL_DISABLE)
		return follow_switch(unit, call);
	if (call->op <= CALL_DEL && call->pmu < TEST_TRACE &&
	    (!unit->switched || unit->switched->op != CALL_DISABLE))
		return "the PMU is not disabled";
	return call->op == CALL_ADD ? follow_add(state, unit, call) :
				      follow_added(state, call);
}

struct breach find_breach(struct calls calls)
{
	struct pmu_state state = {};
	struct breach breach = {};

	for (size_t i = 0; i < calls.nr && !breach.rule; i++)
		breach = (struct breach){ follow(&state, &calls.at[i]), i };
	if (!breach.rule && state.nr_added)
		breach = (struct breach){ "the event is never deleted",
					  state.added->add - calls.at };
	free(state.units);
	free(state.added);
	return breach;
}

void check_contract(struct calls calls)
{
	static const char *const pmus[NR_TEST_PMUS] = { TEST_PMU_NAMES };
	const struct breach breach = find_breach(calls);
	const size_t first = breach.nth - min(breach.nth, (size_t)CALLS_SHOWN);

	if (!breach.rule)
		return;
	for (size_t i = first; i <= breach.nth; i++) {
		const struct test_pmu_call *call = &calls.at[i];

		note("CPU %u: %s %s, event %llu%s", call->cpu, pmus[call->pmu],
		     op_names[call->op], (u64)call->stream_id,
		     call->refused ? ", refused" : "");
	}
	check_failed(SITE(""), "at %s on %s, %s",
		     op_names[calls.at[breach.nth].op],
		     pmus[calls.at[breach.nth].pmu], breach.rule);
}
