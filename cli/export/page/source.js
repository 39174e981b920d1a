// A function's source, with the cost of each line.
import { make, note, withBar } from "./dom.js";
import { formatCount, formatTime } from "./format.js";

/** @param {Profile} profile @param {Func} shown @param {Arc[]} callees */
export function annotatedSource(profile, shown, callees) {
    const excerpt = profile.excerpts?.[shown.id];
    if (!shown.file) return [note("It has no debug information. Build with -g to see its source.")];
    if (!profile.excerpts) return [note("The source was left out of this report.")];
    if (!excerpt) return [note(`${shown.file} could not be read when this report was made.`)];

    const { measures } = profile;
    const arcsByLine = d3.group(
        callees.filter((arc) => arc.file === shown.file),
        (arc) => arc.line,
    );
    /** @param {number} ns */
    const time = (ns) => (ns ? withBar(formatTime(ns), ns / shown.total_ns) : "");
    /** @param {number} calls */
    const count = (calls) => (calls ? formatCount(calls) : "");
    /** @type {[boolean, string, (line: number, arcs: Arc[]) => Node | string][]} */
    const possible = [
        [Boolean(excerpt.self_ns), "Self, sampled", (line) => time(excerpt.self_ns?.[line] ?? 0)],
        [measures.time, "In callees", (_, arcs) => time(d3.sum(arcs, (arc) => arc.total_ns))],
        [measures.calls, "Calls", (_, arcs) => count(d3.sum(arcs, (arc) => arc.calls))],
        [true, "Line", String],
    ];
    const columns = possible.filter(([measured]) => measured);
    const rows = excerpt.text.map((text, index) => {
        const line = excerpt.first_line + index;
        const cells = columns.map(([, , cell]) =>
            make("td", { className: "number" }, cell(line, arcsByLine.get(line) ?? [])),
        );
        return make("tr", {}, ...cells, make("td", { className: "code" }, text));
    });
    const headings = columns.map(([, title]) => make("th", { className: "number" }, title));
    const head = make("thead", {}, make("tr", {}, ...headings, make("th", {}, shown.file)));
    const table = make("div", { className: "table" }, make("table", {}, head, make("tbody", {}, ...rows)));
    return excerpt.changed
        ? [note("The file has changed since the recording: lines may be off."), table]
        : [table];
}
