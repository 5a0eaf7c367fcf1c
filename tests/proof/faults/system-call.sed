# lib/record/registry.c
# A thread also asks the kernel for the id of its parent process.
s/return ~(clock >> 3);/getppid(); &/
