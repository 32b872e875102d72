# Cell (row, column) is centred on x = column, y = row, both from 1.
rows = |row_name|
columns = |column_name|
x_of(i) = (int(i) - 1) % columns + 1
y_of(i) = (int(i) - 1) / columns + 1

set xrange [0.5 : columns + 0.5]
set yrange [rows + 0.5 : 0.5]
unset xtics
unset ytics
set border 0

set palette defined (-1 '#8C3400', -0.6 '#EE9A5A', 0 '#FBF8F4', 0.6 '#6DB1DC', 1 '#004B7A')
set cbrange [log(low) : log(high)]
set colorbox horizontal user noborder origin screen across(left_edge), down(bottom_edge + 42) \
    size screen across(scale_width), 10.0 / height
set cbtics () scale 0 font ',10' textcolor rgb grey offset 0, 0.4
do for [i = 1 : |tick|] { set cbtics add (tick_text[i] log(tick[i])) }
set label scale_title at screen across(left_edge), down(bottom_edge + 21) left font ',10' textcolor rgb grey
if (scale_title eq '') { unset colorbox }

do for [i = 1 : rows] {
    set label row_name[i] at screen across(left_edge - 8), first i right textcolor rgb ink
}
do for [i = 1 : columns] {
    if (is_slanted) {
        set label column_name[i] at first i, screen down(top_edge - 10) left rotate by 45 textcolor rgb ink
    } else {
        set label column_name[i] at first i, screen down(top_edge - 13) center textcolor rgb ink
    }
    if (group_size[i] > 0) {
        set label group_name[i] at first i + (group_size[i] - 1) / 2.0, screen down(group_edge - 10) center \
            font 'sans-serif Bold,12' textcolor rgb ink
        set arrow from first i - 0.42, screen down(group_edge) to first i + group_size[i] - 0.58, screen down(group_edge) \
            nohead linecolor rgb grey
    }
}

is_dark(i) = kind[i] == FAILED || kind[i] == MARKED || abs(log(ratio[i])) > 0.77 * log(high)
do for [i = 1 : |kind|] {
    shade = is_dark(i) ? white : kind[i] == BLANK ? grey : ink
    lift = small_print[i] eq '' ? 0 : 0.16
    set label cell_text[i] at x_of(i), y_of(i) - lift center front textcolor rgb shade \
        font (kind[i] == RATIO ? 'sans-serif Bold,13' : kind[i] == BLANK ? ',10' : ',13')
    set label small_print[i] at x_of(i), y_of(i) + 0.22 center front font ',9' textcolor rgb shade
}

# Cells with no ratio are painted over the palette's.
cover(i) = kind[i] == FAILED ? ink : kind[i] == MARKED ? blue : kind[i] == NEUTRAL ? pale : white
plot kind using (x_of($1)):(y_of($1)):(0.5):(0.5):(log(ratio[$1])) with boxxyerror \
         fillstyle solid noborder linecolor palette, \
     kind using (x_of($1)):(y_of($1)):($2 == RATIO ? 0 : 0.5):($2 == RATIO ? 0 : 0.5):(cover($1)) with boxxyerror \
         fillstyle solid noborder linecolor rgb variable, \
     kind using (x_of($1)):(y_of($1)):(0.5):(0.5) with boxxyerror fillstyle empty linecolor rgb 0xCBD2D9 linewidth 0.7
