const { spawnSync } = require("child_process");
const { readFileSync } = require("fs");

for (const call of readFileSync("calls/node", "utf8").trim().split("\n")) {
  const [program, ...args] = call.split(" ");
  spawnSync(program, args, { stdio: ["ignore", "inherit", "inherit"] });
}
