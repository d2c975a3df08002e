// Reads RGB pictures from standard input (width, height, bytes), and prints each one's message in Base64.
const { readSync, writeSync } = require("fs");
const jsQR = require(process.argv[2]);

function read(length) {
  const bytes = Buffer.alloc(length);
  for (let done = 0, count; done < length; done += count) {
    if (!(count = readSync(0, bytes, done, length - done))) process.exit();
  }
  return bytes;
}

for (;;) {
  const size = read(8);
  const [width, height] = [size.readInt32BE(0), size.readInt32BE(4)];
  const rgb = read(3 * width * height);
  const rgba = new Uint8ClampedArray(4 * width * height);
  for (let i = 0; i < rgb.length; i++) rgba[i + Math.floor(i / 3)] = rgb[i];
  const found = jsQR(rgba, width, height, { inversionAttempts: "dontInvert" });
  writeSync(1, Buffer.from(found?.data ?? "").toString("base64") + "\n");
}
