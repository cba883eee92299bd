// The screens: the match, what the cabinet showed, and the ghost.

const GHOST_COLOUR = [160, 255, 240];
const GHOST_OPACITY = 0.45;
/** How much of a ghost's path is marked, before and after the present, in milliseconds. */
const PATH_REACH = 750;

/**
 * Widens five or six bits of a colour to eight.
 * @param {number} value
 * @param {number} most
 */
const widen = (value, most) => Math.round(((value & most) * 255) / most);

/** Each colour of a game as a pixel of a canvas. */
const PIXELS = new Uint32Array(
  Uint8Array.from({ length: 4 << 16 }, (_, at) =>
    [widen(at >> 13, 31), widen(at >> 7, 63), widen(at >> 2, 31), 255][at & 3],
  ).buffer,
);

/**
 * What nothing is drawn on stays transparent.
 * @param {Match} match
 * @param {Picture} picture
 */
function paint({ width, height, sprites }, picture) {
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  /** @type {(number: number, x: number, y: number) => void} */
  const draw = (number, x, y) => {
    const { tiles, parts } = sprites[number];
    for (let at = 0; at < parts.length; at += tiles ? 3 : 5) {
      x += parts[at];
      y += parts[at + 1];
      if (tiles) {
        draw(parts[at + 2], x, y);
        continue;
      }
      const from = Math.max(x, 0);
      const to = Math.min(x + parts[at + 2], width);
      for (let row = Math.max(y, 0); row < y + parts[at + 3] && from < to; row++) {
        pixels.fill(PIXELS[parts[at + 4]], row * width + from, row * width + to);
      }
    }
  };
  for (let at = 0; at < picture.length; at += PLACED) draw(picture[at], picture[at + 1], picture[at + 2]);
  return image;
}

/**
 * Lays `players` over `image` as a pale shape with a bright edge, in a colour that no seat has.
 * @param {ImageData} image
 * @param {ImageData} players
 */
function overlayGhost(image, { data, width }) {
  for (let at = 0; at < data.length; at += 4) {
    if (data[at + 3] === 0) continue;
    const isEdge = [4, -4, 4 * width, -4 * width].some((step) => data[at + 3 + step] === 0);
    GHOST_COLOUR.forEach((level, part) => {
      image.data[at + part] += (level - image.data[at + part]) * (isEdge ? 1 : GHOST_OPACITY);
    });
  }
}

/**
 * The path so far is solid, and what is to come is dotted.
 * @param {CanvasRenderingContext2D} pen
 * @param {(Spot | null)[][]} places
 * @param {number} moment
 * @param {number} reach In moments.
 */
function markGhostPaths(pen, places, moment, reach) {
  pen.strokeStyle = `rgb(${GHOST_COLOUR} / 60%)`.replaceAll(",", " ");
  places[moment].forEach((_, seat) => {
    for (const direction of [1, -1]) {
      pen.setLineDash(direction > 0 ? [2, 3] : []);
      pen.beginPath();
      for (let away = 0; away < reach; away++) {
        const place = places[moment + direction * away]?.[seat];
        if (!place) break;
        pen.lineTo(place[0], place[1]);
      }
      pen.stroke();
    }
  });
}

/**
 * @param {Match} match
 * @param {(Spot | null)[]} spots
 */
function nameGhosts({ width, height }, spots) {
  const tags = spots.flatMap((spot, seat) => {
    if (!spot || spot[0] < 0 || spot[0] > width || spot[1] < 0 || spot[1] > height) return [];
    const tag = create("span", "tag", `ghost ${seat}`);
    tag.style.left = `${(100 * spot[0]) / width}%`;
    tag.style.top = `${(100 * spot[2]) / height}%`;
    return [tag];
  });
  byId("tags", HTMLElement).replaceChildren(...tags);
}

/**
 * @param {string} id
 * @param {string} caption
 * @param {ImageData | string} content A picture, or why there is none.
 */
function showScreen(id, caption, content) {
  const pen = penOf(byId(id, HTMLCanvasElement));
  setText(`${id}-caption`, caption);
  setText(`${id}-excuse`, typeof content === "string" ? content : "");
  if (typeof content === "string") pen.clearRect(0, 0, pen.canvas.width, pen.canvas.height);
  else pen.putImageData(content, 0, 0);
  return pen;
}

/**
 * @param {Match} match
 * @param {Track} track
 * @param {number | undefined} moment
 * @param {boolean} withGhost
 */
function showScreens(match, track, moment, withGhost) {
  const ghost = withGhost ? track.ghost : undefined;
  const [left, right] = moment === undefined ? [] : (track.film?.at(moment) ?? []);
  const captions = (moment !== undefined && track.captionsAt(moment)) || ["Confirmed match", `Cabinet ${track.cabinet}`];
  const isHaunted = ghost && moment !== undefined && moment < ghost.places.length;
  const [whole, players] = isHaunted ? ghost.film.at(moment) : [];
  const absence = `No picture of cabinet ${track.cabinet} now: it was off, out of the match, or not recorded.`;

  const image = left && paint(match, left);
  if (image && players) overlayGhost(image, paint(match, players));
  const pen = showScreen("left", captions[0], image ?? absence);
  if (isHaunted) markGhostPaths(pen, ghost.places, moment, PATH_REACH / match.period);
  nameGhosts(match, isHaunted ? ghost.places[moment] : []);

  showScreen("right", captions[1], right ? paint(match, right) : left ? "This frame's state was not captured." : absence);
  byId("right", HTMLElement).classList.toggle("differs", moment !== undefined && track.misses[moment] > 0);
  byId("right-caption", HTMLElement).classList.toggle("warning", captions[1].includes("NOT"));

  byId("ghost-figure", HTMLElement).hidden = !ghost;
  if (ghost) showScreen("ghost-screen", `Ghost: ${ghost.name}`, whole ? paint(match, whole) : left ? "The ghost has ended." : "");
  byId("screens", HTMLElement).hidden = !track.film;
}
