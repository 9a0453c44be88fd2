# What all figures share. visbench puts a figure's settings before this, and its kind's template after.
# Lengths are in pixels of the SVG.
reset
set encoding utf8
data = name . '.dat'
ink = '#1f2933'
faint = '#616e7c'
letter = 6.6
larger(a, b) = a > b ? a : b
smaller(a, b) = a < b ? a : b

longest_tick = 0
do for [i = 1:y_tick_count] { longest_tick = larger(longest_tick, strlen(y_tick_label[i])) }
longest_legend = 0
do for [i = 1:series] { longest_legend = larger(longest_legend, strlen(legend[i])) }

width = 720.0
legend_step = longest_legend * letter + 58
legend_columns = larger(1, smaller(series, floor((width - 32) / legend_step)))
has_legend = series > 1 || kind eq 'lines' || kind eq 'winners'
legend_rows = has_legend ? ceil(1.0 * series / legend_columns) : 0
top = 66 + 19 * legend_rows + (mark_count > 0 ? 16 : 4)
bottom = 68
left = longest_tick * letter + (kind eq 'bars' ? 30 : 52)
right = kind eq 'heat' ? 150 : kind eq 'bars' ? 64 : 30
inner_height = kind eq 'bars' ? y_tick_count * (14 * series + 9) + 6 : kind eq 'heat' ? width - left - right : 320
height = 1.0 * ceil(top + inner_height + bottom)
across(pixels) = pixels / width
down(pixels) = 1 - pixels / height

if (format eq 'svg') {
    set terminal svg size width, height dynamic noenhanced font 'Arial,13' background 'white'
}
if (format eq 'png') {
    set terminal pngcairo size 2 * width, 2 * height noenhanced font 'Arial,13' fontscale 1.5 linewidth 2 \
        pointscale 2 background 'white'
}
if (format eq 'pdf') {
    set terminal pdfcairo size width / 72, height / 72 noenhanced font 'Arial,13' fontscale 0.75 \
        linewidth 2 background 'white'
}
set output name . '.' . format

set lmargin at screen across(left)
set rmargin at screen across(width - right)
set tmargin at screen down(top)
set bmargin at screen down(height - bottom)
set border 3 linecolor rgb faint
unset key

set label heading at screen across(16), down(21) font 'Arial Bold,16' textcolor rgb ink
set label subheading at screen across(16), down(42) textcolor rgb faint
set label footer at screen across(width - 12), down(height - 12) right font ',11' textcolor rgb faint
set label x_name at graph 0.5, screen down(height - bottom + 36) center textcolor rgb ink
set label y_name at screen across(18), graph 0.5 center rotate by 90 textcolor rgb ink

# Tick labels are plain labels, because gnuplot would read a "%" in its own as a format.
place(x) = x_log && x <= 0 ? zero_at : x
set xtics () nomirror out scale 0.4
set ytics () nomirror out scale 0
do for [i = 1:x_tick_count] {
    set xtics add ('' place(x_tick_at[i]))
    set label x_tick_label[i] at first place(x_tick_at[i]), screen down(height - bottom + 15) center \
        textcolor rgb ink
}
do for [i = 1:y_tick_count] {
    set ytics add ('' y_tick_at[i])
    set label y_tick_label[i] at screen across(left - 7), first y_tick_at[i] right textcolor rgb ink
}

stroke(i) = wide[i] ? 5 : 2

# The legend has its own band above the plot, so it never covers data.
do for [i = 1:(has_legend ? series : 0)] {
    key_x = 16 + ((i - 1) % legend_columns) * legend_step
    key_y = 66 + 19 * ((i - 1) / legend_columns)
    set label legend[i] at screen across(key_x + 36), down(key_y) textcolor rgb ink
    if (kind eq 'lines') {
        set arrow from screen across(key_x), down(key_y) to screen across(key_x + 30), down(key_y) nohead \
            linewidth stroke(i) dashtype 1 + dashed[i] linecolor rgb colour[i]
        if (marker[i] > 0) {
            set label '' at screen across(key_x + 15), down(key_y) point pointtype marker[i] pointsize 0.8 \
                linecolor rgb colour[i]
        }
    } else {
        set object rectangle from screen across(key_x + 8), down(key_y + 6) \
            to screen across(key_x + 30), down(key_y - 6) fillcolor rgb colour[i] fillstyle solid noborder noclip
    }
}
