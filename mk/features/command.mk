# The cactus-trace command: its version, its manual page, and the tests of its frame.

FLAGS_tools/main.c += -DCT_VERSION=$(call quote,"$(VERSION)")
