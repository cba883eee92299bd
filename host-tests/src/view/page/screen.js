// The two screens.

const GHOST_OPACITY = 0.5;
const SCENERY_SAMPLES = 21;
/** How much of a ghost's path is marked, before and after the present. */
const PATH_SECONDS = 1.5;

/**
 * Widens five or six bits of a colour to eight.
 * @param {number} value
 * @param {number} most
 */
const widen = (value, most) => Math.round(((value & most) * 255) / most);

/**
 * @param {Match} match
 * @param {number} number
 */
function paint(match, number) {
  const image = new ImageData(match.width, match.height);
  const pixels = new Uint32Array(image.data.buffer);
  const colour = new Uint8Array([0, 0, 0, 255]);
  const word = new Uint32Array(colour.buffer);
  const picture = match.pictures[number];
  for (let at = 0, left = 0, top = 0; at < picture.length; at += 3) {
    const sprite = match.sprites[picture[at]];
    left += picture[at + 1];
    top += picture[at + 2];
    for (let part = 0, x = left, y = top; part < sprite.length; part += 5) {
      const [right, down, width, height, bits] = sprite.subarray(part, part + 5);
      x += right;
      y += down;
      colour.set([widen(bits >> 11, 31), widen(bits >> 5, 63), widen(bits, 31)]);
      const [from, to] = [Math.max(x, 0), Math.min(x + width, match.width)];
      for (let row = Math.max(y, 0); row < y + height && from < to; row++) {
        pixels.fill(word[0], row * match.width + from, row * match.width + to);
      }
    }
  }
  return image;
}

/** @type {Uint32Array | undefined} */
let ghostScenery;

/**
 * Lays the ghost over `image`, but for its scenery, which would only fade what is underneath.
 * Scenery is the colour that a pixel has for most of the match.
 * @param {ImageData} image
 * @param {Match} match
 * @param {number} moment
 */
function overlayGhost(image, match, moment) {
  const words = (/** @type {ImageData} */ { data }) => new Uint32Array(data.buffer);
  if (!ghostScenery) {
    const samples = Array.from({ length: SCENERY_SAMPLES }, (_, index) =>
      words(paint(match, match.ghost[Math.floor((index * match.ghost.length) / SCENERY_SAMPLES)])),
    );
    ghostScenery = samples[0].map(
      (_, pixel) => Uint32Array.from(samples, (all) => all[pixel]).sort()[SCENERY_SAMPLES >> 1],
    );
  }
  const scenery = ghostScenery;
  const ghost = paint(match, match.ghost[moment]);
  words(ghost).forEach((colour, pixel) => {
    if (colour === scenery[pixel]) return;
    for (let byte = 4 * pixel; byte < 4 * pixel + 3; byte++) {
      image.data[byte] += (ghost.data[byte] - image.data[byte]) * GHOST_OPACITY;
    }
  });
}

/**
 * The path so far is solid, and what is to come is dotted.
 * @param {CanvasRenderingContext2D} pen
 * @param {Match} match
 * @param {number} moment
 */
function markGhostPaths(pen, match, moment) {
  const reach = Math.round(PATH_SECONDS * match.rate);
  SEAT_COLOURS.forEach((colour, seat) => {
    pen.strokeStyle = colour;
    pen.lineWidth = 2;
    for (const direction of [1, -1]) {
      pen.setLineDash(direction > 0 ? [2, 3] : []);
      pen.beginPath();
      for (let away = 0; away < reach; away++) {
        const place = match.ghost_places[moment + direction * away]?.[seat];
        if (!place) break;
        pen.lineTo(...place);
      }
      pen.stroke();
    }
    const here = match.ghost_places[moment][seat];
    pen.strokeStyle = "white";
    if (here) pen.strokeRect(here[0] - 3, here[1] - 3, 6, 6);
  });
}

/**
 * @param {Match} match
 * @param {number} moment
 * @param {boolean} withGhost
 */
function showScreens(match, moment, withGhost) {
  const left = penOf(byId("left", HTMLCanvasElement));
  const image = paint(match, match.left[moment][0]);
  const haunted = withGhost && moment < match.ghost.length;
  if (haunted) overlayGhost(image, match, moment);
  left.putImageData(image, 0, 0);
  if (haunted) markGhostPaths(left, match, moment);

  const right = penOf(byId("right", HTMLCanvasElement));
  const shot = match.right[moment];
  right.canvas.classList.toggle("differs", differs(match, moment));
  if (shot) {
    right.putImageData(paint(match, shot[0]), 0, 0);
  } else {
    right.clearRect(0, 0, match.width, match.height);
    right.fillStyle = "white";
    right.textAlign = "center";
    right.fillText("This frame's state was not captured.", match.width / 2, match.height / 2);
  }
}

/**
 * Whether the two sides have different states.
 * @param {Match} match
 * @param {number} moment
 */
function differs(match, moment) {
  return match.left[moment][1] !== match.right[moment]?.[1];
}
