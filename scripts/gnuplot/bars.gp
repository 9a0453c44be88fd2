# A bar for each median, with a whisker over its 95% interval. Ratios grow from 1, and times from 0.
if (x_log) { set logscale x }
set xrange [x_least:x_most]
set yrange [y_tick_count - 0.4:-0.6]
set border 1
set grid xtics linetype 1 linecolor rgb '#e4e7eb'
origin = x_log ? 1 : 0
set arrow from origin, graph 0 to origin, graph 1 nohead front linecolor rgb ink
thickness = 14.0 / (14 * series + 9)
row(number, i) = number + (i - (series + 1) / 2.0) * thickness
inside(x) = larger(x_least, smaller(x, x_most))
plot for [i = 1:series] data index i - 1 \
        using 2:1:(origin):2:(row($1, i) - thickness * 0.45):(row($1, i) + thickness * 0.45) with boxxyerror \
        fillstyle solid noborder fillcolor rgb colour[i], \
     for [i = 1:series] data index i - 1 using (inside($3)):(row($1, i)):(inside($4) - inside($3)):(0) \
        with vectors nohead linewidth 1.5 linecolor rgb 'black', \
     for [i = 1:series] data index i - 1 using (larger(origin, inside($4))):(row($1, i)):5 with labels \
        left offset 0.5, 0 font ',11' textcolor rgb ink
