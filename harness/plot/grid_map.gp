# Cell (row, column) is centred on x = column, y = row, both from 1.
columns = |across_value|
rows = |up_value|
x_of(i) = (int(i) - 1) % columns + 1
y_of(i) = (int(i) - 1) / columns + 1

set xrange [0.5 : columns + 0.5]
set yrange [0.5 : rows + 0.5]
set border 0
set xtics () nomirror out scale 0.4 font ',10' textcolor rgb ink
set ytics () nomirror out scale 0.4 font ',10' textcolor rgb ink
do for [i = columns : 1 : -across_value_step] { set xtics add (sprintf('%d', across_value[i]) i) }
do for [i = rows : 1 : -up_value_step] { set ytics add (sprintf('%d', up_value[i]) i) }
set label across_value_title at graph 0.5, screen down(bottom_edge + 36) center font ',11' textcolor rgb grey
set label up_value_title at screen across(edge + 6), graph 0.5 center rotate by 90 font ',11' textcolor rgb grey

set palette defined (0 '#440154', 1 '#414487', 2 '#2A788E', 3 '#22A884', 4 '#7AD151', 5 '#FDE725')
set cbrange [log(low) : log(high)]
set colorbox vertical user noborder origin screen across(right_edge + 14), down(bottom_edge) \
    size screen across(12), (bottom_edge - top_edge) / (1.0 * height)
set cbtics () scale 0 font ',10' textcolor rgb ink offset -0.5, 0
do for [i = 0 : 5] {
    tick = log(low) + (0.0001 + 0.9998 * i / 5.0) * log(1.0 * high / low)
    set cbtics add ((i == 0 ? '≤' : '') . sprintf('%.2f×', exp(tick)) tick)
}
set label scale_title at screen across(right_edge + 84), graph 0.5 center rotate by 90 font ',11' textcolor rgb grey

# The cells overlap a little, so that no viewer shows seams. The last part is there because all points may have failed.
plot ratio using (x_of($1)):(y_of($1)):(x_of($1) - 0.5):(x_of($1) + 0.6):(y_of($1) - 0.5):(y_of($1) + 0.6) \
         :(log(ratio[$1])) with boxxyerror fillstyle solid noborder linecolor palette, \
     ratio using (x_of($1)):(ratio[$1] * near_best >= high ? y_of($1) : NaN) with points \
         pointtype 7 pointsize 0.25 * point_size linecolor rgb ink, \
     ratio using (x_of($1)):(ratio[$1] == high ? y_of($1) : NaN) with points \
         pointtype 6 pointsize 1.7 * point_size linewidth 2 linecolor rgb vermilion, \
     '+' using (1):(1) with dots linecolor rgb 0xFF000000
