# SPDX-License-Identifier: GPL-2.0-only
# Builds the selftest whose cases "perf test" runs. NO_PERF_RUNNER=1 leaves it out.

ifndef NO_PERF_RUNNER
RUNNER_SRC := $(srctree)/tools/testing/selftests/perf_runner
RUNNER_OUT := $(abspath $(OUTPUT)tests/perf_runner)

all: $(OUTPUT)perf-runner
install-tests: install-runner

# perf exports flags and paths that are not for others.
$(OUTPUT)perf-runner: FORCE
	$(Q)mkdir -p $(RUNNER_OUT)
	$(Q)env -u CFLAGS -u LDFLAGS -u VPATH -u srctree $(MAKE) -C $(RUNNER_SRC) \
		OUTPUT=$(RUNNER_OUT) CC='$(CC)' USERCFLAGS='$(EXTRA_CFLAGS)' \
		USERLDFLAGS='$(filter -static,$(LDFLAGS))' $(RUNNER_OUT)/perf-runner
	$(Q)cmp -s $(RUNNER_OUT)/perf-runner $@ || $(INSTALL) $(RUNNER_OUT)/perf-runner $@

install-runner: $(OUTPUT)perf-runner
	$(call QUIET_INSTALL, perf-runner) \
		$(INSTALL) -D $< '$(DESTDIR_SQ)$(perfexec_instdir_SQ)/tests/perf-runner'

clean::
	$(Q)$(RM) -r $(OUTPUT)perf-runner $(RUNNER_OUT)

.PHONY: install-runner
endif
