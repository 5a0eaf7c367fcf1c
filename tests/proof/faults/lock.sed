# lib/record/producer.c
# Claiming a ring takes a lock.
/^static void claim_first_ring(/,/^}/s/^{/{ ct_lock(CT_LOCK_RINGS); ct_unlock(CT_LOCK_RINGS);/
s/^#include <string.h>/#include "base\/lock.h"\n&/
