#!/bin/sh
# usage: check-includes.sh, at the top of the source tree
# Fails on an #include in lib/ or tools/ that goes against the layering below, and on a cycle of
# includes between modules. A module is NAME.c together with NAME.h.
set -eu

# Each line names a directory, and then the directories that it may include. It may also include
# whatever those may.
layering='
base
stream          base
chunk           stream
ipc             stream
black_box       ipc
record          black_box
collect         record chunk
watch           record
formats         chunk
async_sink      chunk
flight_recorder async_sink
runtime         collect formats flight_recorder

cli             runtime
table           cli
input           cli
symbols         table
causes          symbols
analysis        causes input
sql             analysis
output          sql
merge           output
rules           output
report          rules
recovery        input
live            merge report recovery
commands        live
main.c          commands
'

# Prints "MODULE INCLUDED_MODULE" for each include, and complains of those against the layering.
edges=$(grep -rnE --include='*.[ch]' '^# *include "[^"]+/[^"]+"' lib tools |
    layering=$layering awk -F '[:"]' '
        function may_include(from, to,    i) {
            for (i = 2; from != to && (from, i) in below; i++)
                if (may_include(below[from, i], to))
                    return 1
            return from == to
        }
        function directory(path) { sub(/\/.*/, "", path); return path }
        function module(path) { sub(/\.[ch]$/, "", path); return path }
        BEGIN {
            for (row = split(ENVIRON["layering"], rows, "\n"); row > 0; row--)
                for (i = split(rows[row], names, " "); i > 1; i--)
                    below[names[1], i] = names[i]
        }
        {
            file = substr($1, index($1, "/") + 1)
            print module(file), module($4)
            if (!may_include(directory(file), directory($4))) {
                print $1 ":" $2 ": " directory(file) "/ may not include " $4 >"/dev/stderr"
                failed = 1
            }
        }
        END { exit failed }') || failed=1

# tsort fails on a cycle, and names the modules in it.
echo "$edges" | tsort >/dev/null
exit "${failed:-0}"
