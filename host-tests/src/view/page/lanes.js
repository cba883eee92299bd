// What the rows of a timeline show.

/**
 * @typedef {object} Scale The part of the time that is in sight.
 * @property {number} from
 * @property {number} to
 * @property {number} width In pixels.
 */

/**
 * @typedef {object} Lane
 * @property {string} name
 * @property {string} colour
 * @property {(pen: CanvasRenderingContext2D, scale: Scale) => void} draw From (0, 0), `LANE_HEIGHT` high.
 */

const LANE_HEIGHT = 20;

/** @type {Record<string, string>} By kind of incident. The others are white. */
const KIND_COLOURS = {
  stall: "#ff6080", freeze: "#ff9838", slow: "#ffd840", lagging: "#ffd840", pause: "#48b0ff",
  desync: "#ff50ff", halt: "#ff50ff", join: "#80ffa0", joining: "#a090ff", drop: "#8888a0", gap: "#55556a",
};

/** @type {(scale: Scale, time: number) => number} */
const xOf = ({ from, to, width }, time) => ((time - from) * width) / (to - from);

/**
 * A thin green line while the cabinet has a picture, and its incidents above that.
 * @param {Match} match
 * @param {number} cabinet
 * @returns {Lane}
 */
function cabinetLane(match, cabinet) {
  const track = match.tracks.find((it) => it.cabinet === cabinet);
  const own = match.incidents.filter((it) => it.cabinet === cabinet);
  own.sort((a, b) => (b.length ?? 0) - (a.length ?? 0));
  /** @type {Lane["draw"]} */
  const draw = (pen, scale) => {
    /** @type {(from: number, to: number, top: number, height: number) => void} */
    const bar = (from, to, top, height) =>
      pen.fillRect(xOf(scale, from), top, Math.max(2, xOf(scale, to) - xOf(scale, from)), height);
    pen.fillStyle = "#3c9858";
    let first = 0;
    track?.ends.forEach((end, last) => {
      bar(track.times[first], end, LANE_HEIGHT - 3, 3);
      first = last + 1;
    });
    for (const { kind, time, length } of own) {
      pen.fillStyle = KIND_COLOURS[kind] ?? "white";
      bar(time, time + (length ?? 0), 0, LANE_HEIGHT - 4);
    }
  };
  return { name: `cabinet ${cabinet}`, colour: "#e8e8f0", draw };
}

/**
 * Where a pixel stands for many moments, a mark is the brighter the more of them have it.
 * @param {Track} track
 * @param {string} name
 * @param {string} colour
 * @param {number} rows
 * @param {(moment: number) => number} marks A bit for each row, the lowest at the bottom.
 * @returns {Lane}
 */
function momentLane(track, name, colour, rows, marks) {
  /** @type {Lane["draw"]} */
  const draw = (pen, scale) => {
    const [last, height] = [track.lastBy(scale.to), LANE_HEIGHT / rows];
    const column = (/** @type {number} */ time) => Math.round(xOf(scale, time));
    pen.fillStyle = colour;
    for (let moment = Math.max(0, track.lastBy(scale.from)); moment <= last; ) {
      const [x, all] = [column(track.times[moment]), [marks(moment++)]];
      while (moment <= last && column(track.times[moment]) === x) all.push(marks(moment++));
      // A stall does not stretch what happened once.
      const end = Math.min(track.endOf(moment - 1), track.times[moment - 1] + 2 * track.period);
      for (let row = 0; row < rows; row++) {
        const count = all.reduce((sum, bits) => sum + ((bits >>> row) & 1), 0);
        pen.globalAlpha = 0.4 + (0.6 * count) / all.length;
        if (count > 0) pen.fillRect(x, LANE_HEIGHT - (row + 1) * height, Math.max(1, column(end) - x), height);
      }
    }
  };
  return { name, colour, draw };
}

/**
 * @param {Track} track
 * @param {string} name
 * @param {string} colour
 * @param {number[]} values
 * @returns {Lane[]} None if all values are zero.
 */
function barLane(track, name, colour, values) {
  const most = values.reduce((a, b) => Math.max(a, b), 0);
  const rows = Math.min(most, 10);
  const marks = (/** @type {number} */ at) => 2 ** Math.ceil((values[at] * rows) / most) - 1;
  return most > 0 ? [momentLane(track, name, colour, rows, marks)] : [];
}

/**
 * @param {Match} match
 * @param {Track} track
 * @returns {{overview: Lane[], detail: Lane[]}}
 */
function lanesOf(match, track) {
  const numbers = [...match.tracks, ...match.incidents].flatMap((it) => it.cabinet ?? []);
  const cabinets = [...new Set(numbers)].sort((a, b) => a - b).map((cabinet) => cabinetLane(match, cabinet));
  const inputs = track.inputs.flatMap((changes, seat) => {
    const used = changes.reduce((all, [, bits]) => all | (bits ?? 0), 1);
    const name = `seat ${seat}${track.owners[seat] === null ? "" : ` (cab. ${track.owners[seat]})`}`;
    const marks = (/** @type {number} */ at) => track.input(seat, at);
    return changes.length > 0 ? [momentLane(track, name, SEAT_COLOURS[seat], 32 - Math.clz32(used), marks)] : [];
  });
  const misses = barLane(track, "wrong pixels", "#ffb454", track.misses);
  const rollbacks = barLane(track, "rollback", "#c8a0ff", track.corrected);
  const repeats = barLane(track, "frame repeated", KIND_COLOURS.stall, track.repeats.map(Math.sign));
  return { overview: [...cabinets, ...misses], detail: [...cabinets, ...inputs, ...rollbacks, ...repeats, ...misses] };
}
