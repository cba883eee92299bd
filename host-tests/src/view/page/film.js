// Reads what `film.rs` wrote.

/** @typedef {Int32Array} Picture For each sprite: its number, its place, its speed, and the age of that. */

const [NO_SECOND, SAME_AS_FIRST] = [0, 1];
const PLACED = 6;
const [PARTS, MEMORY] = [64, 8];
const [NEAR, FAR, OTHER_MODEL, OTHER_SPRITE, FASTEST] = [3, 49, 0x40, 0x80, 16];

/** @param {Numbers} numbers */
function* decodeFilm(numbers) {
  for (let last = new Int32Array(); !numbers.isDone; ) {
    last = readPicture(numbers, last, true);
    const second = numbers.unsigned();
    yield [last, second === NO_SECOND ? undefined : second === SAME_AS_FIRST ? last : readPicture(numbers, last, false)];
  }
}

/**
 * @param {Numbers} numbers
 * @param {Picture} models
 * @param {boolean} moving Whether the models go on as they moved.
 */
function readPicture(numbers, models, moving) {
  const picture = new Int32Array(PLACED * numbers.unsigned());
  const [drift, changes] = [[0, numbers.signed(), numbers.signed()], new Map()];
  for (let at = 0, next = 0; at < picture.length; at += PLACED) {
    const byte = numbers.byte();
    const index = next + (byte & OTHER_MODEL ? numbers.signed() : 0);
    const model = (/** @type {number} */ part) =>
      PLACED * index < models.length ? models[PLACED * index + part] + (drift[part] ?? 0) : 0;
    const sprite = byte & OTHER_SPRITE ? numbers.unsigned() : (changes.get(model(0)) ?? model(0));
    const code = byte & (OTHER_MODEL - 1);
    let right = code === FAR ? numbers.signed() : (code % (2 * NEAR + 1)) - NEAR;
    let down = code === FAR ? numbers.signed() : Math.floor(code / (2 * NEAR + 1)) - NEAR;
    const [speedRight, speedDown, age] = moving ? [model(3), model(4), model(5)] : [0, 0, 0];
    right += Math.round(speedRight / PARTS);
    down += Math.round(speedDown / PARTS);
    picture[at] = sprite;
    picture[at + 1] = model(1) + right;
    picture[at + 2] = model(2) + down;
    next = index;
    if (Math.max(Math.abs(right), Math.abs(down)) <= FASTEST) {
      const steps = (picture[at + 5] = code === FAR ? 1 : Math.min(MEMORY, age + 1));
      picture[at + 3] = speedRight + Math.trunc((right * PARTS - speedRight) / steps);
      picture[at + 4] = speedDown + Math.trunc((down * PARTS - speedDown) / steps);
      if (byte & OTHER_SPRITE) changes.set(model(0), sprite);
      next++;
    }
  }
  return picture;
}
