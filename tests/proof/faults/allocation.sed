# lib/record/ring_text.c
# Storing a text allocates.
s/^    \*out = length_word;/& { void *volatile copy = __builtin_malloc(length); __builtin_free(copy); }/
