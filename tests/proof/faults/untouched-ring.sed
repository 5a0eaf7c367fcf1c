# lib/record/ring.c
# A ring's pages are not touched in advance.
s/ | MAP_POPULATE,/,/
s/at < header + bytes;/at < header;/
