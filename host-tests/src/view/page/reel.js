// Reads what `reel.rs` wrote.

const CHAPTER_ENTRIES = 256;

/** @param {number} code */
const unzigzag = (code) => (code % 2 === 0 ? code / 2 : -(code + 1) / 2);

/** Numbers in LEB128, the signed in zigzag. */
class Numbers {
  #position = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  get isDone() {
    return this.#position >= this.bytes.length;
  }

  byte() {
    return this.bytes[this.#position++] ?? 0;
  }

  unsigned() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }

  signed() {
    return unzigzag(this.unsigned());
  }
}

/** @template Entry */
class Reel {
  /** @type {Uint8Array[]} */
  #chapters = [];
  /** @type {{number: number, entries: Entry[], source: Iterator<Entry>} | undefined} */
  #open;

  /**
   * @param {Uint8Array} bytes
   * @param {(numbers: Numbers) => Iterator<Entry>} decode
   */
  constructor(bytes, decode) {
    this.decode = decode;
    for (let at = 0; at < bytes.length; ) {
      const end = at + 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(at, true);
      this.#chapters.push(bytes.subarray(at + 4, end));
      at = end;
    }
  }

  /** @param {number} moment */
  at(moment) {
    const number = Math.floor(moment / CHAPTER_ENTRIES);
    if (this.#open?.number !== number) {
      this.#open = { number, entries: [], source: this.decode(new Numbers(this.#chapters[number])) };
    }
    const { entries, source } = this.#open;
    while (entries.length <= moment % CHAPTER_ENTRIES) entries.push(source.next().value);
    return entries[moment % CHAPTER_ENTRIES];
  }
}
