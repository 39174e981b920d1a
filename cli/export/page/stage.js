// A scrolling canvas of labelled boxes in rows, for the flame graph and the timeline.
import { make } from "./dom.js";

const ROW_PIXELS = 20;
const FONT = "12px ui-monospace, monospace";
const GMP_PREFIX = /^mp[nzqf]_/; // a label that has to be cut loses this first
const MODULE_HUES = [28, 205, 135, 52, 255, 175];

/** @template Item */
export class Stage {
    /** @param {App} app @param {string} label */
    constructor(app, label) {
        this.app = app;
        this.canvas = make("canvas", { tabIndex: 0, role: "application", ariaLabel: label });
        this.content = make("div", {}, this.canvas);
        this.element = make("div", { className: "stage" }, this.content);
        this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
        this.modules = [...new Set(app.profile.functions.map((entry) => entry.module))];
        /** @type {{row: number, left: number, right: number, item: Item}[]} */
        this.boxes = [];
        this.width = this.firstRow = this.lastRow = this.letterPixels = 0;
        this.dark = false;
    }

    clear() {
        const { clientWidth, clientHeight, scrollTop } = this.element;
        this.width = clientWidth;
        this.firstRow = Math.floor(scrollTop / ROW_PIXELS);
        this.lastRow = Math.floor((scrollTop + clientHeight) / ROW_PIXELS);
        this.dark = document.documentElement.dataset.theme === "dark";
        this.boxes = [];
        this.canvas.width = clientWidth * devicePixelRatio;
        this.canvas.height = clientHeight * devicePixelRatio;
        this.canvas.style.height = `${clientHeight}px`;
        this.pen.scale(devicePixelRatio, devicePixelRatio);
        this.pen.translate(0, -scrollTop);
        this.pen.font = FONT;
        this.letterPixels = this.pen.measureText("m").width;
    }

    /** @param {number} rows */
    setRows(rows) {
        this.content.style.height = `${rows * ROW_PIXELS}px`;
    }

    /** @param {number} row */
    reveal(row) {
        const { clientHeight, scrollTop } = this.element;
        const least = (row + 1) * ROW_PIXELS - clientHeight;
        this.element.scrollTop = Math.min(Math.max(scrollTop, least), row * ROW_PIXELS);
    }

    /** A hue for each module, varied by function. @param {number} id */
    colour(id) {
        const { matches, profile } = this.app;
        if (matches?.[id]) return this.dark ? "#a8329b" : "#f58ae6";
        if (matches || id < 0) return this.dark ? "#363b44" : "#e2e5ea";
        const hue = MODULE_HUES[this.modules.indexOf(profile.functions[id].module) % MODULE_HUES.length];
        const shade = ((id * 7) % 11) - 5;
        return `hsl(${hue + 2 * shade} ${this.dark ? "55%" : "85%"} ${(this.dark ? 32 : 74) + shade}%)`;
    }

    /** @param {number} row @param {number} left @param {number} right @param {string} text */
    label(row, left, right, text) {
        const room = Math.floor((right - left - 8) / this.letterPixels);
        if (room < 3) return;
        if (text.length > room) text = text.replace(GMP_PREFIX, "");
        const fitted = text.length > room ? `${text.slice(0, room - 1)}…` : text;
        this.pen.fillStyle = this.dark ? "#f2f4f7" : "#16181d";
        this.pen.fillText(fitted, left + 4, (row + 0.7) * ROW_PIXELS, right - left - 8);
    }

    /**
     * @param {number} row @param {number} left @param {number} right
     * @param {number} id its function, or -1
     * @param {Item} item what itemAt gives for it
     * @param {boolean} outlined
     */
    box(row, left, right, id, item, outlined = false) {
        if (row < this.firstRow || row > this.lastRow) return;
        left = Math.max(left, 0);
        right = Math.max(Math.min(right, this.width), left + 1);
        const width = right - left > 3 ? right - left - 1 : right - left;
        this.pen.fillStyle = this.colour(id);
        this.pen.fillRect(left, row * ROW_PIXELS, width, ROW_PIXELS - 1);
        this.label(row, left, right, id < 0 ? "all" : this.app.profile.functions[id].name);
        if (outlined) {
            this.pen.strokeStyle = this.dark ? "#fff" : "#000";
            this.pen.lineWidth = 2;
            this.pen.strokeRect(left + 1, row * ROW_PIXELS + 1, width - 2, ROW_PIXELS - 3);
        }
        this.boxes.push({ row, left, right, item });
    }

    /** @param {MouseEvent} event */
    itemAt({ offsetX, offsetY }) {
        const row = Math.floor((offsetY + this.element.scrollTop) / ROW_PIXELS);
        return this.boxes.find((box) => box.row === row && box.left <= offsetX && offsetX < box.right)?.item;
    }
}
