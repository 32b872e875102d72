# The ratios of series s follow those of series s - 1.
steps = |ratio| / |name|
set xrange [0 : steps - 1]
set yrange [low : high]
set border 3 back linecolor rgb grey
set tics nomirror out scale 0.5 font ',11' textcolor rgb ink
set xtics 0, (steps <= 12 ? 1 : 5 * ceil((steps - 1) / 50.0))
set ytics ()
do for [i = 1 : |tick|] { set ytics add (tick_text[i] tick[i]) }
set grid ytics back linetype 1 linecolor rgb pale linewidth 0.7
set arrow from graph 0, first 1 to graph 1, first 1 nohead back linecolor rgb grey
set label step_title at graph 0.5, screen down(bottom_edge + 37) center font ',11' textcolor rgb grey
set label ratio_title at screen across(edge + 6), graph 0.5 center rotate by 90 font ',11' textcolor rgb grey

do for [s = 1 : |name|] {
    dash = is_dashed[s] ? 2 : 1
    set style line s linecolor rgb hues[colour[s]] linewidth 2 * point_size dashtype dash \
        pointtype (is_dashed[s] ? -1 : 3 + 2 * s) pointsize 0.6 * point_size
    place = down(top_edge + 21 * s - 13)
    set arrow from screen across(right_edge + 18), screen place to screen across(right_edge + 50), screen place \
        nohead linestyle s
    set label '' at screen across(right_edge + 34), screen place point linestyle s
    set label name[s] at screen across(right_edge + 58), screen place left textcolor rgb ink
}

plot for [s = 1 : |name|] ratio every ::(s - 1) * steps::s * steps - 1 using ($1 - 1 - (s - 1) * steps):2 \
    with linespoints linestyle s
