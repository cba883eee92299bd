// The place and the view, and all that shows them.

const SPEEDS = [0.1, 0.25, 1, 4, 16];
/** How many seconds the lower timeline spans. */
const ZOOMS = [1, 3, 10, 30, 120, 600];
const [USUAL_SPEED, USUAL_ZOOM] = [1, 3];

class Player {
  time = 0;
  speed = USUAL_SPEED;
  zoom = USUAL_ZOOM;
  withGhost = true;
  /** @type {number | undefined} The time of day at the first frame. */
  clock;
  /** @type {number | undefined} The pending animation frame, while it plays. */
  #playing;
  /** @type {Track | undefined} Whose lanes the timelines have. */
  #laned;
  #address = new Address();

  /** @param {Match} match */
  constructor(match) {
    const seek = (/** @type {number} */ time) => this.seek(time);
    this.match = match;
    this.track = match.tracks[0];
    this.tree = new Tree(match, () => this.show());
    this.events = new EventList(match, seek);
    this.overview = new Timeline(byId("overview", HTMLCanvasElement), match, seek);
    this.detail = new Timeline(byId("detail", HTMLCanvasElement), match, seek);
    document.title = match.title;
    setText("title", match.title);
    setText("notes", [...match.notes, ...match.about].join("\n"));
    for (const id of ["left", "right", "ghost-screen"]) {
      Object.assign(byId(id, HTMLCanvasElement), { width: match.width, height: match.height });
    }
  }

  get moment() {
    return this.track.momentAt(this.time);
  }

  get isPlaying() {
    return this.#playing !== undefined;
  }

  /** Whatever the address lacks, or has wrong, is as it is on opening. */
  followAddress() {
    const [{ match }, given] = [this, Address.read()];
    const text = (/** @type {string} */ name) => given.get(name) ?? "";
    const date = match.date === null ? "" : new Date(1000 * match.date).toTimeString().slice(0, 8);
    this.track = match.tracks.find((it) => String(it.cabinet) === text("cabinet")) ?? match.tracks[0];
    this.speed = SPEEDS.find((it) => it === Number(text("speed"))) ?? USUAL_SPEED;
    this.zoom = ZOOMS.find((it) => it === Number(text("zoom"))) ?? USUAL_ZOOM;
    this.withGhost = text("ghost") !== "off";
    this.clock = parseTime(text("clock") || date, true);
    this.tree.chosen.clear();
    for (const name of ["open", "closed"].filter((it) => given.has(it))) {
      for (const path of text(name).split(",")) this.tree.chosen.set(path, name === "open");
    }
    const frame = /^\d+$/.test(text("frame")) ? this.track.timeOfFrame(Number(text("frame")), match.from) : undefined;
    this.seek(frame ?? parseTime(text("t"), false) ?? match.opens_at);
    if (given.has("frame") && frame === undefined) setText("message", `This page has no frame ${text("frame")}.`);
  }

  #writeAddress() {
    const { match, track, speed, zoom, clock } = this;
    const paths = (/** @type {boolean} */ open) => {
      const chosen = [...this.tree.chosen].filter((it) => it[1] === open);
      return chosen.length > 0 ? chosen.map((it) => it[0]).join(",") : undefined;
    };
    this.#address.write({
      t: this.time / 1000,
      cabinet: match.tracks.length > 1 ? (track.cabinet ?? undefined) : undefined,
      speed: speed === USUAL_SPEED ? undefined : speed,
      zoom: zoom === USUAL_ZOOM ? undefined : zoom,
      ghost: this.withGhost ? undefined : "off",
      clock: clock === undefined ? undefined : timeInWords(0, clock, 0),
      open: paths(true),
      closed: paths(false),
    });
  }

  play() {
    let position = this.time < this.match.to ? this.time : this.match.from;
    let before = performance.now();
    const advance = () => {
      const now = performance.now();
      // A hidden tab gets no animation frames, and should not skip ahead on its return.
      position += Math.min(now - before, 250) * this.speed;
      before = now;
      this.time = Math.min(Math.floor(position), this.match.to);
      this.#playing = this.time < this.match.to ? requestAnimationFrame(advance) : undefined;
      this.show();
    };
    advance();
  }

  /**
   * It pauses there.
   * @param {number} time
   */
  seek(time) {
    if (this.#playing !== undefined) cancelAnimationFrame(this.#playing);
    this.#playing = undefined;
    this.time = Math.max(this.match.from, Math.min(Math.round(time), this.match.to));
    this.show();
  }

  show() {
    const { match, track, time, moment, clock } = this;
    if (this.#laned !== track) {
      const lanes = lanesOf(match, (this.#laned = track));
      [this.overview.lanes, this.detail.lanes] = [lanes.overview, lanes.detail];
    }
    showScreens(match, track, moment, this.withGhost);
    this.overview.show(time, Infinity, clock);
    this.detail.show(time, 1000 * this.zoom, clock);
    this.events.show(time, clock);
    this.tree.show(moment === undefined ? undefined : track.statesAt(moment));
    showControls(this);
    setText("time", timeInWords(time, clock, 2));
    setText("status", this.#status());
    this.#writeAddress();
  }

  #status() {
    const { match, track, time, moment } = this;
    const own = match.incidents.filter((it) => it.cabinet === track.cabinet && it.length !== null && isUnderWay(it, time));
    const facts = moment === undefined ? [] : [
      `frame ${track.frames[moment]}`,
      track.guessed[moment] > 0 && `${track.guessed[moment]} guessed`,
      track.corrected[moment] > 0 && `rolled back ${track.corrected[moment]}`,
      track.misses[moment] > 0 && `${track.misses[moment]} pixels differ`,
    ];
    return [...facts.filter(Boolean), ...own.slice(-1).map((it) => it.text)].join(" · ");
  }
}
