# Row i is at y = i.
set xrange [0 : most]
set yrange [|name| + 0.7 : 0.5]
set border 1 linecolor rgb grey
unset ytics
set xtics nomirror out scale 0.5 font ',11' textcolor rgb ink
set grid xtics back linetype 1 linecolor rgb pale linewidth 0.7
set label axis_title at graph 0.5, screen down(bottom_edge + 37) center font ',11' textcolor rgb grey

do for [i = 1 : |name|] {
    if (is_heading[i]) {
        set label name[i] at screen across(edge), first i + 0.1 left front font 'sans-serif Bold,12' textcolor rgb ink
        continue
    }
    set label name[i] at screen across(left_edge - 10), first i right textcolor rgb ink
    set label figures[i] at screen across(figures_edge), first i right textcolor rgb ink
    set label remark[i] at screen across(figures_edge + edge), first i left textcolor rgb grey
    if (is_known(value[i])) {
        set object rectangle from 0, i - 0.36 to (value[i] < most ? value[i] : most), i + 0.36 front \
            fillcolor rgb hues[colour[i]] fillstyle solid noborder
    }
    if (value[i] > most) {
        set arrow from 0.94 * most, i + 0.45 to 0.96 * most, i - 0.45 nohead front linecolor rgb white linewidth 5
        continue
    }
    if (is_known(lower[i] + upper[i])) {
        set arrow from lower[i], i to (upper[i] < most ? upper[i] : most), i heads size screen across(3), 90 fixed \
            front linecolor rgb ink linewidth 1.2
    }
}

# gnuplot refuses a plot without a point.
plot '+' using (0):(1) with dots linecolor rgb 0xFF000000
