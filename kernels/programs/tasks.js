// The input of duktape.c, in ECMAScript 5. Odd and even inputs run different tasks. None calls Array.prototype.sort,
// whose pivots the engine draws from the clock.
"use strict";

var state, show;

function below(limit) {
    state = state * 48271 % 2147483647;
    return state % limit;
}

function times(count, make) {
    var made = [];
    while (made.length < count)
        made.push(make(made.length));
    return made;
}

function word() {
    return times(1 + below(2), function () { return "bdklmst".charAt(below(7)) + "aeo".charAt(below(3)); }).join("");
}

function sorted(items, isBefore) {
    if (items.length < 2)
        return items;
    var left = sorted(items.slice(0, items.length >> 1), isBefore);
    var right = sorted(items.slice(items.length >> 1), isBefore), merged = [];
    while (left.length && right.length)
        merged.push((isBefore(right[0], left[0]) ? right : left).shift());
    return merged.concat(left, right);
}

function concordance() {
    var text = times(50, function () { return below(6) ? word() : word().toUpperCase() + "."; }).join(" ");
    var counts = Object.create(null);
    show("text " + text);
    text.toLowerCase().match(/[a-z]+/g).forEach(function (found) { counts[found] = (counts[found] || 0) + 1; });
    return sorted(Object.keys(counts), function (a, b) { return a < b; }).map(function (found) {
        return found + "=" + counts[found];
    }).join(" ");
}

function Account(owner) {
    this.owner = owner;
    this.entries = [];
}
Object.defineProperty(Account.prototype, "balance", {
    get: function () { return this.entries.reduce(function (sum, entry) { return sum + entry.amount; }, 0); }
});
Account.prototype.post = function (amount) {
    if (this.balance + amount < 0)
        throw new RangeError(this.owner + " is overdrawn");
    this.entries.push({amount: amount, memo: word()});
};

function ledger() {
    var accounts = times(5, function () { return new Account(word()); }), refused = 0;
    for (var i = 0; i < 30; i++) {
        try {
            accounts[below(5)].post((below(2000) - 700) / 4);
        } catch (error) {
            refused += error instanceof RangeError ? 1 : NaN;
        }
    }
    return refused + " " + JSON.parse(JSON.stringify(accounts)).map(function (copy, index) {
        return copy.owner + ":" + copy.entries.length + ":" + accounts[index].balance.toFixed(2);
    });
}

function expression(depth) {
    return depth ? "(" + expression(depth - 1) + " " + "+-*".charAt(below(3)) + " " + expression(below(depth)) + ")"
                 : String(1 + below(9));
}

// Evaluates an expression itself, and has the engine compile it too.
function calculator() {
    var text = expression(6), tokens = text.match(/\d+|\S/g);
    function value() {
        var token = tokens.shift();
        if (token !== "(")
            return parseInt(token, 10);
        var left = value(), operator = tokens.shift(), right = value();
        tokens.shift();
        switch (operator) {
        case "+": return left + right;
        case "-": return left - right;
        default: return left * right;
        }
    }
    show("expression " + text);
    var result = value();
    if (result !== new Function("return " + text)())
        throw new Error("two values for " + text);
    return result;
}

function routes() {
    var towns = times(14, function (index) { return {name: word() + index, roads: {}, distance: Infinity}; });
    towns.forEach(function (town) {
        times(3, function () { town.roads[below(towns.length)] = 1 + below(90); });
    });
    towns[0].distance = 0;
    for (var open = towns.slice(); open.length;) {
        var nearest = open.reduce(function (a, b) { return b.distance < a.distance ? b : a; });
        open.splice(open.indexOf(nearest), 1);
        for (var to in nearest.roads)
            towns[to].distance = Math.min(towns[to].distance, nearest.distance + nearest.roads[to]);
    }
    return JSON.stringify(towns.filter(function (town) { return isFinite(town.distance); }), ["name", "distance"]);
}

function pages() {
    return times(10, function (index) {
        var fields = {title: word() + " & " + word(), price: below(10000) / 100, id: index.toString(2)};
        return "<a href='{id}?q={title}'>{title}: {price}</a>".replace(/\{(\w+)\}/g, function (all, name, at) {
            return at < 20 ? encodeURIComponent(fields[name]) : String(fields[name]).split("&").join("&amp;");
        });
    }).join("");
}

function main(scale, input, isShown) {
    var tasks = input % 2 ? {concordance: concordance, ledger: ledger}
                          : {calculator: calculator, routes: routes, pages: pages};
    state = input;
    show = isShown ? print : function () {};
    var sum = 0;
    for (var round = 0; round < scale; round++) {
        for (var name in tasks) {
            var result = String(tasks[name]());
            show(name + " " + result);
            for (var i = 0; i < result.length; i++)
                sum = (sum * 31 + result.charCodeAt(i)) >>> 0;
        }
    }
    print("checksum " + sum);
}
