# Row i is at y = i, and x is the logarithm of the speedup.
set xrange [log(low) : log(high)]
set yrange [|name| + 0.5 : 0.5]
set border 1 linecolor rgb grey
unset ytics
set xtics () nomirror out scale 0.5 font ',11' textcolor rgb ink
do for [i = 1 : |tick|] { set xtics add (tick_text[i] log(tick[i])) }
set grid xtics back linetype 1 linecolor rgb pale linewidth 0.7
set label axis_title at graph 0.5, screen down(bottom_edge + 37) center font ',11' textcolor rgb grey
set arrow from 0, graph 0 to 0, graph 1 nohead back linecolor rgb grey

do for [i = 1 : |name|] {
    set label name[i] at screen across(left_edge - 10), first i right textcolor rgb ink
    set label figures[i] at screen across(right_edge + edge), first i left textcolor rgb ink
    shade = !is_decided[i] ? grey : (speedup[i] > 1) != is_time ? blue : vermilion
    set label remark[i] at screen across(remark_edge), first i left textcolor rgb shade
    if (is_known(noise[i])) {
        set object rectangle from -log(1 + noise[i]), i - 0.5 to log(1 + noise[i]), i + 0.5 behind \
            fillcolor rgb 0xD5DAE0 fillstyle solid noborder
    }
    if (is_known(lower[i] + upper[i])) {
        set arrow from log(lower[i]), i to log(upper[i]), i heads size screen across(5), 90 fixed front \
            linecolor rgb shade linewidth 1.5
    }
    if (is_known(speedup[i])) {
        set label '' at log(speedup[i]), i front \
            point pointtype (is_decided[i] ? 7 : 6) pointsize point_size linecolor rgb shade linewidth 1.3
    }
}

# gnuplot refuses a plot without a point, and all rows may lack one.
plot '+' using (0):(1) with dots linecolor rgb 0xFF000000
