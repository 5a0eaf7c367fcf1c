# The tests of `make install` need nothing built: they build a copy of their own, from the tarball.
NEEDS_tests/install :=
NEEDS_tests/harness := $(call conda,viztracer)
