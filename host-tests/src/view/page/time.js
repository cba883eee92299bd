// Times as people write them: from the first frame or, once that has a time of day, by the clock.

const DAY = 86_400_000;

/**
 * @param {number} time
 * @param {number | undefined} clock The time of day at the first frame.
 * @param {number} decimals
 */
function timeInWords(time, clock, decimals = 1) {
  const whole = Math.round(clock === undefined ? time : (time + clock) % DAY);
  const two = (/** @type {number} */ part) => String(Math.floor(part) % 60).padStart(2, "0");
  const hours = Math.floor(whole / 3_600_000);
  const front = clock !== undefined || hours > 0 ? `${hours}:${two(whole / 60_000)}` : Math.floor(whole / 60_000);
  const fraction = String(whole % 1000).padStart(3, "0").slice(0, decimals);
  return `${front}:${two(whole / 1000)}${fraction && "."}${fraction}`;
}

/** @param {number} length */
function lengthInWords(length) {
  const seconds = Math.round(length / 1000);
  if (length < 100_000) return `${(length / 1000).toFixed(1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

/**
 * Reads `75.5`, `1:15.5` or `0:01:15.5`. In a time of day the hours come first, as in `21:15`.
 * @param {string} text
 * @param {boolean} ofDay
 */
function parseTime(text, ofDay) {
  const found = /^(\d+(?::\d+){0,2}(?:[.,]\d+)?)\s*s?$/.exec(text.trim());
  const parts = found?.[1].replace(",", ".").split(":").map(Number) ?? [];
  if (parts.length < (ofDay ? 2 : 1) || parts.slice(1).some((part) => part >= 60)) return undefined;
  if (ofDay && parts.length === 2) parts.push(0);
  const time = Math.round(1000 * parts.reduce((sum, part) => 60 * sum + part));
  return ofDay && time >= DAY ? undefined : time;
}
