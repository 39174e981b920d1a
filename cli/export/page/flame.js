// The flame graph.
import { button, make, onKeys } from "./dom.js";
import { formatBounded, formatPlural, formatShare, formatWeight } from "./format.js";
import { Stage } from "./stage.js";
import { bottomUpTree, topDownTree } from "./tree.js";

const NARROWEST_PIXELS = 0.5;
const FLAME_HELP = "Click zooms · arrows move · Enter zooms · Esc resets · b turns it over";

export class FlameView {
    /** @param {App} app */
    constructor(app) {
        this.app = app;
        /** @type {Stage<Frame>} */
        this.stage = new Stage(app, `Flame graph. ${FLAME_HELP}`);
        this.status = make("output", { className: "status" });
        this.bottomUp = false;
        this.root = this.zoomed = this.cursor = topDownTree(app.profile.contexts);
        this.directions = ["Top-down", "Bottom-up"].map((name, i) => button(name, () => this.turn(i === 1)));
        const reset = button("Reset zoom", () => this.zoom(this.root));
        const tools = make(
            "div",
            { className: "tools" },
            ...this.directions,
            reset,
            make("small", {}, FLAME_HELP),
        );
        this.element = make("div", {}, tools, this.stage.element, this.status);
        this.listen();
    }

    listen() {
        const { canvas, element } = this.stage;
        element.onscroll = () => this.draw();
        canvas.onmousemove = (event) => this.describe(this.stage.itemAt(event) ?? this.cursor);
        canvas.onmouseleave = () => this.describe(this.cursor);
        canvas.onclick = (event) => this.zoom(this.stage.itemAt(event) ?? this.zoomed);
        onKeys(canvas, {
            ArrowUp: () => this.move(this.cursor.parent),
            ArrowDown: () => this.move(this.cursor.children()[0]),
            ArrowLeft: () => this.move(this.sibling(-1)),
            ArrowRight: () => this.move(this.sibling(1)),
            Enter: () => this.zoom(this.cursor),
            Escape: () => this.zoom(this.root),
            b: () => this.turn(!this.bottomUp),
        });
    }

    /** @param {number} step */
    sibling(step) {
        const siblings = this.cursor.parent?.children() ?? [];
        return siblings[siblings.indexOf(this.cursor) + step];
    }

    /** @param {boolean} bottomUp */
    turn(bottomUp) {
        this.bottomUp = bottomUp;
        this.root = (bottomUp ? bottomUpTree : topDownTree)(this.app.profile.contexts);
        this.zoom(this.root);
    }

    /** @param {Frame} frame */
    zoom(frame) {
        this.zoomed = frame;
        this.move(frame);
    }

    /** @param {Frame | null | undefined} frame */
    move(frame) {
        if (!frame) return;
        if (frame.depth <= this.zoomed.depth) this.zoomed = frame;
        this.cursor = frame;
        this.stage.reveal(frame.depth);
        if (frame.function >= 0) this.app.select(frame.function);
        else this.refresh();
    }

    /** @param {Frame} frame */
    describe({ function: id, context, weight }) {
        const { profile } = this.app;
        const { contexts, measures } = profile;
        const timed = context >= 0 && profile.metric === "time";
        const parts = [
            id < 0 ? "all" : profile.functions[id].name,
            timed ? formatBounded(weight, contexts.error_ns[context]) : formatWeight(profile, weight),
            formatShare(weight, this.root.weight),
        ];
        if (context >= 0) parts.push(`self ${formatWeight(profile, contexts.self_weight[context])}`);
        if (timed && measures.calls) parts.push(formatPlural(contexts.calls[context], "call"));
        this.status.value = parts.join(" · ");
    }

    draw() {
        const { stage, zoomed } = this;
        stage.clear();
        const scale = stage.width / zoomed.weight;
        let rows = 0;
        for (let frame = zoomed.parent; frame; frame = frame.parent) {
            stage.box(frame.depth, 0, stage.width, frame.function, frame);
        }
        const pending = [zoomed];
        for (let frame; (frame = pending.pop());) {
            const left = (frame.start - zoomed.start) * scale;
            const outlined = frame === this.cursor && frame !== this.root;
            stage.box(frame.depth, left, left + frame.weight * scale, frame.function, frame, outlined);
            rows = Math.max(rows, frame.depth + 1);
            if (frame.depth > stage.lastRow + 1) continue;
            for (const child of frame.children()) {
                if (child.weight * scale < NARROWEST_PIXELS) break;
                pending.push(child);
            }
        }
        stage.setRows(rows);
    }

    refresh() {
        this.directions.forEach((choice, i) => (choice.ariaPressed = String(this.bottomUp === (i === 1))));
        this.draw();
        this.describe(this.cursor);
    }
}
