// A table that sorts by any column and shows a page of rows at a time.
import { button, make } from "./dom.js";
import { formatCount } from "./format.js";

const PAGE_ROWS = 100;

/** @template Row */
export class Table {
    /** @param {(Column<Row> | false)[]} columns @param {string} sortTitle */
    constructor(columns, sortTitle) {
        this.columns = columns.filter((column) => column !== false);
        this.sorted = this.columns.find((column) => column.title === sortTitle) ?? this.columns[0];
        this.descending = Boolean(this.sorted.numeric);
        /** @type {Row[]} */
        this.rows = [];
        this.headings = this.columns.map((column) =>
            make(
                "th",
                { className: column.numeric ? "number" : "" },
                button(column.title, () => this.sortBy(column)),
            ),
        );
        this.body = make("tbody");
        this.more = button("", () => this.showPage());
        const table = make("table", {}, make("thead", {}, make("tr", {}, ...this.headings)), this.body);
        this.element = make("div", { className: "table" }, table, this.more);
    }

    /** @param {Column<Row>} column */
    sortBy(column) {
        this.descending = column === this.sorted ? !this.descending : Boolean(column.numeric);
        this.sorted = column;
        this.show(this.rows);
    }

    /** @param {Row[]} rows */
    show(rows) {
        const compare = this.descending ? d3.descending : d3.ascending;
        const order = this.descending ? "descending" : "ascending";
        this.rows = d3.sort(rows, (a, b) => compare(this.sorted.value(a), this.sorted.value(b)));
        this.headings.forEach((th, i) => (th.ariaSort = this.columns[i] === this.sorted ? order : null));
        this.body.replaceChildren();
        this.showPage();
        return this.element;
    }

    showPage() {
        const shown = this.body.rows.length;
        for (const row of this.rows.slice(shown, shown + PAGE_ROWS)) {
            const cells = this.columns.map(({ numeric, cell, value }) =>
                make("td", { className: numeric ? "number" : "" }, cell ? cell(row) : String(value(row))),
            );
            this.body.append(make("tr", {}, ...cells));
        }
        const left = this.rows.length - this.body.rows.length;
        this.more.hidden = left === 0;
        this.more.textContent = `Show more (${formatCount(left)} left)`;
    }
}

/**
 * @template Row
 * @param {string} title @param {(row: Row) => number} value @param {(value: number, row: Row) => Node | string} show
 * @returns {Column<Row>}
 */
export function numberColumn(title, value, show) {
    return { title, value, numeric: true, cell: (row) => show(value(row), row) };
}
