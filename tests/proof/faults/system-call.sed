# lib/record/registry.c
# A thread also asks the kernel for its id.
s/return ~(clock >> 3);/gettid(); &/
