// Everything about the selected function.
import { histogramChart, sizeChart } from "./charts.js";
import { functionLink, make, note, withBar } from "./dom.js";
import { formatBounded, formatCount, formatPlace, formatTime, notMeasured } from "./format.js";
import { annotatedSource } from "./source.js";
import { Table, numberColumn } from "./table.js";

/** Labelled values, but for those given as false. @param {Record<string, string | false>} facts */
export function factList(facts) {
    const items = Object.entries(facts).flatMap(([label, value]) =>
        value ? [make("div", {}, make("dt", {}, label), make("dd", {}, value))] : [],
    );
    return make("dl", {}, ...items);
}

/** @param {Profile} profile @param {Func} shown */
function functionFacts({ measures }, shown) {
    const { durations, estimated } = shown;
    return factList({
        total: measures.time && formatBounded(shown.total_ns, shown.error_ns, estimated),
        self: measures.time && formatBounded(shown.self_ns, shown.self_error_ns, estimated),
        waiting: shown.off_cpu_ns > 0 && formatTime(shown.off_cpu_ns),
        calls: measures.calls && formatCount(shown.calls),
        inlined: shown.inlined_calls > 0 && formatCount(shown.inlined_calls),
        "never returned": shown.open_calls > 0 && formatCount(shown.open_calls),
        samples: measures.samples && formatCount(shown.samples),
        shortest: !!durations && formatTime(durations.min_ns),
        median: !!durations && formatTime(durations.p50_ns),
        "99%": !!durations && formatTime(durations.p99_ns),
        longest: !!durations && formatTime(durations.max_ns),
        in: `${shown.module} ${formatPlace(shown)}`,
    });
}

/** @param {App} app @param {Arc[]} arcs @param {"caller" | "callee"} end */
function arcTable(app, arcs, end) {
    const { measures, functions } = app.profile;
    const whole_ns = functions[app.selected].total_ns;
    /** @param {number} ns @param {Arc} arc */
    const time = (ns, arc) => (arc.recursive && !ns ? "recursive" : withBar(formatTime(ns), ns / whole_ns));
    /** @type {(Column<Arc> | false)[]} */
    const columns = [
        {
            title: "Function",
            value: (arc) => functions[arc[end]]?.name ?? "",
            cell: (arc) => (arc[end] < 0 ? "(thread start)" : functionLink(app, arc[end])),
        },
        measures.time && numberColumn("Time", (arc) => arc.total_ns, time),
        measures.calls && numberColumn("Calls", (arc) => arc.calls, formatCount),
        arcs.some((arc) => arc.file) && { title: "At", value: formatPlace },
    ];
    return arcs.length ? new Table(columns, measures.time ? "Time" : "Calls").show(arcs) : note("None.");
}

/** @param {Profile} profile @param {Func} shown */
function durationsCard(profile, { durations }) {
    if (durations) return histogramChart(durations.bins);
    return note(profile.measures.durations ? "No timed call ended." : notMeasured(profile, "single calls"));
}

/** @param {Profile} profile @param {Func} shown */
function sizesCard(profile, { sizes }) {
    if (sizes.length) return sizeChart(sizes, profile.measures.time);
    return note(
        profile.measures.limbs ? "It reports no operand size." : notMeasured(profile, "operand sizes"),
    );
}

/** @param {string} id @param {string} title @param {Node[]} content */
function card(id, title, ...content) {
    return make("section", { id }, make("h3", {}, title), ...content);
}

/** @param {App} app */
export function functionDetails(app) {
    const { profile } = app;
    const shown = profile.functions[app.selected];
    const callers = profile.arcs.filter((arc) => arc.callee === shown.id);
    const callees = profile.arcs.filter((arc) => arc.caller === shown.id);
    const heading = make("h2", {}, shown.name, make("small", {}, shown.variant ? ` ${shown.variant}` : ""));
    return [
        make("header", {}, heading, functionFacts(profile, shown)),
        card("callers", "Callers", arcTable(app, callers, "caller")),
        card("callees", "Callees", arcTable(app, callees, "callee")),
        card("durations", "Duration of a call", durationsCard(profile, shown)),
        card("sizes", "Operand size", sizesCard(profile, shown)),
        card("source", "Source", ...annotatedSource(profile, shown, callees)),
    ];
}
