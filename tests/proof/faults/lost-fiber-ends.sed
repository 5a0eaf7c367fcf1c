# lib/collect/fibers.c
# A fiber's spans stay open though their ends were lost.
s/fiber->damage != damage/false/
