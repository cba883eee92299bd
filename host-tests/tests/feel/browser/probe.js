// A reader's hands and eyes, for the scripts in `mod.rs`.

/** @param {string} id */
const click = (id) => byId(id, HTMLElement).click();
/** @param {string} id */
const text = (id) => byId(id, HTMLElement).textContent;
/**
 * Returns whether the browser would go on to do what the key usually does.
 * @param {string} key
 */
const press = (key, shiftKey = false) =>
  document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey, bubbles: true, cancelable: true }));
const position = () => byId("scrub", HTMLInputElement).valueAsNumber;
/** The address, once it has caught up. */
const address = () => new Promise((done) => setTimeout(() => done(location.hash), 2 * ADDRESS_INTERVAL));

/**
 * @param {string} id
 * @param {string} value
 */
function type(id, value) {
  const field = Object.assign(byId(id, HTMLInputElement), { value });
  field.dispatchEvent(new Event("change"));
  field.form?.requestSubmit();
}

/** The paths of the marked leaves. */
const marked = () => [...document.querySelectorAll("#tree div.differs")].map((leaf) => leaf.getAttribute("title"));

/** @param {number} time */
function scrub(time) {
  const slider = byId("scrub", HTMLInputElement);
  slider.valueAsNumber = time;
  slider.dispatchEvent(new Event("input"));
}

/** @param {number} count */
async function repaints(count) {
  for (let done = 0; done < count; done++) await new Promise(requestAnimationFrame);
}

/**
 * @param {string} id A canvas, whose pixels are hashed.
 * @param {number} [rows] Only so many, from the top.
 */
function pixels(id, rows) {
  const canvas = byId(id, HTMLCanvasElement);
  // Reading the same canvas twice would draw a warning on the console.
  const { width, height } = canvas;
  const copy = penOf(Object.assign(document.createElement("canvas"), { width, height }));
  copy.drawImage(canvas, 0, 0);
  const { data } = copy.getImageData(0, 0, width, rows ?? height);
  return data.reduce((hash, byte) => (Math.imul(hash, 31) + byte) >>> 0, 0);
}

/** @param {(player: Player) => Promise<unknown>} script Its result goes to the console. */
async function answer(script) {
  const result = await started.then(script).catch((error) => `failed: ${error.stack}`);
  console.log(`<answer>${JSON.stringify(result)}</answer>`);
  window.close();
}
