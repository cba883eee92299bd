// The state as a tree, with the fields in which the two sides differ marked.

class Tree {
  /** @type {Map<string, boolean>} What the reader has opened or closed, by path. */
  #chosen = new Map();
  /** @type {Map<string, HTMLElement>} Elements are kept, so that they can be clicked during play. */
  #elements = new Map();

  /** @param {Match} match */
  constructor(match) {
    this.match = match;
    this.shapes = match.forest[0];
    this.branches = match.forest[1];
  }

  /** @param {number} moment */
  show(moment) {
    this.moment = moment;
    const left = this.match.left[moment][1];
    const right = this.match.right[moment]?.[1];
    // Where a capture lacks the faulty state, the fields that it names later stand in.
    this.marked = right === undefined ? this.match.marked : [];
    const root = this.#node("state", "", left, right ?? left);
    this.#adopt(byId("tree", HTMLElement), [root]);
  }

  /**
   * @param {string} key
   * @param {string} path
   * @param {number} left
   * @param {number} right
   * @returns {HTMLElement}
   */
  #node(key, path, left, right) {
    const [one, other] = [this.branches[left], this.branches[right]];
    const leadsTo = (/** @type {string} */ field) =>
      [".", "["].some((next) => `${field}.`.startsWith(path + next)) || path === "";
    const differs = left !== right || Boolean(this.marked?.some(leadsTo));
    const name = key.replace(/^\./, "");
    if (typeof one === "string" || typeof other === "string" || one[0] !== other[0]) {
      const values = [...new Set([left, right])].map((branch) => this.#text(branch));
      return this.#line("div", path, `${name}: ${values.join(" → ")}`, differs);
    }
    const details = /** @type {HTMLDetailsElement} */ (this.#element("details", path));
    const summary = this.#line("summary", path, name, differs);
    const open = this.#chosen.get(path) ?? (differs || path === "");
    details.open = open;
    summary.onclick = (event) => {
      event.preventDefault();
      this.#chosen.set(path, !open);
      this.show(this.moment ?? 0);
    };
    const members = (open ? this.shapes[one[0]] : []).map((step, index) =>
      this.#node(step, (path + step).replace(/^\./, ""), one[index + 1], other[index + 1]),
    );
    this.#adopt(details, [summary, ...members]);
    return details;
  }

  /**
   * @param {number} number
   * @returns {string}
   */
  #text(number) {
    const branch = this.branches[number];
    if (typeof branch === "string") return branch;
    const member = (/** @type {string} */ step, /** @type {number} */ index) =>
      `${step.replace(/^\./, "")}: ${this.#text(branch[index + 1])}`;
    return `{${this.shapes[branch[0]].map(member).join(", ")}}`;
  }

  /**
   * @param {string} tag
   * @param {string} path
   * @param {string} text
   * @param {boolean} differs
   */
  #line(tag, path, text, differs) {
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
   * @param {HTMLElement} parent
   * @param {HTMLElement[]} children
   */
  #adopt(parent, children) {
    const same = children.every((child, index) => parent.children[index] === child);
    if (!same || parent.children.length !== children.length) parent.replaceChildren(...children);
  }
}
