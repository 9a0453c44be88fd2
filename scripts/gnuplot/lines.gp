# A line of medians for each series, with whiskers over their 95% intervals.
if (x_log) { set logscale x }
set logscale y
set xrange [x_least:x_most]
set yrange [y_least:y_most]
set grid ytics linetype 1 linecolor rgb '#e4e7eb'
do for [i = 1:mark_count] {
    if (mark_at[i] >= x_least && mark_at[i] <= x_most) {
        set arrow from mark_at[i], graph 0 to mark_at[i], graph 1 nohead dashtype 3 linecolor rgb faint
        set label mark_label[i] at mark_at[i], screen down(top - 8) center font ',11' textcolor rgb faint
    }
}
inside(y) = larger(y_least, smaller(y, y_most))
set errorbars 0.5
plot for [i = 1:series] data index i - 1 using (place($1)):2:(inside($3)):(inside($4)) with yerrorbars \
        pointtype -1 linewidth 0.7 linecolor rgb colour[i], \
     for [i = 1:series] data index i - 1 using (place($1)):2 with linespoints linewidth stroke(i) \
        dashtype 1 + dashed[i] pointtype marker[i] pointsize 0.8 linecolor rgb colour[i]
