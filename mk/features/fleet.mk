# Many processes: the tests of the control socket and its subcommands, the demo and the benchmark.

OWN_RULES += tests/fleet/common/%
FLEET_HELPERS = $(call objects,$(wildcard tests/fleet/common/*.c))
FLEET_NEEDS := $(COMMAND) $(BUILD)/tests/programs/member $(BUILD)/examples/robot
$(foreach d,socket orders capture serve,$(eval OBJECTS_tests/fleet/$d += $(FLEET_HELPERS)))
OBJECTS_tests/fleet/serve += $(call objects,$(addprefix tests/sinks/tracy/,server.c server_items.c tools.c))
NEEDS_tests/fleet/socket := $(FLEET_NEEDS)
NEEDS_tests/fleet/orders := $(FLEET_NEEDS)
NEEDS_tests/fleet/capture := $(FLEET_NEEDS) $(call conda,viztracer)
NEEDS_tests/fleet/serve := $(FLEET_NEEDS)

NEEDS_bench/capture := $(COMMAND)

packages_demo-multi = $(packages_all)

.PHONY: demo-multi
demo-multi: $(BUILD)/examples/robot $(COMMAND)
	@mkdir -p $(BUILD)/demo
	$(COMMAND) capture -f -o $(BUILD)/demo/robot.ctrace -- $<
	$(COMMAND) convert -f $(BUILD)/demo/robot.ctrace -o $(BUILD)/demo/robot.pftrace
	$(COMMAND) stats $(BUILD)/demo/robot.ctrace
	@echo 'Open $(BUILD)/demo/robot.pftrace at https://ui.perfetto.dev'
