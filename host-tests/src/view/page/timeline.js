// Lanes under an axis of time, with a cursor.

const LABEL_WIDTH = 96;
const AXIS_HEIGHT = 20;
const LANE_PITCH = LANE_HEIGHT + 4;
const LEAST_TICK_PIXELS = 64;
const TICK_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 10_800, 43_200];

class Timeline {
  /** The lanes without the cursor, kept while the same is in sight. */
  #backdrop = document.createElement("canvas");
  /** @type {unknown[]} What the backdrop was drawn from. */
  #drawn = [];
  /** @type {Scale} */
  #scale = { from: 0, to: 1, width: 1 };
  /** @type {Lane[]} */
  lanes = [];

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Match} match
   * @param {(time: number) => void} seek
   */
  constructor(canvas, match, seek) {
    this.canvas = canvas;
    this.match = match;
    /** @param {PointerEvent} event */
    const point = (event) => {
      const { from, to, width } = this.#scale;
      if (event.offsetX >= LABEL_WIDTH) seek(from + ((event.offsetX - LABEL_WIDTH) * (to - from)) / width);
    };
    canvas.onpointerdown = point;
    // A timeline that scrolls would run away under a drag.
    const isWhole = () => this.#scale.to - this.#scale.from >= match.to - match.from;
    canvas.onpointermove = (event) => event.buttons && isWhole() && point(event);
  }

  /**
   * @param {number} time
   * @param {number} wantedSpan
   * @param {number | undefined} clock
   */
  show(time, wantedSpan, clock) {
    const { match, canvas } = this;
    const span = Math.max(1, Math.min(wantedSpan, match.to - match.from));
    const from = Math.max(match.from, Math.min(time - span / 2, match.to - span));
    const [width, height] = [Math.max(canvas.clientWidth, 2 * LABEL_WIDTH), AXIS_HEIGHT + this.lanes.length * LANE_PITCH];
    this.#scale = { from, to: from + span, width: width - LABEL_WIDTH };
    const drawn = [from, span, width, clock, this.lanes, devicePixelRatio];
    if (drawn.some((part, index) => part !== this.#drawn[index])) {
      this.#drawn = drawn;
      canvas.width = this.#backdrop.width = width * devicePixelRatio;
      canvas.height = this.#backdrop.height = height * devicePixelRatio;
      this.#drawBackdrop(clock, height);
    }
    const pen = penOf(canvas);
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(this.#backdrop, 0, 0);
    pen.fillStyle = "white";
    const x = Math.min(LABEL_WIDTH + xOf(this.#scale, time), width - 1);
    pen.fillRect(Math.floor(x * devicePixelRatio), 0, devicePixelRatio, canvas.height);
  }

  /**
   * @param {number | undefined} clock
   * @param {number} height
   */
  #drawBackdrop(clock, height) {
    const [pen, scale] = [penOf(this.#backdrop), this.#scale];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    this.lanes.forEach((lane, index) => {
      pen.fillStyle = lane.colour;
      pen.fillText(lane.name, 4, AXIS_HEIGHT + index * LANE_PITCH + 14, LABEL_WIDTH - 8);
    });
    pen.translate(LABEL_WIDTH, 0);
    pen.rect(0, 0, scale.width, height);
    pen.clip();
    const least = (LEAST_TICK_PIXELS * (scale.to - scale.from)) / scale.width;
    const step = 1000 * (TICK_SECONDS.find((seconds) => 1000 * seconds >= least) ?? 86_400 * Math.ceil(least / DAY));
    const origin = clock ?? 0;
    for (let time = Math.ceil((scale.from + origin) / step) * step - origin; time <= scale.to; time += step) {
      const [x, label] = [Math.round(xOf(scale, time)), timeInWords(time, clock, step < 1000 ? 1 : 0)];
      pen.fillStyle = "#36364a";
      pen.fillRect(x, 0, 1, height);
      pen.fillStyle = "#a0a0b8";
      if (x + 4 + pen.measureText(label).width <= scale.width) pen.fillText(label, x + 4, 14);
    }
    this.lanes.forEach((lane, index) => {
      pen.save();
      pen.translate(0, AXIS_HEIGHT + index * LANE_PITCH);
      lane.draw(pen, scale);
      pen.restore();
    });
  }
}
