// Figures as text.

export const formatCount = d3.format(",d");

/** @param {number} ns */
export function formatTime(ns) {
    const units = ["ns", "µs", "ms", "s"];
    let unit = 0;
    for (; ns >= 999.5 && unit < units.length - 1; unit++) ns /= 1000;
    return `${ns >= 999.5 ? formatCount(ns) : Number(ns.toPrecision(3))} ${units[unit]}`;
}

/** @param {number} part @param {number} whole */
export function formatShare(part, whole) {
    return `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
}

/** @param {number} count @param {string} noun */
export function formatPlural(count, noun) {
    return `${formatCount(count)} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

/** @param {Profile} profile @param {number} weight */
export function formatWeight(profile, weight) {
    const { metric } = profile;
    return ["time", "cpu", "waiting"].includes(metric)
        ? formatTime(weight)
        : `${formatCount(weight)} ${metric}`;
}

/** @param {number} ns @param {number} error_ns @param {boolean} estimated */
export function formatBounded(ns, error_ns, estimated = false) {
    return `${estimated ? "~" : ""}${formatTime(ns)}${error_ns ? ` ± ${formatTime(error_ns)}` : ""}`;
}

/** @param {Place} place */
export function formatPlace({ file, line }) {
    return file ? `${file.slice(file.lastIndexOf("/") + 1)}${line ? `:${line}` : ""}` : "";
}

/** @param {Profile} profile @param {string} what */
export function notMeasured(profile, what) {
    return `This recording (${profile.mode} mode) did not measure ${what}.`;
}

/** @param {Thread} thread */
export function threadLabel(thread) {
    const { name, merged_threads, system_id } = thread;
    return `${name} (${merged_threads ? formatPlural(merged_threads, "thread") : system_id})`;
}
