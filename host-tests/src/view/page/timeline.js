// The timelines: a lane for each seat's input, then rollbacks, stalls, joins and drops.

/**
 * @typedef {object} Lane
 * @property {string} name
 * @property {string} colour
 * @property {number} rows How many rows of marks it has.
 * @property {(moment: number) => number} marks A bit for each row, the lowest at the bottom.
 */

/** @typedef {{moment: number, text: string}} MatchEvent */

const LABEL_WIDTH = 120;
const LANE_HEIGHT = 24;

/**
 * @param {Match} match
 * @param {number} moment
 */
const isStall = (match, moment) => match.frames[moment] === match.frames[moment - 1];

/**
 * @param {Match} match
 * @returns {MatchEvent[]}
 */
function eventsOf(match) {
  /** @type {MatchEvent[]} */
  const events = [];
  for (let moment = 1; moment < match.frames.length; moment++) {
    const frame = match.frames[moment];
    /** @param {string} what */
    const add = (what) => events.push({ moment, text: `frame ${frame}: ${what}` });
    // A cabinet that is locked to its display may run two frames in a tick.
    if ((frame - match.frames[moment - 1]) >>> 0 > 2) add("state reloaded");
    match.inputs.forEach((column, seat) => {
      const [before, now] = [column[moment - 1] !== null, column[moment] !== null];
      if (before !== now) add(`seat ${seat} ${now ? "joined" : "dropped"}`);
    });
  }
  return events;
}

/**
 * @param {Match} match
 * @param {MatchEvent[]} events
 * @returns {Lane[]}
 */
function lanesOf(match, events) {
  /** @type {(name: string, colour: string, holds: (moment: number) => boolean) => Lane} */
  const flag = (name, colour, holds) => ({ name, colour, rows: 1, marks: (at) => Number(holds(at)) });
  const lanes = match.inputs.flatMap((column, seat) => {
    if (column.every((bits) => bits === null)) return [];
    const used = column.reduce((/** @type {number} */ all, bits) => all | (bits ?? 0), 1);
    const marks = (/** @type {number} */ at) => column[at] ?? 0;
    const colour = SEAT_COLOURS[seat];
    return [{ name: `seat ${seat} input`, colour, rows: 32 - Math.clz32(used), marks }];
  });
  if (match.corrected.length > 0) {
    const deepest = match.corrected.reduce((most, depth) => Math.max(most, depth), 0);
    const rows = Math.min(Math.max(deepest, 1), 30);
    const marks = (/** @type {number} */ at) => 2 ** Math.min(match.corrected[at], rows) - 1;
    lanes.push({ name: `rollback, to ${deepest}`, colour: "#c8a0ff", rows, marks });
    lanes.push(flag("stall", "#ff6080", (at) => isStall(match, at)));
  }
  const eventful = new Set(events.map((event) => event.moment));
  lanes.push(flag("states differ", "#ffb454", (at) => differs(match, at)));
  lanes.push(flag("join, drop", "#ffffff", (at) => eventful.has(at)));
  return lanes;
}

class Timeline {
  /** The lanes without the cursor, kept while the same moments are in sight. */
  #backdrop = document.createElement("canvas");
  #first = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Lane[]} lanes
   * @param {number} total How many moments there are.
   * @param {number} span How many of them are in sight.
   * @param {(moment: number) => void} seek
   */
  constructor(canvas, lanes, total, span, seek) {
    this.canvas = canvas;
    this.lanes = lanes;
    this.total = total;
    this.span = Math.min(span, total);
    /** @param {PointerEvent} event */
    const point = (event) => {
      const share = (event.offsetX - LABEL_WIDTH) / (canvas.clientWidth - LABEL_WIDTH);
      if (share >= 0) seek(this.#first + Math.floor(share * this.span));
    };
    canvas.onpointerdown = point;
    // A timeline that scrolls would run away under a drag.
    canvas.onpointermove = (event) => event.buttons && this.span === total && point(event);
  }

  /** @param {number} moment */
  show(moment) {
    const first = Math.max(0, Math.min(moment - (this.span >> 1), this.total - this.span));
    const width = Math.max(this.canvas.clientWidth, 2 * LABEL_WIDTH);
    if (first !== this.#first || width !== this.#backdrop.width) {
      this.#first = first;
      this.canvas.width = this.#backdrop.width = width;
      this.canvas.height = this.#backdrop.height = this.lanes.length * LANE_HEIGHT;
      this.lanes.forEach((lane, index) => this.#drawLane(lane, (index + 1) * LANE_HEIGHT - 2));
    }
    const pen = penOf(this.canvas);
    pen.clearRect(0, 0, width, this.canvas.height);
    pen.drawImage(this.#backdrop, 0, 0);
    const x = LABEL_WIDTH + ((moment - first + 0.5) * (width - LABEL_WIDTH)) / this.span;
    pen.fillStyle = "white";
    pen.fillRect(Math.floor(x), 0, 1, this.canvas.height);
  }

  /**
   * Where a column stands for many moments, a mark is the brighter the more of them have it.
   * @param {Lane} lane
   * @param {number} bottom
   */
  #drawLane({ name, colour, rows, marks }, bottom) {
    const pen = penOf(this.#backdrop);
    const width = this.#backdrop.width - LABEL_WIDTH;
    const columns = Math.min(width, this.span);
    const height = (LANE_HEIGHT - 4) / rows;
    const edge = (/** @type {number} */ column) => Math.round((column * width) / columns);
    pen.fillStyle = colour;
    pen.globalAlpha = 1;
    pen.font = "12px system-ui, sans-serif";
    pen.fillText(name, 6, bottom - 6);
    for (let column = 0; column < columns; column++) {
      const from = this.#first + Math.floor((column * this.span) / columns);
      const to = this.#first + Math.floor(((column + 1) * this.span) / columns);
      const all = Array.from({ length: to - from }, (_, index) => marks(from + index));
      for (let row = 0; row < rows; row++) {
        const count = all.filter((bits) => (bits >>> row) & 1).length;
        if (count === 0) continue;
        pen.globalAlpha = 0.4 + (0.6 * count) / all.length;
        const x = edge(column);
        pen.fillRect(LABEL_WIDTH + x, bottom - (row + 1) * height, edge(column + 1) - x, height);
      }
    }
  }
}
