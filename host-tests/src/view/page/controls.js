// The buttons, fields and keys.

/**
 * @param {Player} player
 * @returns {{keys: string[], button?: string, help?: [keys: string, meaning: string], act: (event: MouseEvent | KeyboardEvent) => void}[]}
 */
function actionsOf(player) {
  const { match } = player;
  /** @type {(time: number | undefined, excuse: string) => void} */
  const go = (time, excuse) => (time === undefined ? setText("message", excuse) : player.seek(time));
  const step = (/** @type {1 | -1} */ direction) => (/** @type {MouseEvent | KeyboardEvent} */ event) => {
    const { track, time } = player;
    const moment = direction > 0 ? (player.moment ?? track.lastBy(time)) + 1 : track.lastBy(time - 1);
    player.seek(event.shiftKey ? time + 1000 * direction : (track.times[moment] ?? time));
  };
  /** @type {<T>(list: T[], now: T, by: number) => T} */
  const beside = (list, now, by) => list[list.indexOf(now) + by] ?? now;
  const change = (/** @type {() => unknown} */ act) => () => (act(), player.show());
  const times = match.incidents.map((it) => Math.max(it.time, match.from));
  return [
    { keys: [" "], button: "play", help: ["Space", "play, pause"], act: () => (player.isPlaying ? player.seek(player.time) : player.play()) },
    { keys: ["ArrowLeft"], button: "back", help: ["← →", "one frame; with Shift, a second"], act: step(-1) },
    { keys: ["ArrowRight"], button: "step", act: step(1) },
    { keys: ["Home"], help: ["Home End", "beginning, end"], act: () => player.seek(match.from) },
    { keys: ["End"], act: () => player.seek(match.to) },
    { keys: ["w"], button: "previous-event", help: ["W E", "previous, next event"], act: () => go(times.findLast((it) => it < player.time), "No event comes before this.") },
    { keys: ["e"], button: "next-event", act: () => go(times.find((it) => it > player.time), "No event comes after this.") },
    { keys: ["p"], button: "previous", help: ["P N", "previous, next difference"], act: () => go(player.track.nextDifference(player.time, -1), "The pictures are equal before this.") },
    { keys: ["n"], button: "next", act: () => go(player.track.nextDifference(player.time, 1), "No difference begins after this.") },
    { keys: ["m"], button: "largest", help: ["M", "largest miss"], act: () => go(player.track.largestMiss(), "The pictures never differ.") },
    { keys: ["g"], help: ["G", "go to a time or frame"], act: () => byId("goto", HTMLInputElement).focus() },
    { keys: ["c"], help: ["C", "next cabinet"], act: change(() => (player.track = match.tracks[match.tracks.indexOf(player.track) + 1] ?? match.tracks[0])) },
    { keys: ["h"], button: "ghost", help: ["H", "hide, show the ghost"], act: change(() => (player.withGhost = !player.withGhost)) },
    { keys: ["-"], help: ["− +", "zoom out, in"], act: change(() => (player.zoom = beside(ZOOMS, player.zoom, 1))) },
    { keys: ["+", "="], act: change(() => (player.zoom = beside(ZOOMS, player.zoom, -1))) },
    { keys: ["s"], help: ["S F", "slower, faster"], act: change(() => (player.speed = beside(SPEEDS, player.speed, -1))) },
    { keys: ["f"], act: change(() => (player.speed = beside(SPEEDS, player.speed, 1))) },
  ];
}

/**
 * Returns what is wrong with `text`, if anything.
 * @param {Player} player
 * @param {string} text
 */
