// The controls. Text from a file only ever goes into `textContent` or an attribute.

const DETAIL_SECONDS = 3;

class Player {
  moment = 0;
  /** @type {number | undefined} The pending animation frame, while it plays. */
  #playing;

  /** @param {Match} match */
  constructor(match) {
    this.match = match;
    this.last = match.frames.length - 1;
    this.tree = new Tree(match);
    const events = eventsOf(match);
    const lanes = lanesOf(match, events);
    const spans = { overview: Infinity, detail: Math.round(DETAIL_SECONDS * match.rate) };
    this.timelines = Object.entries(spans).map(([id, span]) => {
      const canvas = byId(id, HTMLCanvasElement);
      return new Timeline(canvas, lanes, this.last + 1, span, (moment) => this.seek(moment));
    });
    this.#label(events);
    this.#listen();
    this.seek(match.opens_at);
  }

  /** @param {MatchEvent[]} events */
  #label(events) {
    const { match } = this;
    document.title = byId("title", HTMLElement).textContent = match.title;
    byId("notes", HTMLElement).textContent = match.notes.join("\n");
    ["left", "right"].forEach((side, index) => {
      byId(`${side}-caption`, HTMLElement).textContent = match.captions[index];
      Object.assign(byId(side, HTMLCanvasElement), { width: match.width, height: match.height });
    });
    byId("scrub", HTMLInputElement).max = String(this.last);
    byId("ghost-switch", HTMLElement).hidden = match.ghost.length === 0;
    for (const { moment, text } of events) {
      const item = byId("events", HTMLElement).appendChild(document.createElement("li"));
      const button = item.appendChild(document.createElement("button"));
      button.textContent = text;
      button.onclick = () => this.seek(moment);
    }
  }

  #listen() {
    /** @type {[id: string, key: string, act: () => void][]} */
    const actions = [
      ["play", " ", () => (this.#playing === undefined ? this.play() : this.pause())],
      ["back", "ArrowLeft", () => this.seek(this.moment - 1)],
      ["step", "ArrowRight", () => this.seek(this.moment + 1)],
      ["next", "n", () => this.seek(this.#nextDifference())],
    ];
    for (const [id, , act] of actions) byId(id, HTMLElement).onclick = act;
    document.onkeydown = (event) => {
      const action = actions.find(([, key]) => key === event.key);
      const presses = event.key === " " && event.target !== document.body;
      if (!action || presses || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action[2]();
    };
    const scrub = byId("scrub", HTMLInputElement);
    scrub.oninput = () => this.seek(scrub.valueAsNumber);
    byId("ghost", HTMLElement).onchange = window.onresize = () => this.#show(this.moment);
  }

  /** Where the two sides next begin to differ. */
  #nextDifference() {
    for (let at = this.moment + 1; at <= this.last; at++) {
      if (differs(this.match, at) && !differs(this.match, at - 1)) return at;
    }
    return this.moment;
  }

  play() {
    let position = this.moment < this.last ? this.moment : 0;
    let before = performance.now();
    const advance = () => {
      const now = performance.now();
      const speed = Number(byId("speed", HTMLSelectElement).value);
      // A hidden tab gets no animation frames, and should not skip ahead on its return.
      position += (Math.min(now - before, 250) / 1000) * this.match.rate * speed;
      before = now;
      this.#playing = requestAnimationFrame(advance);
      this.#show(Math.floor(position));
      if (this.moment === this.last) this.pause();
    };
    byId("play", HTMLElement).textContent = "Pause";
    advance();
  }

  pause() {
    if (this.#playing !== undefined) cancelAnimationFrame(this.#playing);
    this.#playing = undefined;
    byId("play", HTMLElement).textContent = "Play";
  }

  /** @param {number} moment */
  seek(moment) {
    this.pause();
    this.#show(moment);
  }

  /** @param {number} wanted */
  #show(wanted) {
    const { match } = this;
    const moment = (this.moment = Math.max(0, Math.min(wanted, this.last)));
    showScreens(match, moment, byId("ghost", HTMLInputElement).checked);
    this.timelines.forEach((timeline) => timeline.show(moment));
    this.tree.show(moment);
    byId("scrub", HTMLInputElement).valueAsNumber = moment;
    const status = [
      isStall(match, moment) && "stalled",
      match.corrected[moment] > 0 && `rolled back ${match.corrected[moment]}`,
      match.guessed[moment] > 0 && `${match.guessed[moment]} guessed`,
      `frame ${match.frames[moment]}`,
    ];
    byId("status", HTMLElement).textContent = status.filter(Boolean).join(" · ");
  }
}

const started = loadMatch().then((match) => new Player(match));
started.catch((error) => {
  byId("title", HTMLElement).textContent = `This page cannot be shown: ${error}`;
});
