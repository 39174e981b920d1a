// The trees behind the flame graph. A frame makes its children when first asked, so the cost follows what
// is on the screen: in full, a bottom-up tree has a frame for each ancestor of each context.

/** @typedef {Pick<Frame, "function" | "context" | "weight"> & {expand(): Seed[]}} Seed */

/** @param {Seed} seed @param {Frame | null} parent @param {number} start @returns {Frame} */
function growFrame({ expand, ...fields }, parent = null, start = 0) {
    /** @type {Frame[] | undefined} */
    let children;
    const layOut = () => {
        let end = start;
        const seeds = expand().filter((seed) => seed.weight > 0);
        seeds.sort((a, b) => b.weight - a.weight);
        return seeds.map((seed) => growFrame(seed, frame, (end += seed.weight) - seed.weight));
    };
    const depth = parent ? parent.depth + 1 : 0;
    const frame = { ...fields, parent, depth, start, children: () => (children ??= layOut()) };
    return frame;
}

/** @param {Profile["contexts"]} contexts */
export function topDownTree(contexts) {
    const totals = contexts.self_weight.slice();
    for (let id = totals.length - 1; id >= 0; id--) {
        if (contexts.parent[id] >= 0) totals[contexts.parent[id]] += totals[id];
    }
    const children = d3.group(totals.keys(), (id) => contexts.parent[id]);
    /** @param {number} id @returns {Seed} */
    const seed = (id) => ({
        function: contexts.function[id] ?? -1,
        context: id,
        weight: totals[id] ?? d3.sum(contexts.self_weight),
        expand: () => (children.get(id) ?? []).map(seed),
    });
    return growFrame(seed(-1));
}

/** @param {Profile["contexts"]} contexts */
export function bottomUpTree(contexts) {
    /**
     * @param {number} id a function
     * @param {number[][]} above pairs of the next context towards the root and the weight that reaches it
     * @returns {Seed}
     */
    const seed = (id, above) => ({
        function: id,
        context: -1,
        weight: d3.sum(above, ([, weight]) => weight),
        expand() {
            const unfinished = above.filter(([context]) => context >= 0);
            const groups = d3.groups(unfinished, ([context]) => contexts.function[context]);
            return groups.map(([caller, group]) =>
                seed(
                    caller,
                    group.map(([context, weight]) => [contexts.parent[context], weight]),
                ),
            );
        },
    });
    return growFrame(
        seed(
            -1,
            contexts.self_weight.map((weight, context) => [context, weight]),
        ),
    );
}

/**
 * The weight in and under the matching functions, counted once.
 * @param {Profile["contexts"]} contexts @param {boolean[]} matches
 */
export function matchedWeight(contexts, matches) {
    /** @type {boolean[]} */
    const inside = [];
    contexts.parent.forEach((parent, id) => inside.push(matches[contexts.function[id]] || inside[parent]));
    return d3.sum(contexts.self_weight, (weight, id) => (inside[id] ? weight : 0));
}
