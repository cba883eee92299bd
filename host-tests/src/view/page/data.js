// Unpacks what `page.rs` put into the page. The page's scripts are joined and share one scope.

/** @typedef {[picture: number, tree: number]} Shot */
/** @typedef {[x: number, y: number]} Place */
/** @typedef {string | number[]} Branch A leaf's text, or a shape's number and the members'. */

/**
 * @typedef {object} Facts Its lists have an entry for each moment.
 * @property {string} title
 * @property {string[]} notes
 * @property {[string, string]} captions
 * @property {number} opens_at
 * @property {string[]} marked
 * @property {number[]} frames
 * @property {Shot[]} left
 * @property {(Shot | null)[]} right
 * @property {(number | null)[][]} inputs By seat, then by moment.
 * @property {number[]} guessed Empty for a capture, as is `corrected`.
 * @property {number[]} corrected
 * @property {number[]} ghost
 * @property {(Place | null)[][]} ghost_places By moment, then by seat.
 * @property {[shapes: string[][], branches: Branch[]]} forest
 */

/**
 * @typedef {object} Album See `sprites.rs`.
 * @property {Int32Array[]} sprites
 * @property {Int32Array[]} pictures
 */

/** @typedef {Facts & Album & {width: number, height: number, rate: number}} Match */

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

/** @param {HTMLCanvasElement} canvas */
function penOf(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw");
  return pen;
}

/** @param {string} id An element whose text is gzip in base 64. */
function unpack(id) {
  const text = atob(byId(id, HTMLElement).textContent ?? "");
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/**
 * @param {Uint8Array} bytes In postcard's encoding: variable-length numbers, the signed in zigzag.
 * @returns {Album}
 */
function readAlbum(bytes) {
  let position = 0;
  const unsigned = () => {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = bytes[position++] ?? 0;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  };
  const signed = () => {
    const code = unsigned();
    return (code >>> 1) ^ -(code & 1);
  };
  const lists = () => Array.from({ length: unsigned() }, () => new Int32Array(unsigned()).map(signed));
  return { sprites: lists(), pictures: lists() };
}

/** @returns {Promise<Match>} */
async function loadMatch() {
  const [[width, height, rate], facts] = await unpack("facts").json();
  const album = readAlbum(new Uint8Array(await unpack("pictures").arrayBuffer()));
  return { ...facts, ...album, width, height, rate };
}
