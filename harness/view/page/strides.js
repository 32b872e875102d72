// Each stride drawn on its array: the whole array with the run's path, and a close-up of the run's first accesses.

const signedBytes = bytes => `${bytes < 0 ? '−' : '+'}${whole(Math.abs(bytes))} B`;
const outcomeAt = (stride, i) => (stride.missed[i] === '1' ? 'miss' : 'hit');
const declaredRow = variable => (variable.lengths.length > 1 ? variable.lengths.at(-1) * variable.elementBytes : 0);

// The declared row, or else one that the walk suggests; 0 if the array looks flat.
function rowBytes(stride, variable) {
    const [inner, outer] = [stride.distance, stride.outerDistance].map(Math.abs);
    const suggested = outer && outer < inner ? inner : outer >= inner * stride.count ? outer : 0;
    return [declaredRow(variable), suggested].find(bytes => bytes >= levels[0].lineBytes) ?? 0;
}

function arrayMap(stride, variable) {
    const [WIDTH, LEFT, TOP] = [190, 6, 20];
    const offsets = i => stride.offset + i * stride.distance;
    const bytes = Math.max(variable.bytes, offsets(0) + 1, offsets(stride.count - 1) + 1);
    const row = Math.min(rowBytes(stride, variable) || bytes, bytes),
        rows = Math.ceil(bytes / row);
    const height = rows > 1 ? 170 : 28;
    const point = i => [
        LEFT + (WIDTH * ((offsets(i) % row) + Math.min(stride.bytes, row) / 2)) / row,
        TOP + (height * (Math.floor(offsets(i) / row) + 0.5)) / rows,
    ];
    const POINTS = Math.min(stride.count, 400);
    const path = Array.from({length: POINTS}, (_, i) => point(Math.round((i * (stride.count - 1)) / (POINTS - 1))));
    // A long walk along rows covers them; a line through some of its points would be a scribble.
    const [top, bottom] = [path[0][1], path.at(-1)[1]].sort((a, b) => a - b);
    const isBand = top !== bottom && Math.abs(stride.distance) < row / 2;
    const isDeclared = row === declaredRow(variable);
    const elements = variable.elementBytes ? whole(row / variable.elementBytes) : bytesText(row);
    return drawing(
        WIDTH + 2 * LEFT,
        TOP + height + 8,
        `The run’s path over ${variable.label}`,
        label(
            LEFT,
            12,
            rows > 1
                ? `${isDeclared ? whole(rows) : 'drawn in'} rows of ${elements}`
                : variable.elementBytes
                  ? `${elements} elements`
                  : elements
        ),
        svg('rect.array', {x: LEFT, y: TOP, width: WIDTH, height}),
        isBand
            ? svg('rect.covered', {
                  x: LEFT,
                  y: top - height / rows / 2,
                  width: WIDTH,
                  height: Math.max(2, bottom - top + height / rows),
              })
            : svg('polyline.walk', {points: path.join(' ')}),
        svg(
            'circle.start',
            {cx: path[0][0], cy: path[0][1], r: 4},
            tip(`Starts at ${elementName(variable, stride.offset)}`)
        )
    );
}

