# SPDX-License-Identifier: GPL-2.0-only
# The maps that --diff selects cases by.

.PHONY: reach-map

reach-map: coverage measured-perf $(RUNNER)
	$(Q)O=$(abspath $(BUILD)) PYTHONPATH=tools:tools/measure/detection:tools/measure/perftool \
		$(PYTHON) -B tools/measure/reach_map.py --coverage $(BUILD)/coverage/$(notdir $(GUEST_KERNEL)) \
		--perf $(MEASURED_PERF) --runner $(RUNNER)
