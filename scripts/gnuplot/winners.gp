# A tile in the colour of the fastest kernel, which is smaller where it did not win clearly.
set xrange [x_least:x_most]
set yrange [y_least:y_most]
set border 0
half(clear) = clear > 0 ? 0.48 : 0.34
lightness(i) = (rgb = int('0x' . colour[i][2:7]), 0.3 * (rgb >> 16) + 0.59 * (rgb >> 8 & 255) + 0.11 * (rgb & 255))
plot for [i = 1:series] data index i - 1 using 1:2:(0.48):(half($3)) with boxxyerror \
        fillstyle solid noborder fillcolor rgb colour[i], \
     for [i = 1:series] data index i - 1 using 1:2:5 with labels font ',11' \
        textcolor rgb (lightness(i) > 135 ? 'black' : 'white')
