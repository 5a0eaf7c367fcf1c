# lib/collect/fibers.c
# A fiber's spans stay open though their ends were lost.
s/fiber->loss_count != loss_count/false/
