NEEDS_tests/sinks/tracy :=
