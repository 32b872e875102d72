// Reuse and set-reuse histograms, and miss-ratio curves.

const PLOT = {width: 620, height: 250, left: 52, right: 600, top: 22, bottom: 206};
const plotY = (share, most) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * share) / most;

// A top for the axis that divides into four round steps.
function roundShare(share) {
    const unit = 10 ** Math.floor(Math.log10(share || 1));
    return Math.min(1, unit * [1, 2, 4, 6, 8, 10].find(factor => factor * unit >= share));
}

// `shares` label the grid's lines, from the bottom up.
function plot(title, axis, shares, ...children) {
    const grid = shares.map((share, i) => [
        svg('path.grid', {d: `M${PLOT.left} ${plotY(i, shares.length - 1)}H${PLOT.right}`}),
        label(PLOT.left - 6, plotY(i, shares.length - 1) + 4, `${+(100 * share).toPrecision(3)}%`, 'end'),
    ]);
    return html(
        'div.fits',
        drawing(
            PLOT.width,
            PLOT.height,
            title,
            grid,
            children,
            label((PLOT.left + PLOT.right) / 2, PLOT.height - 6, axis, 'middle')
        )
    );
}

const limitLine = (x, text) => [
    svg('path.limit', {d: `M${x} ${PLOT.top - 6}V${PLOT.bottom}`}),
    label(x, PLOT.top - 10, text, 'middle'),
];

// `bars` are {count, name, tick, type}; the limit stands after so many of them.
function histogram(title, axis, bars, accesses, limit, limitText) {
    const most = roundShare(largest(bars.map(bar => bar.count)) / accesses);
    const pitch = (PLOT.right - PLOT.left) / bars.length,
        every = Math.ceil(bars.length / 18);
    return plot(
        title,
        axis,
        [0, 1, 2, 3, 4].map(i => (most * i) / 4),
        bars.map((bar, i) => {
            const x = PLOT.left + i * pitch,
                y = plotY(bar.count / accesses, most);
            return [
                svg(
                    `rect.${bar.type}`,
                    {x: x + pitch * 0.1, y, width: pitch * 0.8, height: PLOT.bottom - y},
                    tip(`${bar.name}: ${whole(bar.count)} accesses, ${percent(bar.count, accesses)}`)
                ),
                (bars.length - 1 - i) % every === 0 && label(x + pitch / 2, PLOT.bottom + 16, bar.tick, 'middle'),
            ];
        }),
        limit < bars.length && limitLine(PLOT.left + limit * pitch, limitText)
    );
}

const firstUses = reuse => ({count: reuse.firstUses, name: 'First uses', tick: 'first', type: 'cold'});
const powerText = number => (number < 1024 ? `${number}` : bytesText(number).replace(/ (\w)iB/, '$1'));

function reuseHistogram(reuse) {
    const lines = levels[0].bytes / levels[0].lineBytes;
    const bars = reuse.bins.map((count, bin) => {
        const least = bin && 2 ** (bin - 1);
        return {
            count,
            name: `${whole(least)} to ${whole(2 ** bin - 1)} lines`,
            tick: powerText(least),
            type: least >= lines ? 'capacity' : 2 ** bin > lines ? 'straddling' : 'hit',
        };
    });
    return histogram(
        'Reuse distances',
        'other lines used between two uses of a line (at least)',
        [...bars, firstUses(reuse)],
        reuse.accesses,
        Math.log2(lines) + 1,
        `L1 holds ${whole(lines)}`
    );
}

function setReuseHistogram(reuse) {
    const ways = levels[0].ways,
        last = Math.min(reuse.setBins.length - 1, Math.max(2 * ways, 8));
    const counts = [...reuse.setBins.slice(0, last), sum(reuse.setBins.slice(last))];
    const bars = counts.map((count, distance) => {
        const tick = distance < last ? `${distance}` : `${last}+`;
        return {count, name: `${tick} lines`, tick, type: distance < ways ? 'hit' : 'miss'};
    });
    return histogram(
        'Set reuse distances',
        'other lines of its set used between two uses of a line',
        [...bars, firstUses(reuse)],
        reuse.accesses,
        ways,
        plural(ways, 'way')
    );
}

