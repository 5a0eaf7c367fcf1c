# The tests of convert and merge preload a close() that fails.

$(foreach d,commands/convert merge, \
  $(eval ALSO_NEEDS_tests/tools/$d += $(BUILD)/tests/plugins/failing_close.so))
