# lib/record/producer.c
# A signal handler writes into the record that it interrupted.
s/if (cactus_trace_thread_.ring == CACTUS_TRACE_BUSY_)/if (false)/
