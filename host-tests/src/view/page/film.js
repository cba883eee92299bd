// Reads what `film.rs` wrote.

/** @typedef {Int32Array} Picture For each sprite: its number, its place, and its last step. */

const PLACED = 5;
const [NEAR, FAR, OTHER_MODEL, OTHER_SPRITE, FASTEST] = [3, 49, 0x40, 0x80, 16];

/** @param {Numbers} numbers */
function* decodeFilm(numbers) {
  for (let last = new Int32Array(); !numbers.isDone; ) {
    last = readPicture(numbers, last, true);
    yield pairWith(numbers, last, () => readPicture(numbers, last, false));
  }
}

/**
 * @param {Numbers} numbers
 * @param {Picture} models
 * @param {boolean} moving Whether the models go on as they moved.
 */
function readPicture(numbers, models, moving) {
  const picture = new Int32Array(PLACED * numbers.unsigned());
  const changes = new Map();
  for (let at = 0, next = 0; at < picture.length; at += PLACED) {
    const byte = numbers.byte();
    const index = next + (byte & OTHER_MODEL ? numbers.signed() : 0);
    const model = (/** @type {number} */ part) => models[PLACED * index + part] ?? 0;
    const sprite = byte & OTHER_SPRITE ? numbers.unsigned() : (changes.get(model(0)) ?? model(0));
    const code = byte & (OTHER_MODEL - 1);
    let right = code === FAR ? numbers.signed() : (code % (2 * NEAR + 1)) - NEAR;
    let down = code === FAR ? numbers.signed() : Math.floor(code / (2 * NEAR + 1)) - NEAR;
    if (moving) {
      right += model(3);
      down += model(4);
    }
    picture[at] = sprite;
    picture[at + 1] = model(1) + right;
    picture[at + 2] = model(2) + down;
    next = index;
    if (Math.max(Math.abs(right), Math.abs(down)) <= FASTEST) {
      picture[at + 3] = right;
      picture[at + 4] = down;
      if (byte & OTHER_SPRITE) changes.set(model(0), sprite);
      next++;
    }
  }
  return picture;
}
