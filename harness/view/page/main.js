// Draws the view that is picked, and follows the edit loop.

const VIEWS = [
    {name: 'overview', title: 'Overview', draw: overviewView, exists: levels.length, hasLevels: true},
    {name: 'advice', title: 'Advice', draw: adviceView, exists: profile.advice && hasVariables()},
    {name: 'variables', title: 'Variables', draw: variablesView, exists: hasVariables(), hasLevels: true},
    {name: 'source', title: 'Source', draw: sourceView, exists: profile.lines.length, hasLevels: true},
    {name: 'sets', title: 'Cache sets', draw: setsView, exists: profile.sets?.histories.length},
    {name: 'strides', title: 'Strides', draw: stridesView, exists: profile.strides.length},
    {name: 'reuse', title: 'Reuse', draw: reuseView, exists: profile.reuse.length},
    {name: 'runs', title: 'Runs', draw: runsView, exists: profile.runs.length, hasLevels: true},
    {name: 'output', title: 'Output', draw: () => outputSection(false), exists: profile.output},
].filter(view => view.exists);

function replace(id, ...children) {
    const element = document.getElementById(id);
    element.replaceChildren();
    return fill(element, null, children);
}

// Brings an element into its scrolling box, or into the window, unless it is there already.
function reveal(element, box) {
    const inner = element.getBoundingClientRect();
    const outer = box?.getBoundingClientRect() ?? {
        top: 110,
        bottom: innerHeight - 120,
        left: -Infinity,
        right: Infinity,
    };
    if (inner.top < outer.top || inner.bottom > outer.bottom)
        (box ?? window).scrollBy(0, inner.top - (2 * outer.top + outer.bottom) / 3);
    if (inner.left < outer.left || inner.left > outer.right - 20)
        box.scrollBy(inner.left - (outer.left + outer.right) / 2, 0);
}

let shownView;

// The whole view is drawn anew, so its scrolling and the keyboard's place have to be carried over.
function draw() {
    readPicks();
    const view = VIEWS.find(each => each.name === picks.view) ?? VIEWS[0];
    const boxes = () => [...document.querySelectorAll('[data-scrolls]')];
    const places = new Map(boxes().map(box => [box.dataset.scrolls, [box.scrollLeft, box.scrollTop]]));
    const top = view === shownView ? scrollY : 0;
    const nameOf = element => `${element.parentNode?.id} ${element.getAttribute('aria-label') ?? element.textContent}`;
    const focused = document.activeElement?.matches('a, select') && nameOf(document.activeElement);

    replace(
        'tabs',
        VIEWS.map(each =>
            link(
                {view: each.name},
                each === view,
                each.title,
                each.name === 'advice' && profile.advice.length > 0 && html('span.badge', `${profile.advice.length}`)
            )
        )
    );
    replace(
        'levels',
        view.hasLevels && levels.length > 1 && levels.map((each, i) => link({level: each.name}, i === level, each.name))
    );
    replace('view', view.draw());

    for (const box of boxes()) {
        box.scrollTo(...(places.get(box.dataset.scrolls) ?? [0, 0]));
        const current = box.querySelector('.picked, .cursor, [aria-current]');
        if (current) reveal(current, box);
    }
    scrollTo(0, top);
    if (document.getElementById('focus')) reveal(document.getElementById('focus'));
    if (focused)
        [...document.querySelectorAll('a, select')]
            .find(each => nameOf(each) === focused)
            ?.focus({preventScroll: true});
    shownView = view;
}

// status.js calls this.
function showStatus({edition, state, message}) {
    if (edition > profile.edition) location.reload();
    const status = document.getElementById('status');
    if (status.dataset.shown === state + message) return;
    status.dataset.shown = state + message;
    status.className = state;
    status.textContent = {running: 'Running…', waiting: 'Watching', failed: 'Failed', stopped: 'Not watching'}[state];
    replace(
        'failure',
        message && [
            html('pre', message),
            html(
                'p',
                `Save a correction to run again.${VIEWS.length ? ' Below is the last run that had counts.' : ''}`
            ),
        ]
    );
}

function followLoop() {
    const PAUSE_MILLISECONDS = 300;
    const next = event => {
        event.target.remove();
        setTimeout(followLoop, PAUSE_MILLISECONDS);
    };
    document.head.append(html('script', {src: `status.js?${Date.now()}`, load: next, error: next}));
}

function subtitle() {
    if (isSampled) return 'Sampled while the program ran without probes.';
    const threads = profile.threads > 1 ? ` by ${profile.threads} threads` : '';
    return levels.length ? `${whole(countsOf(profile, 0).accesses)} accesses${threads}, in simulated LRU caches.` : '';
}

document.title = `${profile.title} · cachetrial`;
replace('title', profile.title);
replace('subtitle', subtitle());
if (VIEWS.length) {
    addEventListener('hashchange', draw);
    draw();
} else {
    replace('view', html('p.note', 'The first run will appear here.'));
}
if (profile.edition) followLoop();
