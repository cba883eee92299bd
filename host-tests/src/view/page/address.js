// The place and the view, kept after the `#` of the page's address.

/** Browsers refuse to have their history changed much more often. */
const ADDRESS_INTERVAL = 200;

class Address {
  #wanted = "";
  /** @type {number | undefined} */
  #cooling;

  static read() {
    return new URLSearchParams(location.hash.slice(1));
  }

  /** @param {Record<string, string | number | undefined>} settings Those that are undefined are left out. */
  write(settings) {
    const given = Object.entries(settings).filter(([, value]) => value !== undefined);
    const escape = (/** @type {unknown} */ value) =>
      encodeURIComponent(String(value)).replaceAll("%3A", ":").replaceAll("%2C", ",");
    this.#wanted = `#${given.map(([name, value]) => `${name}=${escape(value)}`).join("&")}`;
    if (this.#cooling === undefined) this.#flush();
  }

  #flush() {
    this.#cooling = undefined;
    if (this.#wanted === "") return;
    if (location.hash !== this.#wanted) history.replaceState(null, "", this.#wanted);
    this.#wanted = "";
    this.#cooling = setTimeout(() => this.#flush(), ADDRESS_INTERVAL);
  }
}
