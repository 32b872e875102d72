// How the misses fall over the first level's sets, and one set's contents over time.

const OUTCOMES = [
    ['hit', 'hit'],
    ['cold', 'first use'],
    ['capacity', 'capacity miss'],
    ['conflict', 'conflict miss'],
];
const TINTS = 7;

const readStep = ([way, outcome, variable, line, offset, index, repeats]) => ({
    way,
    index,
    repeats,
    variable: profile.variables[variable],
    line: profile.lines[line],
    type: OUTCOMES[outcome][0],
    outcome: OUTCOMES[outcome][1],
    name: elementName(profile.variables[variable], offset),
});

// The steps, each with the `tenant` whose line it used and the one that it `evicted`; and the tenants, with their stays.
function replay(history) {
    const tenants = history.before.map(readStep).map(step => ({...step, from: 0}));
    const ways = new Map(tenants.map(tenant => [tenant.way, tenant]));
    const steps = history.steps.map(readStep);
    for (const [i, step] of steps.entries()) {
        if (step.type !== 'hit') {
            step.evicted = ways.get(step.way);
            if (step.evicted) step.evicted.to = i;
            tenants.push({...step, from: i});
            ways.set(step.way, tenants.at(-1));
        }
    }
    return {steps, tenants};
}

function setsChart(chosen) {
    const [WIDTH, HEIGHT, LEFT, BOTTOM] = [1200, 150, 52, 128];
    const {misses, histories} = profile.sets;
    const pitch = (WIDTH - LEFT) / misses.length,
        most = largest(misses.map(sum));
    const column = (counts, set) => {
        let top = BOTTOM;
        const x = LEFT + set * pitch,
            hasHistory = histories.some(history => history.set === set);
        return svg(
            hasHistory ? 'a' : 'g',
            {href: hasHistory && addressOf({set, step: null})},
            tip(`Set ${set}: ` + counts.map((count, i) => `${whole(count)} ${OUTCOMES[i + 1][1]}`).join(', ')),
            svg(set === chosen ? 'rect.chosen' : 'rect.reach', {x, y: 0, width: pitch, height: BOTTOM + 4}),
            counts.map((count, i) => {
                const height = ((BOTTOM - 10) * count) / most;
                return (
                    count > 0 &&
                    svg(`rect.${OUTCOMES[i + 1][0]}`, {
                        x: x + pitch * 0.12,
                        y: (top -= height),
                        width: pitch * 0.76,
                        height,
                    })
                );
            })
        );
    };
    const every = Math.ceil(misses.length / 16);
    return drawing(
        WIDTH,
        HEIGHT,
        'Misses in each set',
        misses.map(column),
        label(LEFT - 6, 14, brief(most), 'end'),
        label(LEFT - 6, BOTTOM, '0', 'end'),
        label(LEFT - 6, BOTTOM + 18, 'set', 'end'),
        misses.map((_, set) => set % every === 0 && label(LEFT + (set + 0.5) * pitch, BOTTOM + 18, `${set}`, 'middle'))
    );
}

