// Single calls along time, a track for each thread.
import { make, note, onKeys } from "./dom.js";
import { formatTime, threadLabel } from "./format.js";
import { Stage } from "./stage.js";

const TIMELINE_HELP = "Wheel or + − zooms · drag or ← → pans · Esc resets";
const SHORTEST_VIEW_NS = 50;

/** @typedef {{thread: number, calls: number[], depths: number[], rows: number}} Track */

/** Each thread's calls, and how many of the others enclose each. @param {Timeline} timeline @returns {Track[]} */
function splitIntoTracks({ thread: threads, start_ns, ns }) {
    return d3
        .groups(threads.keys(), (call) => threads[call])
        .map(([thread, calls]) => {
            /** @type {number[]} */
            const openEnds = [];
            const depths = calls.map((call) => {
                while (openEnds.length && openEnds[openEnds.length - 1] <= start_ns[call]) openEnds.pop();
                return openEnds.push(start_ns[call] + ns[call]) - 1;
            });
            return { thread, calls, depths, rows: (d3.max(depths) ?? 0) + 2 };
        });
}

/**
 * Draws at most one call for each pixel of each row.
 * @param {Stage<number>} stage @param {Timeline} timeline @param {Track} track @param {number} firstRow
 * @param {number[]} domain
 */
function drawTrack(stage, timeline, { calls, depths }, firstRow, [from_ns, to_ns]) {
    const scale = stage.width / (to_ns - from_ns);
    /** @type {number[]} */
    const drawnTo = [];
    for (let i = 0; i < calls.length && timeline.start_ns[calls[i]] <= to_ns; i++) {
        const left = (timeline.start_ns[calls[i]] - from_ns) * scale;
        const right = left + timeline.ns[calls[i]] * scale;
        if (right < (drawnTo[depths[i]] ?? 0)) continue;
        drawnTo[depths[i]] = Math.max(right, left + 1);
        stage.box(firstRow + depths[i], left, right, timeline.function[calls[i]], calls[i]);
    }
}

class TimelineView {
    /** @param {App} app @param {Timeline} timeline */
    constructor(app, timeline) {
        this.app = app;
        this.timeline = timeline;
        this.tracks = splitIntoTracks(timeline);
        this.end_ns = d3.max(timeline.ns, (ns, call) => timeline.start_ns[call] + ns) || 1;
        this.zoom = d3.zoom().scaleExtent([1, Math.max(1, this.end_ns / SHORTEST_VIEW_NS)]);
        /** @type {Stage<number>} */
        this.stage = new Stage(app, `Timeline. ${TIMELINE_HELP}`);
        this.axis = d3.create("svg").attr("class", "axis");
        this.status = make("output", { className: "status" });
        const tools = make(
            "div",
            { className: "tools" },
            note(timeline.summary),
            make("small", {}, TIMELINE_HELP),
        );
        const axis = /** @type {Node} */ (this.axis.node());
        this.element = make("div", {}, tools, axis, this.stage.element, this.status);
        this.stage.setRows(d3.sum(this.tracks, (track) => track.rows));
        this.listen();
    }

    listen() {
        const { canvas, element } = this.stage;
        const target = d3.select(/** @type {Element} */ (canvas));
        const { zoom } = this;
        target.call(zoom.on("zoom", () => this.refresh()));
        element.onscroll = () => this.refresh();
        canvas.onmousemove = (event) => this.describe(this.stage.itemAt(event));
        canvas.onclick = (event) => this.choose(this.stage.itemAt(event));
        /** @param {number} share of the view */
        const pan = (share) =>
            zoom.translateBy(target, (share * this.stage.width) / d3.zoomTransform(canvas).k, 0);
        onKeys(canvas, {
            "+": () => zoom.scaleBy(target, 2),
            "=": () => zoom.scaleBy(target, 2),
            "-": () => zoom.scaleBy(target, 0.5),
            ArrowLeft: () => pan(0.25),
            ArrowRight: () => pan(-0.25),
            Escape: () => zoom.transform(target, d3.zoomIdentity),
        });
    }

    /** @param {number | undefined} call */
    choose(call) {
        if (call !== undefined) this.app.select(this.timeline.function[call]);
    }

    /** @param {number | undefined} call */
    describe(call) {
        if (call === undefined) return;
        const { ns, start_ns } = this.timeline;
        const { name } = this.app.profile.functions[this.timeline.function[call]];
        this.status.value = `${name} · ${formatTime(ns[call])} · at ${formatTime(start_ns[call])}`;
    }

    /** Labels count from the view's start, so that they differ at any zoom. @param {number[]} domain */
    drawAxis([from_ns, to_ns]) {
        const x = d3.scaleLinear([0, to_ns - from_ns], [0, this.stage.width]);
        /** @param {import("d3").NumberValue} ns */
        const label = (ns) => (ns ? `+${formatTime(Number(ns))}` : formatTime(Math.max(from_ns, 0)));
        this.axis.call(d3.axisBottom(x).tickFormat(label).tickSizeOuter(0));
    }

    refresh() {
        const { stage } = this;
        stage.clear();
        this.zoom.translateExtent([
            [0, -Infinity],
            [stage.width, Infinity],
        ]);
        const x = d3.zoomTransform(stage.canvas).rescaleX(d3.scaleLinear([0, this.end_ns], [0, stage.width]));
        let row = 0;
        for (const track of this.tracks) {
            if (row + track.rows > stage.firstRow && row <= stage.lastRow) {
                const thread = this.app.profile.threads[track.thread];
                stage.label(row, 0, stage.width, `${thread.program} (${thread.pid}): ${threadLabel(thread)}`);
                drawTrack(stage, this.timeline, track, row + 1, x.domain());
            }
            row += track.rows;
        }
        this.drawAxis(x.domain());
    }
}

/** @param {App} app @returns {View} */
export function timelineView(app) {
    if (app.profile.timeline) return new TimelineView(app, app.profile.timeline);
    const advice =
        "This recording kept no single calls. For them, run: limbtrace record --timeline -- PROGRAM";
    return { element: make("div", {}, note(advice)), refresh() {} };
}