function missRatioPlot(curves) {
    const bins = curves[0].missRatios.length,
        every = Math.ceil(bins / 8);
    const x = bin => PLOT.left + ((PLOT.right - PLOT.left) * bin) / (bins - 1);
    const size = bin => bytesText(2 ** bin * levels[0].lineBytes);
    // On a log scale, since a program that misses one access in fifty may still be bound by memory.
    const decades = Math.min(
        4,
        Math.max(1, Math.ceil(largest(curves.map(curve => -Math.log10(curve.missRatios.at(-1))))))
    );
    const y = ratio => plotY(Math.max(0, decades + Math.log10(ratio)), decades);
    return plot(
        'Miss-ratio curves',
        'size of a fully associative LRU cache',
        Array.from({length: decades + 1}, (_, i) => 10 ** (i - decades)),
        curves[0].missRatios.map((_, bin) => bin % every === 0 && label(x(bin), PLOT.bottom + 16, size(bin), 'middle')),
        levels
            .map(cache => [Math.log2(cache.bytes / levels[0].lineBytes), cache.name])
            .map(([bin, name]) => bin <= bins - 1 && limitLine(x(bin), name)),
        curves
            .map((curve, i) =>
                svg(
                    `g.curve.series${i}`,
                    svg('polyline', {points: curve.missRatios.map((ratio, bin) => [x(bin), y(ratio)]).join(' ')}),
                    curve.missRatios.map((ratio, bin) =>
                        svg(
                            'circle',
                            {cx: x(bin), cy: y(ratio), r: 2.5},
                            tip(`${reuseName(curve)}, ${size(bin)}: ${percent(ratio, 1)}`)
                        )
                    )
                )
            )
            .reverse()
    );
}

const reuseName = reuse => profile.variables[reuse.variable]?.label ?? 'all data';

function pushBackTable() {
    const own = profile.pushBacks.filter(each => each.variable === pickedVariable);
    const place = each =>
        each.line === null
            ? ''
            : link(
                  {
                      view: 'source',
                      ...NO_MARKS,
                      line: lineKey(profile.lines[each.line]),
                      variable: profile.variables[each.variable].label,
                      miss: missKey(each),
                  },
                  false,
                  clipped('span', lineName(profile.lines[each.line]))
              );
    return table(
        [
            ['Variable', 'name', each => named(profile.variables[each.variable].label)],
            profile.lines.length > 0 && ['At', 'name', place],
            ['Least', 'numbers', each => whole(each.least)],
            ['Median', 'numbers', each => whole(each.median)],
            ['Most', 'numbers', each => whole(each.most)],
            ['Evicted by', 'name', each => named(profile.variables[each.evictor].label)],
        ],
        (own.length ? own : profile.pushBacks).slice(0, 8)
    );
}

function reuseView() {
    const [all, ...variables] = profile.reuse;
    const own = variables.find(each => each.variable === pickedVariable);
    const curves = [all, ...(own ? [own] : variables.slice(0, 4))];
    const caveat =
        profile.recorded < profile.recordedOf
            ? ' A line’s first use in each stretch counts as a miss, so the curves end too high.'
            : '';
    return [
        section(`Reuse of ${reuseName(own ?? all)}`, recordingNote(), variableChips(profile.reuse)),
        columns(
            html(
                'div',
                html('h3', 'Reuse distance'),
                html('p.note', 'Right of the limit, even a fully associative cache would miss.'),
                reuseHistogram(own ?? all)
            ),
            html(
                'div',
                html('h3', 'Set reuse distance'),
                html('p.note', 'Right of the limit, this cache misses; those that had room in it are conflict misses.'),
                setReuseHistogram(own ?? all)
            ),
            html(
                'div',
                html('h3', 'Miss-ratio curve'),
                html('p.note', `A drop marks the size of a working set.${caveat}`),
                legend(curves.map((curve, i) => [`series${i}`, reuseName(curve)])),
                missRatioPlot(curves)
            ),
            profile.pushBacks.length > 0 &&
                html(
                    'div',
                    html('h3', 'Push-back distance'),
                    html('p.note', 'How many accesses earlier a miss would have to come to find its line still there.'),
                    pushBackTable()
                )
        ),
    ];
}
