# lib/record/slow_path.c
# Storing a text allocates.
s/^    \*out++ = measure;/& { void *volatile copy = __builtin_malloc(length); __builtin_free(copy); }/
