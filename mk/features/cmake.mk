# The tests of CMakeLists.txt build copies of their own, and compare them with the libraries here.
PACKAGES_TEST += git
FLAGS_tests/cmake := -DCT_IS_CROSS_BUILD=$(if $(CROSS),1,0)
OBJECTS_tests/cmake += $(call objects,tests/install/fixture.c)
NEEDS_tests/cmake := lib
