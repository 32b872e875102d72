# What every figure starts from: the colours, positions in points, and the caption.

# Okabe and Ito's colours stay apart under every common form of colour blindness.
blue = 0x0072B2
vermilion = 0xD55E00
ink = 0x1F2933
grey = 0x616E7C
pale = 0xE4E7EB
white = 0xFFFFFF
array hues[7] = [0x7B8794, blue, 0x56B4E9, 0xCC79A7, 0x009E73, 0xE69F00, ink]

is_known(x) = x == x

# Screen coordinates from points, measured from the left and from the top.
across(points) = points / (1.0 * width)
down(points) = 1 - points / (1.0 * height)

unset key
set label heading at screen across(edge), down(22) left font 'sans-serif Bold,15' textcolor rgb ink
set label subheading at screen across(edge), down(42) left font ',11' textcolor rgb grey
set label footnote at screen across(edge), down(height - 14) left font ',10' textcolor rgb grey