function timeline({steps, tenants}, tintOf, current) {
    const ways = levels[0].ways;
    const [LEFT, TOP, ROW, LETTER] = [52, 6, ways > 16 ? 20 : 28, 6.7];
    const pitch = ways <= 2 ? 92 : ways <= 4 ? 52 : 26;
    const x = step => LEFT + step * pitch,
        y = way => TOP + way * ROW;
    const stay = tenant => {
        const width = x(tenant.to ?? steps.length) - x(tenant.from) - 2;
        const nextUse = steps.findIndex((step, i) => i > tenant.from && step.way === tenant.way);
        const room = Math.floor((x(nextUse < 0 ? steps.length : nextUse) - x(tenant.from) - 22) / LETTER);
        return (
            width > 0 &&
            svg(
                'g.stay',
                tip(tenant.name),
                svg(`rect.tint${tintOf(tenant.variable)}`, {
                    x: x(tenant.from),
                    y: y(tenant.way),
                    width,
                    height: ROW - 3,
                    rx: 3,
                }),
                room >= Math.min(tenant.name.length, 8) &&
                    label(x(tenant.from) + 19, y(tenant.way) + ROW / 2 + 3, shorten(tenant.name, room))
            )
        );
    };
    const mark = (step, i) =>
        svg(
            'a',
            {href: addressOf({step: i}), 'aria-label': `Step ${i + 1}`},
            tip(`${step.name}: ${step.outcome}` + (step.evicted ? `, replacing ${step.evicted.name}` : '')),
            svg(i === current ? 'rect.cursor' : 'rect.reach', {x: x(i) - 1, y: 1, width: pitch, height: y(ways) + 1}),
            svg(`circle.${step.type}`, {
                cx: x(i) + 10,
                cy: y(step.way) + (ROW - 3) / 2,
                r: step.type === 'hit' ? 3.5 : 5.5,
            })
        );
    return html(
        'div.scroll.timeline',
        {'data-scrolls': 'timeline'},
        drawing(
            x(steps.length) + 4,
            y(ways) + 22,
            'The set’s ways over time',
            tenants.map(stay),
            steps.map(mark),
            Array.from({length: ways}, (_, way) => label(LEFT - 8, y(way) + ROW / 2 + 3, `way ${way}`, 'end')),
            steps.map((_, i) => i % 4 === 0 && label(x(i) + 10, y(ways) + 16, `${i + 1}`, 'middle'))
        )
    );
}

function stepsTable(steps, current) {
    const operation = step => (step.type === 'hit' ? 'hit' : step.evicted ? 'replace' : 'load');
    return html(
        'div.steps',
        {'data-scrolls': 'steps'},
        table(
            [
                ['Step', 'numbers', step => link({step: steps.indexOf(step)}, false, `${steps.indexOf(step) + 1}`)],
                ['Access', 'numbers', step => whole(profile.sets.first + step.index + 1)],
                ['Element', 'name', step => named(step.name)],
                profile.lines.length > 0 && ['At', 'words', step => lineLink(step.line, step.variable)],
                ['Way', 'numbers', step => `${step.way}`],
                ['Operation', 'words', operation],
                ['Because', 'words', step => step.type !== 'hit' && [html(`i.${step.type}`), step.outcome]],
                ['Puts out the line of', 'name', step => step.evicted && named(step.evicted.name)],
                ['Hits straight after', 'numbers', step => step.repeats > 0 && whole(step.repeats)],
            ],
            steps,
            step => step === steps[current]
        )
    );
}

function setsView() {
    const {histories, misses, first, accesses, thread} = profile.sets;
    const history = histories.find(each => `${each.set}` === picks.set) ?? histories[0];
    const contents = replay(history);
    const variables = [...new Set(contents.tenants.map(tenant => tenant.variable))];
    const tintOf = variable => Math.min(variables.indexOf(variable), TINTS);
    const stretch =
        `Accesses ${whole(first + 1)} to ${whole(first + accesses)}` +
        `${profile.threads > 1 ? `, those of thread ${thread} alone` : ''}, replayed from an empty cache.`;
    return [
        section(
            'L1 misses by set',
            `${stretch} A few tall columns mean that data is crowding into those sets.`,
            misses.length > 0 && [legend(OUTCOMES.slice(1)), html('div.fits', setsChart(history.set))]
        ),
        section(
            `Set ${history.set} over time`,
            'A row is a way, a band is a cache line’s stay in it, and a dot is an access. Time runs to the right.',
            html(
                'p.chips',
                'Worst sets',
                histories.map(each => link({set: each.set, step: null}, each === history, `${each.set}`))
            ),
            legend([
                ...OUTCOMES.map(([type, text]) => [`${type}.dot`, text]),
                ...variables.slice(0, TINTS).map((variable, i) => [`tint${i}`, variable.label]),
                ...(variables.length > TINTS ? [[`tint${TINTS}`, 'others']] : []),
            ]),
            timeline(contents, tintOf, +picks.step),
            stepsTable(contents.steps, +picks.step)
        ),
    ];
}