// Rows of a few cache lines each. They follow each other in memory, or for a long stride each holds one access.
function closeUp(stride, variable) {
    const [LINES, ROWS, LEFT, TOP, WIDTH, ROW, GAP] = [4, 8, 120, 20, 448, 21.5, 5];
    const lineBytes = levels[0].lineBytes,
        span = LINES * lineBytes,
        scale = WIDTH / span;
    const place = i => stride.offsetInLine + i * stride.distance; // from the start of the first access's line
    const isLong = Math.abs(stride.distance) >= span;
    const lineOf = bytes => Math.floor(bytes / lineBytes) * lineBytes;
    const startOf = row =>
        isLong ? lineOf(place(row)) : stride.distance > 0 ? row * span : lineBytes - (row + 1) * span;
    const x = bytes => LEFT + bytes * scale + Math.floor(bytes / lineBytes) * GAP;
    const cell = variable.elementBytes * scale >= 6 && variable.elementBytes;
    const known = Array.from(stride.missed, (_, i) => i);
    const drawRow = row => {
        const start = startOf(row),
            y = TOP + row * ROW,
            height = ROW - 5;
        const inside = known.filter(i => place(i) >= start && place(i) < start + span);
        const nameAt = i =>
            variable.storage
                ? elementName(variable, stride.offset + i * stride.distance)
                : signedBytes(i * stride.distance);
        const firstEdge = cell && (((stride.offsetInLine - stride.offset - start) % cell) + cell) % cell;
        return (
            inside.length > 0 && [
                label(LEFT - 8, y + 12, shorten(nameAt(inside[0]), 16), 'end'),
                Array.from({length: LINES}, (_, line) =>
                    svg('rect.array', {x: x(line * lineBytes), y, width: lineBytes * scale, height})
                ),
                inside.map(i =>
                    svg(
                        `rect.access.${outcomeAt(stride, i)}`,
                        {
                            x: x(place(i) - start),
                            y,
                            height,
                            width: Math.max(
                                2,
                                scale * Math.min(stride.bytes || 1, lineBytes - (place(i) - lineOf(place(i))))
                            ),
                        },
                        tip(`${nameAt(i)}: ${outcomeAt(stride, i)}`)
                    )
                ),
                cell &&
                    svg('path.edges', {
                        d: Array.from(
                            {length: Math.ceil((span - firstEdge) / cell)},
                            (_, i) => `M${x(firstEdge + i * cell)} ${y}v${height}`
                        ).join(''),
                    }),
            ]
        );
    };
    const rows = Array.from({length: ROWS}, (_, row) => drawRow(row)).filter(Boolean);
    return drawing(
        x(span),
        TOP + rows.length * ROW + 2,
        'The run’s first accesses',
        label(LEFT, 12, `The first accesses; a box is a cache line of ${lineBytes} B`),
        rows
    );
}

function strideCard(stride) {
    const variable = profile.variables[stride.variable],
        line = profile.lines[stride.line];
    const elements = Math.abs(stride.distance) / variable.elementBytes;
    const facts = [
        [
            'Stride',
            signedBytes(stride.distance) + (Number.isInteger(elements) ? `, ${plural(elements, 'element')}` : ''),
        ],
        [
            'Longest run',
            plural(stride.count, 'access', 'accesses') +
                (variable.storage ? ` from ${elementName(variable, stride.offset)}` : ''),
        ],
        [
            'Runs',
            whole(stride.runs) +
                (stride.runs > 1
                    ? `, usually ${stride.outerDistance ? signedBytes(stride.outerDistance) + ' apart' : 'from the same start'}`
                    : ''),
        ],
        ['Misses', `${percent(stride.misses, stride.accesses)} of ${brief(stride.accesses)} accesses`],
    ];
    return html(
        'article.stride',
        html(
            'div',
            html('h3', variableLink(variable), html('small', lineLink(line, variable))),
            html(
                'dl',
                facts.map(([topic, text]) => [html('dt', topic), html('dd', text)])
            )
        ),
        html('div.map', variable.storage && arrayMap(stride, variable)),
        html('div.fits', closeUp(stride, variable))
    );
}

// Links that narrow a view to one of the variables that `items` are of.
function variableChips(items) {
    const ids = [...new Set(items.map(item => item.variable))].filter(id => id !== undefined);
    return (
        ids.length > 1 &&
        html(
            'p.chips',
            link({variable: null}, !ids.includes(pickedVariable), 'All'),
            ids.map(id =>
                link(
                    {variable: profile.variables[id].label},
                    id === pickedVariable,
                    html('code', profile.variables[id].label)
                )
            )
        )
    );
}

function stridesView() {
    const own = profile.strides.filter(stride => stride.variable === pickedVariable);
    return section(
        'Strides',
        `Runs of equally spaced accesses by one instruction, the most misses first. ${recordingNote()}`,
        variableChips(profile.strides),
        legend([
            ['miss', 'miss'],
            ['access.hit', 'hit'],
            ['array', 'not used by the run'],
        ]),
        [...(own.length ? own : profile.strides)].sort((a, b) => b.misses - a.misses).map(strideCard)
    );
}
