# Row i is at y = i, and its parts follow each other in `percent`.
parts = |part_name|
set xrange [0 : most]
set yrange [|name| + 0.7 : 0.5]
set border 1 linecolor rgb grey
unset ytics
set xtics nomirror out scale 0.5 format '%g%%' font ',11' textcolor rgb ink
set grid xtics back linetype 1 linecolor rgb pale linewidth 0.7
set label axis_title at graph 0.5, screen down(bottom_edge + 37) center font ',11' textcolor rgb grey

do for [p = 1 : parts] {
    x = left_edge + (p - 1) * (right_edge - left_edge) / parts
    set object rectangle from screen across(x), down(top_edge - 9) to screen across(x + 12), down(top_edge - 21) \
        noclip fillcolor rgb hues[colour[p]] fillstyle solid noborder
    set label part_name[p] at screen across(x + 17), down(top_edge - 15) left font ',11' textcolor rgb ink
}

do for [i = 1 : |name|] {
    if (is_heading[i]) {
        set label name[i] at screen across(edge), first i + 0.1 left front font 'sans-serif Bold,12' textcolor rgb ink
        continue
    }
    set label name[i] at screen across(left_edge - 10), first i right textcolor rgb ink
    set label figures[i] at screen across(figures_edge), first i right textcolor rgb ink
    set label remark[i] at screen across(figures_edge + edge), first i left textcolor rgb grey
    start = 0
    do for [p = 1 : parts] {
        share = percent[(i - 1) * parts + p]
        if (share > 0) {
            set object rectangle from start, i - 0.39 to start + share, i + 0.39 front \
                fillcolor rgb hues[colour[p]] fillstyle solid noborder
        }
        if (share > 0.045 * most) {
            set label sprintf('%.0f', share) at start + share / 2, i center front font ',10' \
                textcolor rgb (colour[p] <= 2 || colour[p] == 5 ? white : ink)
        }
        start = start + share
    }
}

# gnuplot refuses a plot without a point.
plot '+' using (0):(1) with dots linecolor rgb 0xFF000000
