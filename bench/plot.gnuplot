# usage: gnuplot -c plot.gnuplot CURVES PICTURE. Draws the curves that span and cold saved.
set terminal pngcairo size 1260,420 font "sans,10"
set output ARG2
set multiplot layout 1,3
set logscale xy
set yrange [10:100000]
set ytics ("10 ns" 10, "100 ns" 100, "1 µs" 1000, "10 µs" 10000, "100 µs" 100000)
set xtics ("50" 2, "90" 10, "99" 100, "99.9" 1000, "99.99" 10000)
unset mxtics
set xlabel "percentile"
set grid lc rgb "#dddddd" lt 1
set key top left reverse Left
set style data lines
set style line 1 lc rgb "#777777" lw 2 dt 2
set style line 2 lc rgb "#009e73" lw 3
set style line 3 lc rgb "#0072b2" lw 2
set style line 4 lc rgb "#d55e00" lw 2

curve(name) = ARG1."/".name.".dat"
nines(percent) = 100 / (100 - percent)
titles = "floor cactus_trace Tracy LTTng"

set title "Hot: each span timed by itself"
set xrange [1.5:10000]
names = "hot-floor hot-ours hot-tracy hot-lttng"
plot for [i=1:4] curve(word(names, i)) using (nines($1)):2 ls i title word(titles, i) noenhanced

set xrange [1.5:1000]
do for [state in "first warm"] {
    set title (state eq "first" ? "Cold, first 3 s" : "Cold, once warm").": a span, over ticks"
    names = sprintf("cold-floor cold-%s-ours cold-%s-Tracy cold-%s-LTTng", state, state, state)
    plot for [i=1:4] curve(word(names, i)) using (nines($1)):2 ls i title word(titles, i) noenhanced
}
