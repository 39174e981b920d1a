// A function's histogram of durations, and its time against operand size.
import { formatPlural, formatTime } from "./format.js";

const CHART = { width: 420, height: 190, left: 52, right: 22, top: 8, bottom: 34 };
const BARS_PER_OCTAVE = 3;

/** @typedef {import("d3").ScaleContinuousNumeric<number, number>} Scale */

/** A logarithmic scale with room around the values. @param {number[]} values */
function logScale(values) {
    const [least = 1, most = 1] = d3.extent(values);
    return d3.scaleLog().domain([least / 1.5, most * 1.5]);
}

/**
 * @param {Scale} x @param {Scale} y @param {string} caption
 * @param {(value: number) => string} formatX @param {(value: number) => string} formatY
 */
function chartWithAxes(x, y, caption, formatX, formatY) {
    const { width, height, left, right, top, bottom } = CHART;
    /** @param {import("d3").Axis<import("d3").NumberValue>} axis @param {(value: number) => string} format */
    const sparse = (axis, format) => axis.ticks(4, format).tickSizeOuter(0).tickSizeInner(3);
    x.range([left, width - right]);
    y.range([height - bottom, top]);
    const svg = d3.create("svg").attr("viewBox", [0, 0, width, height]).attr("role", "img");
    svg.attr("aria-label", caption);
    svg.append("g")
        .attr("transform", `translate(0,${height - bottom})`)
        .call(sparse(d3.axisBottom(x), formatX));
    svg.append("g")
        .attr("transform", `translate(${left},0)`)
        .call(sparse(d3.axisLeft(y), formatY));
    svg.append("text")
        .attr("class", "caption")
        .attr("x", width / 2)
        .attr("y", height - 3)
        .text(caption);
    return svg;
}

/** Contexts' bins lie at different durations, so they are added up in even bars. @param {number[][]} bins */
export function histogramChart(bins) {
    const bars = d3.rollups(
        bins,
        (members) => d3.sum(members, ([, calls]) => calls),
        ([ns]) => Math.floor(Math.log2(Math.max(ns, 1)) * BARS_PER_OCTAVE),
    );
    /** @param {number} bar */
    const start = (bar) => 2 ** (bar / BARS_PER_OCTAVE);
    const x = logScale(bars.flatMap(([bar]) => [start(bar), start(bar + 1)]));
    const y = logScale([1, ...bars.map(([, calls]) => calls)]);
    const svg = chartWithAxes(x, y, "calls by duration", formatTime, d3.format("~s"));
    svg.selectAll("rect")
        .data(bars)
        .join("rect")
        .attr("x", ([bar]) => x(start(bar)))
        .attr("width", 0.9 * (x(start(1)) - x(start(0))))
        .attr("y", ([, calls]) => y(calls))
        .attr("height", ([, calls]) => y.range()[0] - y(calls))
        .append("title")
        .text(([bar, calls]) => `${formatPlural(calls, "call")} of about ${formatTime(start(bar + 0.5))}`);
    return /** @type {Node} */ (svg.node());
}

/** A dot's area is its share of the time. @param {Func["sizes"]} sizes @param {boolean} timed */
export function sizeChart(sizes, timed) {
    const products = sizes.some((row) => row.limbs[1] > 0);
    const sums = d3
        .groups(sizes, (row) => row.limbs.join())
        .map(([, rows]) => ({
            limbs: rows[0].limbs,
            calls: d3.sum(rows, (row) => row.calls),
            total_ns: d3.sum(rows, (row) => row.total_ns),
            work: d3.sum(rows, (row) => row.work),
        }));
    const dots = sums
        .filter((sum) => sum.calls > 0)
        .map(({ limbs, calls, total_ns, work }) => ({
            x: Math.max(work / calls, 1),
            y: timed ? Math.max(total_ns / calls, 1) : calls,
            weight: timed ? total_ns : calls,
            title:
                `${limbs[1] ? limbs.join(" × ") : limbs[0]} limbs: ${formatPlural(calls, "call")}` +
                (timed ? `, ${formatTime(total_ns / calls)} each` : ""),
        }));
    const x = logScale(dots.map((dot) => dot.x));
    const y = logScale(dots.map((dot) => dot.y));
    const radius = d3.scaleSqrt([0, d3.max(dots, (dot) => dot.weight) || 1], [1.5, 6]);
    const caption = `${timed ? "time per call" : "calls"} by ${products ? "limb products" : "limbs"}`;
    const svg = chartWithAxes(x, y, caption, d3.format("~s"), timed ? formatTime : d3.format("~s"));
    svg.selectAll("circle")
        .data(dots)
        .join("circle")
        .attr("cx", (dot) => x(dot.x))
        .attr("cy", (dot) => y(dot.y))
        .attr("r", (dot) => radius(dot.weight))
        .append("title")
        .text((dot) => dot.title);
    return /** @type {Node} */ (svg.node());
}