function goTo(player, text) {
  const { match, track, clock } = player;
  const frame = /^(?:f|frame|#)\s*(\d[\d, ]*)$/i.exec(text.trim())?.[1].replace(/\D/g, "");
  const ofDay = clock !== undefined && text.includes(":");
  const typed = frame ? track.timeOfFrame(Number(frame), player.time) : parseTime(text, ofDay);
  if (typed === undefined) {
    return frame ? `This view has no frame ${frame}.` : "Type a time such as 0:15, or a frame such as f900.";
  }
  const time = ofDay ? (typed - clock + DAY) % DAY : typed;
  if (time < match.from || time > match.to + 1) {
    return `This page runs from ${timeInWords(match.from, clock)} to ${timeInWords(match.to, clock)}.`;
  }
  player.seek(time);
  return undefined;
}

/** @param {Player} player */
function connectKeys(player) {
  const actions = actionsOf(player);
  for (const { button, help, act } of actions) {
    if (button) byId(button, HTMLElement).onclick = act;
    if (help) byId("keys", HTMLElement).appendChild(create("li", "")).append(create("kbd", "", help[0]), ` ${help[1]}`);
  }
  const isTyping = (/** @type {Event} */ { target }) => target instanceof HTMLInputElement && target.type === "text";
  document.onkeydown = (event) => {
    if (event.key === "Escape" && event.target instanceof HTMLElement) event.target.blur();
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = actions.find(({ keys }) => keys.includes(key));
    if (!action || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action.act(event);
  };
  // Or Space would also press the button that has the focus.
  document.onkeyup = (event) => void (event.key === " " && !isTyping(event) && event.preventDefault());
}

/** @param {Player} player */
function connectFields(player) {
  const { match } = player;
  /** @type {(id: string, labels: string[], choose: (index: number) => unknown) => void} */
  const menu = (id, labels, choose) => {
    const select = byId(id, HTMLSelectElement);
    select.append(...labels.map((label) => new Option(label)));
    select.hidden = labels.length < 2;
    select.onchange = () => (choose(select.selectedIndex), player.show());
  };
  menu("cabinet", match.tracks.map((it) => `Cabinet ${it.cabinet}`), (index) => (player.track = match.tracks[index]));
  menu("speed", SPEEDS.map((it) => `${it}×`), (index) => (player.speed = SPEEDS[index]));
  menu("zoom", ZOOMS.map((it) => (it < 60 ? `${it} s` : `${it / 60} min`)), (index) => (player.zoom = ZOOMS[index]));

  const scrub = Object.assign(byId("scrub", HTMLInputElement), { min: match.from, max: match.to });
  scrub.oninput = () => player.seek(scrub.valueAsNumber);
  const target = byId("goto", HTMLInputElement);
  byId("goto-form", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    const complaint = goTo(player, target.value);
    if (complaint) return setText("message", complaint);
    target.value = "";
    byId("go", HTMLElement).focus();
  };
  const clock = byId("clock", HTMLInputElement);
  clock.onchange = () => {
    const [typed, isEmpty] = [parseTime(clock.value, true), clock.value.trim() === ""];
    if (typed === undefined && !isEmpty) return setText("message", "Type a time of day, such as 21:00 or 21:00:30.");
    player.clock = typed;
    player.show();
  };
}

/** @param {Player} player */
function showControls({ match, track, time, clock, speed, zoom, withGhost, isPlaying }) {
  setText("message", "");
  setText("play", isPlaying ? "Pause" : "Play");
  byId("scrub", HTMLInputElement).valueAsNumber = time;
  byId("scrub", HTMLElement).ariaValueText = timeInWords(time, clock);
  byId("cabinet", HTMLSelectElement).selectedIndex = match.tracks.indexOf(track);
  byId("speed", HTMLSelectElement).selectedIndex = SPEEDS.indexOf(speed);
  byId("zoom", HTMLSelectElement).selectedIndex = ZOOMS.indexOf(zoom);
  Object.assign(byId("ghost", HTMLElement), { hidden: !track.ghost, ariaPressed: String(withGhost) });
  const field = byId("clock", HTMLInputElement);
  if (document.activeElement !== field) field.value = clock === undefined ? "" : timeInWords(0, clock, 0);
  document.body.classList.toggle("without-pictures", !track.film);
}

const started = loadMatch().then((match) => {
  const player = new Player(match);
  connectKeys(player);
  connectFields(player);
  window.onresize = () => player.show();
  window.onhashchange = () => player.followAddress();
  player.followAddress();
  return player;
});
started.catch((error) => setText("title", `This page cannot be shown: ${error}`));
