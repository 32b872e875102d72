# The shares of curve c follow those of curve c - 1.
set logscale x
set xrange [cost[1] : cost[|cost|]]
set yrange [0 : 101]
set border 3 back linecolor rgb grey
set xtics () nomirror out scale 0.5 font ',11' textcolor rgb ink
do for [i = 1 : |tick|] { set xtics add (sprintf('%g', tick[i]) tick[i]) }
set ytics 0, 20, 100 format '%g%%' nomirror out scale 0.5 font ',11' textcolor rgb ink
set grid xtics ytics back linetype 1 linecolor rgb pale linewidth 0.7
set label cost_title at graph 0.5, screen down(bottom_edge + 37) center font ',11' textcolor rgb grey
set label share_title at screen across(edge + 6), graph 0.5 center rotate by 90 font ',11' textcolor rgb grey

# From viridis.
array ramp[7] = [0x440154, 0x414487, 0x2A788E, 0x22A884, 0x7AD151, 0xD8C81B, 0xFDE725]
array dashes[7] = [1, 1, 2, 4, 2, 1, 1]
do for [c = 1 : |name|] {
    dash = is_ordered ? 1 : dashes[colour[c]]
    set style line c linecolor rgb (is_ordered ? ramp[colour[c]] : hues[colour[c]]) \
        dashtype dash linewidth (colour[c] == 7 ? 3.4 : 2.6) * point_size
    place = down(top_edge + 8 + 21 * c)
    set arrow from screen across(right_edge + 18), screen place to screen across(right_edge + 50), screen place \
        nohead linestyle c
    set label name[c] at screen across(right_edge + 58), screen place left textcolor rgb ink
}
set label key_title at screen across(right_edge + 18), down(top_edge + 8) left font ',11' textcolor rgb grey

# Ordered curves merge at the top, where the first should be the one seen.
drawn(i) = is_ordered ? |name| + 1 - i : i
plot for [i = 1 : |name|] cost using 2:(100 * share[(drawn(i) - 1) * |cost| + $1]) with lines linestyle drawn(i)
