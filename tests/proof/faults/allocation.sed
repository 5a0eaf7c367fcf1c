# lib/record/slow_path.c
# Storing a text allocates.
s/out = ct_store_text(.*/{ & void *volatile copy = __builtin_malloc(1); __builtin_free(copy); }/
