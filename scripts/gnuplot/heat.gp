# A tile for each pair of CPUs, from light for near to dark for far. The scale starts at 0.
set xrange [x_least:x_most]
set yrange [y_most:y_least]
set border 15
set palette defined (0 '#fde725', 1 '#5ec962', 2 '#21918c', 3 '#3b528b', 4 '#440154')
set cbrange [0:*]
set cblabel 'one-way latency (ns)' textcolor rgb ink
set cbtics textcolor rgb ink
set colorbox user origin screen across(width - right + 24), down(height - bottom) \
    size screen across(18), inner_height / height
plot data using 1:2:(0.5):(0.5):3 with boxxyerror fillstyle solid noborder linecolor palette, \
     data using 1:2:(x_most < 12 ? strcol(5) : '') with labels font ',11' textcolor rgb 'white'
