// Runs each entry point of each tree in one process, which is quicker than starting one.
// Each is reached through a link of its own, and links are preserved, so that no module is shared.

import fs from "node:fs";

const [count, setting, ...entries] = process.argv.slice(2);
let tree;
process.on("unhandledRejection", (error) => fs.writeFileSync(`${tree}.err`, String(error)));
for (tree = 0; tree < Number(count); tree++) {
  const lines = [];
  console.log = (...values) => lines.push(`${values.map(String).join(" ")}\n`);
  for (const entry of entries.filter((entry) => fs.existsSync(`${tree}/src/${entry}.js`))) {
    fs.symlinkSync(`${tree}`, `${tree}-${entry}`);
    delete process.env[setting];
    try {
      await import(`./${tree}-${entry}/src/${entry}.js`);
      await new Promise(setImmediate);
      console.log("--");
    } catch (error) {
      fs.writeFileSync(`${tree}.err`, String(error));
    }
  }
  fs.writeFileSync(`${tree}.out`, lines.join(""));
}
