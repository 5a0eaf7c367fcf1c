# Tests of the .ctrace format, of rotation and of the flight recorder; and the reader's fuzzer.

OWN_RULES += tests/streams/% tests/fuzz/%
STREAM_HELPERS := $(call objects,$(wildcard tests/streams/*.c))

OBJECTS_tests/sinks/ctrace += $(STREAM_HELPERS)
NEEDS_tests/sinks/ctrace :=
