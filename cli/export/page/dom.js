// Elements, built so that text never becomes markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
}

/** @param {string} text */
export function note(text) {
    return make("p", { className: "note" }, text);
}

/** @param {string} label @param {() => void} onclick */
export function button(label, onclick) {
    return make("button", { onclick }, label);
}

/** A function's name, which selects it. @param {App} app @param {number} id */
export function functionLink(app, id) {
    const { name, variant } = app.profile.functions[id];
    const link = make("button", { className: "link", title: name, onclick: () => app.select(id) }, name);
    if (variant) link.append(make("small", {}, ` ${variant}`));
    return link;
}

/** Text over a bar that fills a share of the cell. @param {string} text @param {number} share */
export function withBar(text, share) {
    const element = make("span", { className: "bar" }, text);
    element.style.setProperty("--share", `${Math.min(100, 100 * share || 0)}%`);
    return element;
}

/**
 * Runs the action named by each key pressed in element.
 * @param {HTMLElement} element @param {Record<string, () => void>} actions
 */
export function onKeys(element, actions) {
    element.addEventListener("keydown", (event) => {
        const typing = event.target instanceof HTMLInputElement && event.key.length === 1;
        if (typing || event.ctrlKey || event.metaKey || event.altKey || !(event.key in actions)) return;
        event.preventDefault();
        actions[event.key]();
    });
}
