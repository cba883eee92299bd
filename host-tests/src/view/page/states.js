// Reads what `states.rs` wrote.

/** @typedef {Float64Array} State For each field: the number of its path, and its value. */

/** @param {Numbers} numbers */
function* decodeStates(numbers) {
  /** @type {{follower: number, value: number, change: number}[]} */
  const habits = [];
  const habitOf = (/** @type {number} */ path) => (habits[path] ??= { follower: 0, value: 0, change: 0 });
  const read = (/** @type {boolean} */ isFirst) => {
    const state = new Float64Array(2 * numbers.unsigned());
    let [before, expected] = [habitOf(0), numbers.unsigned()];
    for (let at = 0; at < state.length; at += 2) {
      let [path, surprise] = [before.follower, 0];
      if (expected-- === 0) {
        const code = numbers.unsigned();
        surprise = unzigzag(Math.floor(code / 2));
        if (code % 2 === 1) path = numbers.unsigned();
        expected = numbers.unsigned();
      }
      const habit = habitOf(path);
      const value = habit.value + (isFirst ? habit.change : 0) + surprise;
      if (isFirst) [before.follower, habit.change, habit.value] = [path, value - habit.value, value];
      [state[at], state[at + 1], before] = [path, value, habit];
    }
    return state;
  };
  while (!numbers.isDone) yield pairWith(numbers, read(true), () => read(false));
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
