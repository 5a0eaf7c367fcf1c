# lib/record/slow_path.c
# A lost event is not counted.
s/ct_producer_lose(self, false);/(void)self;/
