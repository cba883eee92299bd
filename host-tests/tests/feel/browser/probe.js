// A reader's hands and eyes, for the scripts in `main.rs`.

/** @param {string} id */
const click = (id) => byId(id, HTMLElement).click();
/** @param {string} id */
const text = (id) => byId(id, HTMLElement).textContent;
/** @param {string} key */
const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const position = () => byId("scrub", HTMLInputElement).valueAsNumber;
/** The paths of the marked leaves. */
const marked = () => [...document.querySelectorAll("#tree div.differs")].map((leaf) => leaf.getAttribute("title"));

/** @param {number} moment */
function scrub(moment) {
  const slider = byId("scrub", HTMLInputElement);
  slider.valueAsNumber = moment;
  slider.dispatchEvent(new Event("input"));
}

/** @param {number} count */
async function repaints(count) {
  for (let done = 0; done < count; done++) await new Promise(requestAnimationFrame);
}

/** @param {string} id A canvas, whose pixels are hashed. */
function pixels(id) {
  const canvas = byId(id, HTMLCanvasElement);
  // Reading the same canvas twice would draw a warning on the console.
  const { width, height } = canvas;
  const copy = penOf(Object.assign(document.createElement("canvas"), { width, height }));
  copy.drawImage(canvas, 0, 0);
  const { data } = copy.getImageData(0, 0, width, height);
  return data.reduce((hash, byte) => (Math.imul(hash, 31) + byte) >>> 0, 0);
}

/** @param {(player: Player) => Promise<unknown>} script Its result goes to the console. */
async function answer(script) {
  const result = await started.then(script).catch((error) => `failed: ${error.stack}`);
  console.log(`<answer>${JSON.stringify(result)}</answer>`);
  window.close();
}
