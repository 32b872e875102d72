// The edit loop's runs side by side, and the program's output.

// The runs at the level picked, the latest first, each with its total and its variables' misses.
function readRuns() {
    const runs = new Map();
    for (const row of profile.runs.filter(each => each.level === levels[level].name)) {
        if (!runs.has(row.run))
            runs.set(row.run, {
                number: row.run,
                time: row.time.slice(-8),
                digest: row.output_digest,
                variables: new Map(),
            });
        const counts = Object.fromEntries(['accesses', 'misses', ...KINDS].map(key => [key, +row[key]]));
        if (row.variable === '(all)') runs.get(row.run).total = counts;
        else runs.get(row.run).variables.set(row.variable, counts.misses);
    }
    return [...runs.values()].map((run, i, all) => Object.assign(run, {previous: all[i - 1]})).reverse();
}

function change(now, before) {
    if (now === undefined || before === undefined) return '';
    if (now === before) return html('span.note', 'same');
    const amount =
        now >= 2 * before && before
            ? `×${(now / before).toFixed(1)}`
            : (now < before ? '−' : '+') + (before ? percent(Math.abs(now - before), before) : whole(now));
    return html(
        Math.abs(now - before) < before / 100 ? 'span.note' : now < before ? 'span.better' : 'span.worse',
        amount
    );
}

function runsSection(most) {
    const runs = readRuns().slice(0, most),
        isBrief = most < Infinity;
    const longest = largest(runs.map(run => run.total.misses));
    const output = run =>
        run.previous &&
        (run.digest === run.previous.digest ? html('span.note', 'same') : html('span.worse', 'changed'));
    return section(
        isSampled ? 'Events by run' : `${levels[level].name} misses by run`,
        runs.length === 1 && 'Save a source file, and the next run will appear here.',
        table(
            [
                ['Run', 'numbers', run => run.number],
                !isBrief && ['At', 'words', run => run.time],
                ['', 'bars', run => kindBar(run.total, longest)],
                [MISSES_HEADING, 'numbers', run => whole(run.total.misses)],
                ['Change', 'numbers', run => change(run.total.misses, run.previous?.total.misses)],
                !isBrief && !isSampled && ['Accesses', 'numbers', run => whole(run.total.accesses)],
                !isBrief &&
                    !isSampled && [
                        'Hit ratio',
                        'numbers',
                        run => percent(run.total.accesses - run.total.misses, run.total.accesses),
                    ],
                ['Output', 'words', output],
            ],
            runs,
            run => run === runs[0]
        ),
        !isBrief && kindLegend()
    );
}

function runsView() {
    const runs = readRuns().slice(0, 8),
        [latest] = runs;
    const worst = name => largest(runs.map(run => run.variables.get(name) ?? 0));
    const names = [...new Set(runs.flatMap(run => [...run.variables.keys()]))].sort((a, b) => worst(b) - worst(a));
    return [
        runsSection(Infinity),
        names.length > 0 &&
            section(
                'By variable',
                null,
                table(
                    [
                        ['Variable', 'name', name => named(name)],
                        [
                            'Last change',
                            'numbers',
                            name => change(latest.variables.get(name), latest.previous?.variables.get(name)),
                        ],
                        ...runs.map(run => [
                            `Run ${run.number}`,
                            'numbers',
                            name => (run.variables.has(name) ? whole(run.variables.get(name)) : '–'),
                        ]),
                    ],
                    names.slice(0, 16)
                )
            ),
    ];
}

function outputSection(isBrief) {
    const {out, err, ending} = profile.output;
    const stream = (name, text) =>
        text && [err && html('h3', name), html(isBrief ? 'pre.output.brief' : 'pre.output', text)];
    return section(
        'Output',
        (!isBrief || !(out || err)) && `The program ${ending}${out || err ? '' : ', and printed nothing'}.`,
        stream('Standard output', out),
        stream('Standard error', err)
    );
}
