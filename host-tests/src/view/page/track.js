// One cabinet's moments; see `track.rs`. A moment is an index into its lists.

/** @typedef {[x: number, y: number, top: number]} Spot */

/** @param {number[]} steps */
function sums(steps) {
  let sum = 0;
  return steps.map((step) => (sum += step));
}

class Track {
  /**
   * @param {any} facts
   * @param {Uint8Array[]} reels
   * @param {Reel<State>} confirmed
   * @param {number} period
   */
  constructor(facts, reels, confirmed, period) {
    this.confirmed = confirmed;
    this.period = period;
    /** @type {number | null} Null for a capture. */
    this.cabinet = facts.cabinet;
    /** @type {(number | null)[]} */
    this.owners = facts.owners;
    /** @type {[moment: number, captions: [string, string]][]} */
    this.captions = facts.captions;
    /** @type {Map<number, number>} */
    this.ends = new Map(facts.ends);
    this.times = sums(facts.times);
    this.frames = sums(facts.frames);
    /** @type {[moment: number, bits: number | null][][]} */
    this.inputs = facts.inputs;
    /** @type {number[]} */
    this.guessed = facts.guessed;
    /** @type {number[]} */
    this.corrected = facts.corrected;
    /** @type {number[]} */
    this.repeats = facts.repeats;
    /** @type {number[]} */
    this.misses = facts.misses;
    this.film = facts.reels ? new Reel(reels[facts.reels[0]], decodeFilm) : undefined;
    this.shown = facts.reels ? new Reel(reels[facts.reels[1]], decodePatches) : undefined;
    this.states = sums(facts.states);
    this.ghost = facts.ghost
      ? {
          /** @type {string} */
          name: facts.ghost.name,
          /** @type {(Spot | null)[][]} */
          places: facts.ghost.places,
          film: new Reel(reels[facts.ghost.reel], decodeFilm),
        }
      : undefined;
  }

  /**
   * The last moment that began by `time`, or -1.
   * @param {number} time
   */
  lastBy(time) {
    return lastWhere(this.times.length, (moment) => this.times[moment] <= time);
  }

  /**
   * The moment on show at `time`, if any.
   * @param {number} time
   */
  momentAt(time) {
    const moment = this.lastBy(time);
    if (moment >= 0 && time < (this.ends.get(moment) ?? Infinity)) return moment;
    // A match begins with a state that has no inputs, and so no moment.
    return this.times[moment + 1] - time <= 2 * this.period ? moment + 1 : undefined;
  }

  /** @param {number} moment */
  endOf(moment) {
    return this.ends.get(moment) ?? this.times[moment + 1] ?? this.times[moment] + this.period;
  }

  /**
   * @param {number} seat
   * @param {number} moment
   */
  input(seat, moment) {
    const changes = this.inputs[seat];
    return changes[lastWhere(changes.length, (index) => changes[index][0] <= moment)]?.[1] ?? 0;
  }

  /**
   * The confirmed state and the one that was shown, if it is known.
   * @param {number} moment
   * @returns {[State, State | undefined] | undefined}
   */
  statesAt(moment) {
    if (!this.shown) return undefined;
    const [left, patch] = [this.confirmed.at(this.states[moment]), this.shown.at(moment)];
    return [left, this.film?.at(moment)[1] && (patch.fields > 0 ? stateLike(left, patch) : left)];
  }

  /** @param {number} moment */
  captionsAt(moment) {
    return this.captions[lastWhere(this.captions.length, (index) => this.captions[index][0] <= moment)]?.[1];
  }

  /**
   * When `frame` was shown; of several such times, the nearest to `time`.
   * @param {number} frame
   * @param {number} time
   */
  timeOfFrame(frame, time) {
    const { frames, times } = this;
    // A cabinet may run a few frames between two pictures.
    const reaches = (/** @type {number} */ at) =>
      frames[at] === frame ? frames[at - 1] !== frame : frames[at] > frame && frames[at - 1] < frame && !this.ends.has(at - 1);
    const found = times.filter((_, at) => reaches(at));
    return found.sort((a, b) => Math.abs(a - time) - Math.abs(b - time)).at(0);
  }

  /**
   * The next time, in `direction`, at which the two pictures begin to differ.
   * @param {number} time
   * @param {1 | -1} direction
   */
  nextDifference(time, direction) {
    const first = direction > 0 ? this.lastBy(time) + 1 : this.lastBy(time - 1);
    for (let at = first; at >= 0 && at < this.misses.length; at += direction) {
      if (this.misses[at] > 0 && !(this.misses[at - 1] > 0)) return this.times[at];
    }
    return undefined;
  }

  /** The time at which the most pixels differ. */
  largestMiss() {
    const worst = this.misses.reduce((best, miss, at) => (miss > this.misses[best] ? at : best), 0);
    return this.misses[worst] > 0 ? this.times[worst] : undefined;
  }
}
