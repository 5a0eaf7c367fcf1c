# lib/async_sink/drop_filter.c
# A slow output gets the ends of the spans that it lost.
s/return track->hidden\[--track->depth\];/return --track->depth, 0;/
