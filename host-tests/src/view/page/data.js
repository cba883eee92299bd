// Unpacks what `page.rs` put into the page. The page's scripts are joined and share one scope.
// Times are in milliseconds.

/**
 * @typedef {object} Incident See `history/incidents.rs`.
 * @property {number} time
 * @property {number | null} length
 * @property {number} cabinet
 * @property {string} kind
 * @property {number} frame
 * @property {string} text
 */

/**
 * @typedef {object} Match
 * @property {string} title
 * @property {string[]} notes
 * @property {string[]} about
 * @property {number} width
 * @property {number} height
 * @property {number} period
 * @property {number} from
 * @property {number} to
 * @property {number} opens_at
 * @property {number | null} date
 * @property {Incident[]} incidents
 * @property {Track[]} tracks
 * @property {string[]} marked
 * @property {[paths: [above: number, step: string][], texts: string[]]} vocabulary
 * @property {Sprite[]} sprites
 */

/** @typedef {{tiles: boolean, parts: Int32Array}} Sprite See `sprites/mod.rs`. */

const SEAT_COLOURS = [
  "#ff4848", "#48b0ff", "#58e070", "#ffd840", "#e078ff", "#50f0e0", "#ff9838", "#d8d8e8",
];

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page lacks #${id}`);
  return found;
}

/**
 * Text from a file only ever goes into `textContent` or an attribute.
 * @param {string} id
 * @param {string} text
 */
function setText(id, text) {
  const element = byId(id, HTMLElement);
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {string} textContent
 */
const create = (tag, className, textContent = "") =>
  Object.assign(document.createElement(tag), { className, textContent });

/** @param {HTMLCanvasElement} canvas */
function penOf(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw");
  return pen;
}

/**
 * The last index for which `holds`, or -1. It must hold for all indexes before that.
 * @param {number} length
 * @param {(index: number) => boolean} holds
 */
function lastWhere(length, holds) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** @param {string} packed Gzip in base 64. */
function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** @returns {Promise<Match>} */
async function loadMatch() {
  const block = (/** @type {string} */ id) => byId(id, HTMLElement).textContent ?? "";
  const bytes = async (/** @type {string} */ packed) => new Uint8Array(await unpack(packed).arrayBuffer());
  const [[width, height], facts] = await unpack(block("facts")).json();
  const reels = await Promise.all(block("reels").split(" ").filter(Boolean).map(bytes));
  const album = new Numbers(await bytes(block("sprites")));
  const sprites = Array.from({ length: album.unsigned() }, () => ({
    tiles: album.unsigned() === 1,
    parts: new Int32Array(album.unsigned()).map(() => album.signed()),
  }));
  const incidents = facts.incidents.map((/** @type {Incident} */ { time, length, ...rest }) => ({
    ...rest,
    time: Math.round(1000 * time),
    length: length === null ? null : Math.round(1000 * length),
  }));
  const states = new Reel(await bytes(block("states")), decodeStates);
  const tracks = facts.tracks.map((/** @type {any} */ track) => new Track(track, reels, states, facts.period));
  const [from, to] = [Math.floor(facts.from), Math.ceil(facts.to) - 1];
  return { ...facts, width, height, from, to, sprites, incidents, tracks };
}
