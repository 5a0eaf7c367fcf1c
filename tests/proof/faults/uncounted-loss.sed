# lib/record/slow_path.c
# A lost event is not counted.
s/ct_producer_lose(self, type->kind == CT_BEGIN);/if (type->kind == CT_BEGIN) &/
