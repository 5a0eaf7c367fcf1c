# Many processes: the tests of the control socket and its subcommands, the demo and the benchmark.

LIVE_HELPERS = $(call objects,$(wildcard tests/support/live/*.c))
LIVE_NEEDS := $(COMMAND) $(BUILD)/tests/programs/traced $(BUILD)/examples/robot
$(foreach d,ipc $(addprefix tools/commands/,control capture serve), \
  $(eval OBJECTS_tests/$d += $(LIVE_HELPERS)))
OBJECTS_tests/tools/commands/serve += $(call objects,$(addprefix tests/formats/tracy/,server.c server_decoder.c tools.c))
NEEDS_tests/ipc := $(LIVE_NEEDS)
NEEDS_tests/tools/commands/control := $(LIVE_NEEDS)
NEEDS_tests/tools/commands/capture := $(LIVE_NEEDS) $(BUILD)/tests/plugins/failing_close.so \
  $(call conda,viztracer)
NEEDS_tests/tools/commands/serve := $(LIVE_NEEDS)

NEEDS_bench/capture := $(COMMAND)

packages_demo-multi = $(packages_command)

.PHONY: demo-multi
demo-multi: $(BUILD)/examples/robot $(COMMAND)
	@mkdir -p $(BUILD)/demo
	$(COMMAND) capture -f -o $(BUILD)/demo/robot.ctrace -- $<
	$(COMMAND) convert -f $(BUILD)/demo/robot.ctrace -o $(BUILD)/demo/robot.pftrace
	$(COMMAND) stats $(BUILD)/demo/robot.ctrace
	@echo 'Open $(BUILD)/demo/robot.pftrace at https://ui.perfetto.dev'
