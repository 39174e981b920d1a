// The tables of functions and of threads.
import { functionLink, make, withBar } from "./dom.js";
import { formatCount, formatPlace, formatShare, formatTime, threadLabel } from "./format.js";
import { Table, numberColumn } from "./table.js";

/** @param {App} app @returns {(Column<Func> | false)[]} */
function functionColumns(app) {
    const { measures, total_ns, calls } = app.profile;
    /** @param {number} ns @param {Func} row */
    const timeBar = (ns, row) =>
        withBar(`${row.estimated ? "~" : ""}${formatTime(ns)} · ${formatShare(ns, total_ns)}`, ns / total_ns);
    /** @param {number} count */
    const callBar = (count) => withBar(formatCount(count), count / calls);
    /** @param {string} title @param {"p50_ns" | "p99_ns" | "max_ns"} field */
    const durationColumn = (title, field) =>
        measures.durations &&
        numberColumn(
            title,
            (/** @type {Func} */ row) => row.durations?.[field] ?? -1,
            (ns) => (ns < 0 ? "" : formatTime(ns)),
        );
    return [
        { title: "Function", value: (row) => row.name, cell: (row) => functionLink(app, row.id) },
        measures.time && numberColumn("Self", (row) => row.self_ns, timeBar),
        measures.time && numberColumn("Total", (row) => row.total_ns, timeBar),
        measures.time &&
            numberColumn(
                "Error",
                (row) => row.error_ns,
                (ns) => `± ${formatTime(ns)}`,
            ),
        measures.waiting && numberColumn("Waiting", (row) => row.off_cpu_ns, formatTime),
        measures.calls && numberColumn("Calls", (row) => row.calls, measures.time ? formatCount : callBar),
        measures.samples && numberColumn("Samples", (row) => row.samples, formatCount),
        durationColumn("Median", "p50_ns"),
        durationColumn("99%", "p99_ns"),
        durationColumn("Longest", "max_ns"),
        { title: "Module", value: (row) => row.module },
        { title: "Source", value: formatPlace },
    ];
}

/** @param {App} app @returns {View} */
export function functionsView(app) {
    const table = new Table(functionColumns(app), app.profile.measures.time ? "Self" : "Calls");
    /** @type {App["matches"] | undefined} */
    let shownMatches;
    return {
        element: make("div", {}, table.element),
        refresh() {
            if (shownMatches === app.matches) return;
            shownMatches = app.matches;
            table.show(app.profile.functions.filter((row) => app.matches?.[row.id] ?? true));
        },
    };
}

/** @param {App} app @returns {View} */
export function threadsView(app) {
    const { measures, threads, functions } = app.profile;
    const busiest_ns = d3.max(threads, (row) => row.total_ns) ?? 0;
    /** @param {number} ns */
    const timeBar = (ns) => withBar(formatTime(ns), ns / busiest_ns);
    /** @type {(Column<Thread> | false)[]} */
    const columns = [
        { title: "Thread", value: threadLabel },
        { title: "Process", value: (row) => `${row.program} (${row.pid})` },
        { title: "Host", value: (row) => row.host },
        threads.some((row) => row.rank >= 0) &&
            numberColumn(
                "Rank",
                (row) => row.rank,
                (rank) => (rank < 0 ? "" : String(rank)),
            ),
        measures.time && numberColumn("In traced calls", (row) => row.total_ns, timeBar),
        measures.waiting && numberColumn("Waiting", (row) => row.off_cpu_ns, formatTime),
        measures.time && numberColumn("Outside them", (row) => row.untraced_ns, formatTime),
        measures.calls && numberColumn("Calls", (row) => row.calls, formatCount),
        {
            title: "Hottest function",
            value: (row) => functions[row.hottest]?.name ?? "",
            cell: (row) => (row.hottest < 0 ? "" : functionLink(app, row.hottest)),
        },
    ];
    const table = new Table(columns, measures.time ? "In traced calls" : "Calls");
    return { element: make("div", {}, table.show(threads)), refresh() {} };
}
