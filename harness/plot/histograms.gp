# A bin is one unit wide, with one more between columns. Row r stands on y = r, and y grows downwards.
bins = |bin_name|
array colour[2] = [hues[2], hues[6]]
tallest = 0.72
set xrange [0 : |column_name| * (bins + 1) - 1]
set yrange [|row_name| : 0]
set border 0
unset xtics
unset ytics
set label bin_title at graph 0.5, screen down(bottom_edge + 33) center font ',11' textcolor rgb grey

do for [s = 1 : 2] {
    x = left_edge + 110 * (s - 1)
    set object rectangle from screen across(x), down(top_edge - 30) to screen across(x + 12), down(top_edge - 42) \
        noclip fillcolor rgb colour[s] fillstyle solid noborder
    set label series_name[s] at screen across(x + 17), down(top_edge - 36) left font ',11' textcolor rgb ink
}
do for [r = 1 : |row_name|] {
    set label row_name[r] at screen across(left_edge - 10), first r - 0.3 right textcolor rgb ink
}

do for [c = 1 : |column_name|] {
    start = (c - 1) * (bins + 1)
    set label column_name[c] at start + bins / 2.0, screen down(top_edge - 10) center font 'sans-serif Bold,12' \
        textcolor rgb ink
    do for [b = 1 : bins] {
        set label bin_name[b] at start + b - 0.5, screen down(bottom_edge + 12) center font ',10' textcolor rgb ink
    }
    do for [r = 1 : |row_name|] {
        set arrow from start, r to start + bins, r nohead front linecolor rgb grey linewidth 0.7
        do for [i = 0 : 2 * bins - 1] {
            share = percent[2 * bins * ((r - 1) * |column_name| + c - 1) + i + 1]
            x = start + i / 2 + 0.08 + 0.42 * (i % 2)
            if (share > 0) {
                set object rectangle from x, r to x + 0.42, r - tallest * share / 100.0 noclip \
                    fillcolor rgb colour[i % 2 + 1] fillstyle solid noborder
            }
            if (share >= 0.5) {
                set label sprintf('%.0f', share) at x + 0.21, r - tallest * share / 100.0 - 0.1 center font ',8' \
                    textcolor rgb ink
            }
        }
    }
}

# gnuplot refuses a plot without a point.
plot '+' using (0):(0) with dots linecolor rgb 0xFF000000
