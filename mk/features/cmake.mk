# The tests of CMakeLists.txt build copies of their own, and compare them with the libraries here.
PACKAGES_TEST += git
OBJECTS_tests/cmake += $(call objects,tests/install/fixture.c)
NEEDS_tests/cmake := lib
