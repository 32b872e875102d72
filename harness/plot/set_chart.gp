# Step i runs from x = i to i + 1, and y is in points from the top.
set xrange [0 : steps]
set yrange [bottom_edge : top_edge]
set border 0
unset xtics
unset ytics

do for [s = 1 : |strip_top|] {
    set label strip_heading[s] at screen across(edge), first strip_top[s] - 11 left font 'sans-serif Bold,12' \
        textcolor rgb ink
    do for [way = 0 : int(ways) - 1] {
        set label sprintf('way %d', way) at screen across(left_edge - 8), first strip_top[s] + (way + 0.5) * way_height \
            right textcolor rgb grey
    }
}

do for [i = 1 : |step|] {
    hue = hues[colour[i]]
    middle = cell_top[i] + way_height / 2.0
    if (!is_hit[i]) {
        set object rectangle from step[i] + 0.5, middle - 2 to until[i], middle + 2 back fillcolor rgb hue \
            fillstyle solid noborder
    }
    set object rectangle from step[i] + 0.04, cell_top[i] + 2 to step[i] + 0.96, cell_top[i] + way_height - 2 front \
        fillcolor rgb (is_hit[i] ? white : hue) fillstyle solid border rgb hue linewidth 1.5
    shade = is_hit[i] ? ink : white
    set label operation[i] at step[i] + 0.5, middle - 7 center front font ',10' textcolor rgb shade
    set label target[i] at step[i] + 0.5, middle + 7 center front font 'sans-serif Bold,11' textcolor rgb shade
}

# gnuplot refuses a plot without a point.
plot '+' using (0):(top_edge) with dots linecolor rgb 0xFF000000
