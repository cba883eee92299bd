// The list of what happened. It is one stop for the Tab key, and the up and down keys move in it.

class EventList {
  /** @type {{incident: Incident, row: HTMLElement}[]} */
  #rows = [];
  #current = -1;
  /** @type {number | undefined | null} That of the times in the rows; null before there are any. */
  #clock = null;

  /**
   * @param {Match} match
   * @param {(time: number) => void} seek
   */
  constructor(match, seek) {
    const list = byId("events", HTMLElement);
    for (const incident of match.incidents) {
      const { cabinet, kind, text, frame, length, time } = incident;
      const row = list.appendChild(document.createElement("li")).appendChild(create("button", "event"));
      const lasted = length === null ? "" : `${kind === "drop" ? "out " : ""}${lengthInWords(length)}`;
      const what = create("span", "what", `Cabinet ${cabinet} ${text}`);
      what.append(" ", create("small", "", `frame\u00a0${frame}`));
      row.append(create("span", "when"), what, create("span", "length", lasted));
      row.style.borderLeftColor = KIND_COLOURS[kind] ?? "white";
      row.onclick = () => seek(time);
      row.tabIndex = this.#rows.length === 0 ? 0 : -1;
      this.#rows.push({ incident, row });
    }
    byId("no-events", HTMLElement).hidden = this.#rows.length > 0;
    list.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const next = this.#rows[this.#rows.findIndex(({ row }) => row === event.target) + step]?.row;
      next?.focus();
      next?.click();
    };
  }

  /**
   * @param {number} time
   * @param {number | undefined} clock
   */
  show(time, clock) {
    const rows = this.#rows;
    if (clock !== this.#clock) {
      this.#clock = clock;
      for (const { incident, row } of rows) row.children[0].textContent = timeInWords(incident.time, clock);
    }
    for (const { incident, row } of rows) row.classList.toggle("now", isUnderWay(incident, time));
    const current = Math.max(0, lastWhere(rows.length, (index) => rows[index].incident.time <= time));
    if (current === this.#current || rows.length === 0) return;
    rows[Math.max(this.#current, 0)].row.tabIndex = -1;
    const [list, { row }] = [byId("events", HTMLElement), rows[(this.#current = current)]];
    row.tabIndex = 0;
    // Only the list scrolls, which `scrollIntoView` does not promise.
    const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), row.offsetTop);
  }
}

/** @type {(incident: Incident, time: number) => boolean} */
const isUnderWay = (incident, time) => time >= incident.time && time < incident.time + Math.max(incident.length ?? 0, 1);
