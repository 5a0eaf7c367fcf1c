# The black box: its tests.

OBJECTS_tests/black_box += $(call objects,$(wildcard tests/support/streams/*.c tests/support/live/*.c) \
                             tests/runtime/fixture.c)
NEEDS_tests/black_box := $(COMMAND) $(addprefix $(BUILD)/tests/programs/,host_doomed host_doomed-static) \
                         $(BUILD)/tests/plugins/alpha.so $(call conda,viztracer)
