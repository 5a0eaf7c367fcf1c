# lib/async_sink/drop_filter.c
# The drop filter passes on the ends of the spans that it dropped.
s/return \*CT_SPAN_POP(\*track);/return --track->depth, 0;/
