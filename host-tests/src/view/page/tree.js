// The state as a tree, and the fields in which the two sides differ as a list.

const MOST_LISTED = 50;

/** @param {Field} field */
function valuesInWords({ values: [left, right], members }) {
  const [one, other] = [left, right].map((value) => value ?? (members.length > 0 ? "{…}" : "nothing"));
  return left === right ? one : `${one} → ${other}`;
}

/** @type {(field: Field) => Field[]} */
const differingFields = (field) => {
  if (!field.differs) return [];
  const below = field.values[0] === field.values[1] ? field.members.flatMap(differingFields) : [];
  return below.length > 0 ? below : [field];
};

class Tree {
  /** @type {Map<string, boolean>} What the reader has opened or closed, by path. */
  chosen = new Map();
  /** @type {Map<string, HTMLElement>} Elements are kept, so that they keep the focus during play. */
  #elements = new Map();

  /**
   * @param {Match} match
   * @param {() => void} changed Called when a branch is opened or closed.
   */
  constructor(match, changed) {
    this.match = match;
    this.changed = changed;
  }

  /** @param {[State, State | undefined] | undefined} states */
  show(states) {
    const root = states && fieldsOf(this.match, states);
    this.#adopt(byId("tree", HTMLElement), root ? [this.#node(root)] : []);
    const fields = root ? differingFields(root) : [];
    const lines = fields.slice(0, MOST_LISTED).map((field) => `${field.path || field.name}: ${valuesInWords(field)}`);
    if (fields.length > MOST_LISTED) lines.push(`and ${fields.length - MOST_LISTED} more`);
    setText("differences", lines.join("\n"));
    setText("difference-count", fields.length === 1 ? "1 field differs" : `${fields.length || "No"} fields differ`);
  }

  /**
   * @param {Field} field
   * @returns {HTMLElement}
   */
  #node(field) {
    const { path, name, members, differs, values } = field;
    const text = values.length > 0 ? `${name}: ${valuesInWords(field)}` : name;
    if (members.length === 0) return this.#line("div", field, text);
    const details = /** @type {HTMLDetailsElement} */ (this.#element("details", path));
    const summary = this.#line("summary", field, text);
    const open = this.chosen.get(path) ?? (differs || path === "");
    details.open = open;
    summary.onclick = (event) => {
      event.preventDefault();
      this.chosen.set(path, !open);
      this.changed();
    };
    this.#adopt(details, [summary, ...(open ? members : []).map((member) => this.#node(member))]);
    return details;
  }

  /**
   * @param {string} tag
   * @param {Field} field
   * @param {string} text
   */
  #line(tag, { path, differs }, text) {
    const line = this.#element(tag, path);
    if (line.textContent !== text) line.textContent = text;
    line.title = path;
    line.classList.toggle("differs", differs);
    return line;
  }

  /**
   * @param {string} tag
   * @param {string} path
   */
  #element(tag, path) {
    const element = this.#elements.get(`${tag} ${path}`) ?? document.createElement(tag);
    this.#elements.set(`${tag} ${path}`, element);
    return element;
  }

  /**
   * Leaves alone the children that stay, since one that is moved loses the focus.
   * @param {HTMLElement} parent
   * @param {Element[]} children
   */
  #adopt(parent, children) {
    const staying = new Set(children);
    [...parent.children].filter((child) => !staying.has(child)).forEach((child) => child.remove());
    let next = parent.firstElementChild;
    for (const child of children) {
      if (child === next) next = next.nextElementSibling;
      else parent.insertBefore(child, next);
    }
  }
}
