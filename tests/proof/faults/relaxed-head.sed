# lib/record/producer.c
# The head is published with no release.
s/head, end, __ATOMIC_RELEASE/head, end, __ATOMIC_RELAXED/
