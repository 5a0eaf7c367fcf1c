# lib/record/registry.c
# Claiming a ring takes a lock.
/^struct ct_ring \*ct_pool_claim/,/^}/s/^{/{ ct_lock(CT_LOCK_RINGS); ct_unlock(CT_LOCK_RINGS);/
