// Zoom and search for the SVG flame graph that cli/export/flame.c writes.

const LABELLED_SHARE = 0.02;
const ROUNDING = 1e-7;

const svgFrames = [...document.querySelectorAll(".frame")].map((element) => ({
    element,
    name: element.lastElementChild?.textContent ?? "",
    left: parseFloat(element.getAttribute("x") ?? "") / 100,
    width: parseFloat(element.getAttribute("width") ?? "") / 100,
}));

/** @param {{left: number, width: number}} view */
function zoomTo(view) {
    for (const { element, left, width } of svgFrames) {
        const start = Math.max(left, view.left);
        const visible = Math.min(left + width, view.left + view.width) - start;
        element.classList.toggle("outside", visible < ROUNDING);
        element.classList.toggle("narrow", visible / view.width < LABELLED_SHARE);
        element.setAttribute("x", `${(100 * (start - view.left)) / view.width}%`);
        element.setAttribute("width", `${(100 * Math.max(visible, 0)) / view.width}%`);
    }
}

function search() {
    const text = prompt("Mark the functions whose names contain:")?.toLowerCase();
    for (const { element, name } of svgFrames) {
        element.classList.toggle("match", !!text && name.toLowerCase().includes(text));
    }
}

/** @param {string} label @param {string} x @param {() => void} onclick */
function addAction(label, x, onclick) {
    const text = document.createElementNS("http://www.w3.org/2000/svg", "text");
    for (const [name, value] of Object.entries({ x, y: "37", class: "action", fill: "#0b62c4" })) {
        text.setAttribute(name, value);
    }
    document.documentElement.append(Object.assign(text, { textContent: label, onclick }));
}

svgFrames.forEach((frame) => frame.element.addEventListener("click", () => zoomTo(frame)));
addAction("Reset zoom", "88%", () => zoomTo({ left: 0, width: 1 }));
addAction("Search", "95.5%", search);
