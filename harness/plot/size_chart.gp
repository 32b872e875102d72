# The points of series s follow those of series s - 1, and y is the logarithm of the speedup.
points = |size| / |name|
shown(ratio) = log(ratio < low ? low : ratio > high ? high : ratio)
set xrange [least : most]
set yrange [log(low) : log(high)]
set border 3 back linecolor rgb grey
set tics nomirror out scale 0.5 font ',11' textcolor rgb ink
set xtics ()
set ytics ()
do for [i = 1 : |size_tick|] { set xtics add (size_text[i] size_tick[i]) }
do for [i = 1 : |tick|] { set ytics add (tick_text[i] log(tick[i])) }
set grid ytics back linetype 1 linecolor rgb pale linewidth 0.7
set arrow from graph 0, first 0 to graph 1, first 0 nohead back linecolor rgb grey
set label size_title at graph 0.5, screen down(bottom_edge + 37) center font ',11' textcolor rgb grey
set label speedup_title at screen across(edge + 6), graph 0.5 center rotate by 90 font ',11' textcolor rgb grey

key_row(row) = down(top_edge + 21 * row - 13)
do for [s = 1 : |name|] {
    set style line s linecolor rgb hues[colour[s]] linewidth 2.2 * point_size \
        pointtype 3 + 2 * s pointsize 0.8 * point_size
    set arrow from screen across(right_edge + 18), screen key_row(s) to screen across(right_edge + 50), \
        screen key_row(s) nohead linestyle s
    set label '' at screen across(right_edge + 34), screen key_row(s) point linestyle s
    set label name[s] at screen across(right_edge + 58), screen key_row(s) left textcolor rgb ink
    do for [i = (s - 1) * points + 1 : s * points] {
        if (is_known(lower[i] + upper[i])) {
            set arrow from size[i], shown(lower[i]) to size[i], shown(upper[i]) nohead linestyle s linewidth 1.1
        }
    }
}

row = |name|
do for [i = 1 : |mark|] {
    if (!(mark[i] >= least && mark[i] <= most)) { continue }
    if (mark_colour[i] == 0) {
        set arrow from mark[i], graph 0 to mark[i], graph 1 nohead back linecolor rgb 0xB8C0C9
        set label mark_name[i] at mark[i], screen down(top_edge - 10) center font ',11' textcolor rgb grey
        continue
    }
    row = row + 1
    # Marks may fall together, so each has a point at a height of its own.
    set style line row linecolor rgb hues[mark_colour[i]] linewidth 1.5 pointtype 13 pointsize 1.2 * point_size
    set arrow from mark[i], graph 0 to mark[i], graph 1 nohead front linestyle row dashtype 2
    set label '' at mark[i], screen down(bottom_edge - 14 * (row - |name|)) front point linestyle row
    set label '' at screen across(right_edge + 34), screen key_row(row) point linestyle row
    set label mark_name[i] at screen across(right_edge + 58), screen key_row(row) left textcolor rgb ink
}

# gnuplot refuses a plot without a point, and every speedup may be unknown.
plot '+' using (least):(0) with dots linecolor rgb 0xFF000000, \
    for [s = 1 : |name|] size every ::(s - 1) * points::s * points - 1 using 2:(log(speedup[$1])) \
    with linespoints linestyle s
