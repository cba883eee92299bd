// Runs a runner's WebAssembly module under Node, with the functions that its wasm.rs imports.
const fs = require("node:fs");

const bytes = (address, length) =>
  Buffer.from(instance.exports.memory.buffer, address >>> 0, length >>> 0);

const orFailure = (call) => (...given) => {
  try {
    return call(...given);
  } catch {
    return -1;
  }
};

const host = {
  open: orFailure((name, length, create) => fs.openSync(bytes(name, length), create ? "w" : "r")),
  read_at: orFailure((file, offset, buffer, length) =>
    fs.readSync(file, bytes(buffer, length), 0, length, offset >>> 0),
  ),
  write_all: orFailure((file, from, length) => fs.writeFileSync(file, bytes(from, length)) ?? 0),
  finish: (status) => process.exit(status),
};

const program = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
const instance = new WebAssembly.Instance(program, { host });
try {
  instance.exports.tickstep_runner_main();
} catch (trap) {
  fs.writeFileSync("crash", `it trapped, perhaps for lack of stack: ${trap.message}`);
  process.exit(1);
}
