# lib/record/slow_path.c
# The end of a span that was left out is written while its gap is forgotten.
s/ct_ring_gap_add_begin(.*/(void)self;/
