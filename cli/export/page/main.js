// The page: its heading, search, tabs and theme.
import { factList, functionDetails } from "./details.js";
import { button, make, note, onKeys } from "./dom.js";
import { FlameView } from "./flame.js";
import { formatBounded, formatCount, formatPlural, formatShare, formatTime } from "./format.js";
import { functionsView, threadsView } from "./lists.js";
import { timelineView } from "./timeline.js";
import { matchedWeight } from "./tree.js";

/** @type {{title: string, create(app: App): View}[]} */
const TABS = [
    { title: "Flame graph", create: (app) => new FlameView(app) },
    { title: "Functions", create: functionsView },
    { title: "Threads", create: threadsView },
    { title: "Timeline", create: timelineView },
];

/** @returns {Promise<Profile>} */
function readProfile() {
    const packed = atob(document.getElementById("profile")?.textContent ?? "");
    const bytes = new Uint8Array(packed.length).map((_, i) => packed.charCodeAt(i));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @param {Profile} profile */
function profileFacts(profile) {
    const { measures, overhead_ns } = profile;
    return factList({
        mode: profile.mode,
        elapsed: profile.elapsed_ns > 0 && formatTime(profile.elapsed_ns),
        traced: measures.time && formatBounded(profile.total_ns, profile.error_ns, profile.estimated),
        untraced: measures.time && formatTime(profile.untraced_ns),
        [profile.raw ? "hooks, left in" : "hooks, removed"]: overhead_ns > 0 && formatTime(overhead_ns),
        calls: measures.calls && formatCount(profile.calls),
        samples: measures.samples && formatCount(profile.samples),
        processes: profile.process_count > 1 && formatCount(profile.process_count),
        "not measured": (!measures.time && "time") || (!measures.calls && "calls"),
    });
}

/** @implements {App} */
class Page {
    /** @param {Profile} profile */
    constructor(profile) {
        this.profile = profile;
        this.selected = -1;
        /** @type {App["matches"]} */
        this.matches = null;
        /** @type {View[]} */
        this.views = [];
        this.tab = 0;
        this.tabs = TABS.map(({ title }, tab) => button(title, () => this.open(tab)));
        this.search = make("input", {
            type: "search",
            placeholder: "Search  /",
            ariaLabel: "Search functions",
        });
        this.found = make("output", { id: "found" });
        this.pane = make("main");
        this.details = make("article");
        const theme = button("Light / dark", () => this.toggleTheme());
        const parts = /** @type {Node[]} */ ([
            make("header", {}, make("h1", { title: profile.title }, profile.title), profileFacts(profile)),
            make("ul", { id: "warnings" }, ...profile.warnings.map((warning) => make("li", {}, warning))),
            make("nav", { className: "tools" }, ...this.tabs, this.found, this.search, theme),
            this.pane,
            this.details,
        ]);
        document.body.append(...parts);
        this.listen();
    }

    listen() {
        this.search.oninput = () => this.find(this.search.value.toLowerCase());
        new ResizeObserver(() => this.refresh()).observe(this.pane);
        onKeys(this.search, { Enter: () => this.selectHeaviest() });
        onKeys(document.body, {
            "/": () => this.search.select(),
            t: () => this.toggleTheme(),
            ...Object.fromEntries(TABS.map((_, tab) => [tab + 1, () => this.open(tab)])),
        });
    }

    /** @param {number} tab */
    open(tab) {
        this.tab = tab;
        this.tabs.forEach((choice, i) => (choice.ariaPressed = String(i === tab)));
        this.pane.replaceChildren((this.views[tab] ??= TABS[tab].create(this)).element);
        this.refresh();
        this.pane.querySelector("canvas")?.focus({ preventScroll: true });
    }

    /** @param {number} id */
    select(id) {
        const focusWasInside = this.details.contains(document.activeElement);
        this.selected = id;
        this.details.replaceChildren(...functionDetails(this));
        if (focusWasInside) this.details.querySelector("button")?.focus({ preventScroll: true });
        this.refresh();
    }

    /** Selects the matching function with the most self time, or else calls. */
    selectHeaviest() {
        const candidates = this.profile.functions.filter(({ id }) => this.matches?.[id] ?? true);
        const heaviest = d3.greatest(candidates, (row) =>
            this.profile.measures.time ? row.self_ns : row.calls,
        );
        if (heaviest) this.select(heaviest.id);
    }

    /** @param {string} text */
    find(text) {
        const { contexts, functions } = this.profile;
        this.matches = text ? functions.map(({ name }) => name.toLowerCase().includes(text)) : null;
        this.found.value = "";
        if (this.matches) {
            const share = formatShare(matchedWeight(contexts, this.matches), d3.sum(contexts.self_weight));
            this.found.value = `${formatPlural(d3.sum(this.matches, Number), "function")}, ${share}`;
        }
        this.refresh();
    }

    toggleTheme() {
        const { dataset } = document.documentElement;
        dataset.theme = dataset.theme === "dark" ? "light" : "dark";
        this.refresh();
    }

    refresh() {
        this.views[this.tab]?.refresh();
    }
}

document.documentElement.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches
    ? "dark"
    : "light";
readProfile().then(
    (profile) => {
        const page = new Page(profile);
        document.title = `${profile.title} – limbtrace`;
        page.selectHeaviest();
        page.open(0);
    },
    () => document.body.append(note("This report is damaged or cut short. Export it again.")),
);
