// Reads what `states.rs` wrote.

/** @typedef {Float64Array} State For each field: the number of its path, and its value. */

/** @typedef {{follower: number, value: number, change: number}[]} Habits By path. */
/** @typedef {{fields: number, surprises: Map<number, [change: number, path?: number]>}} Patch */

const LARGEST_CHANGE = 2 ** 21;

/** @type {(habits: Habits, path: number) => Habits[0]} */
const habitOf = (habits, path) => (habits[path] ??= { follower: 0, value: 0, change: 0 });

/**
 * @param {Numbers} numbers
 * @returns {Generator<Patch>}
 */
function* decodePatches(numbers) {
  while (!numbers.isDone) {
    const [fields, surprises] = [numbers.unsigned(), new Map()];
    for (let at = numbers.unsigned(); at < fields; at += 1 + numbers.unsigned()) {
      const code = numbers.unsigned();
      surprises.set(at, [unzigzag(Math.floor(code / 2)), code % 2 === 1 ? numbers.unsigned() : undefined]);
    }
    yield { fields, surprises };
  }
}

/**
 * @param {Patch} patch
 * @param {Habits} habits They learn from it.
 */
function applyPatch({ fields, surprises }, habits) {
  const state = new Float64Array(2 * fields);
  for (let at = 0, before = habitOf(habits, 0); at < fields; at++) {
    const surprise = surprises.get(at);
    const path = (before.follower = surprise?.[1] ?? before.follower);
    const habit = (before = habitOf(habits, path));
    const change = habit.change + (surprise?.[0] ?? 0);
    habit.change = Math.abs(change) > LARGEST_CHANGE ? 0 : change;
    state[2 * at] = path;
    state[2 * at + 1] = habit.value += change;
  }
  return state;
}

/** @param {Numbers} numbers */
function* decodeStates(numbers) {
  /** @type {Habits} */
  const habits = [];
  for (const patch of decodePatches(numbers)) yield applyPatch(patch, habits);
}

/**
 * @param {State} model
 * @param {Patch} patch
 */
function stateLike(model, patch) {
  /** @type {Habits} */
  const habits = [];
  for (let at = 0; at < model.length; at += 2) {
    habitOf(habits, model[at]).value = model[at + 1];
    habitOf(habits, model[at - 2] ?? 0).follower = model[at];
  }
  return applyPatch(patch, habits);
}

/**
 * @typedef {object} Field
 * @property {string} path
 * @property {string} name
 * @property {[string?, string?]} values Left and right, where it is a leaf.
 * @property {Field[]} members
 * @property {boolean} differs It or a member does.
 */

/**
 * Both states as one tree.
 * @param {Match} match
 * @param {[State, State | undefined]} states
 * @returns {Field}
 */
function fieldsOf({ vocabulary: [paths, texts], marked }, [left, right]) {
  /** @type {Map<number, Field>} */
  const fields = new Map([[0, { path: "", name: "state", values: [], members: [], differs: false }]]);
  /** @type {(number: number) => Field} */
  const fieldAt = (number) => {
    let field = fields.get(number);
    if (!field) {
      const [above, step] = [fieldAt(paths[number - 1][0]), paths[number - 1][1]];
      const name = step.replace(/^\./, "");
      field = { path: above.path ? above.path + step : name, name, values: [], members: [], differs: false };
      fields.set(number, field);
      above.members.push(field);
    }
    return field;
  };
  [left, right ?? left].forEach((state, side) => {
    for (let at = 0; at < state.length; at += 2) {
      const value = state[at + 1];
      fieldAt(state[at]).values[side] = value % 2 === 0 ? String(value / 2) : texts[(value - 1) / 2];
    }
  });
  for (const field of [...fields.values()].reverse()) {
    // Where a capture lacks the faulty state, the fields that it names later stand in.
    const isMarked = right === undefined && marked.includes(field.path);
    field.differs = isMarked || field.values[0] !== field.values[1] || field.members.some((it) => it.differs);
  }
  return fieldAt(0);
}
