#!/usr/bin/env node
// Starts the native program that has this file's name. The hook never comes through here:
// `maisecrets install` registers the native program itself.
"use strict";

const { spawnSync } = require("node:child_process");
const { signals } = require("node:os").constants;
const { basename } = require("node:path");

const name = basename(__filename, ".js");
const native = `maisecrets-${process.platform}-${process.arch}`;
const ending = process.platform === "win32" ? ".exe" : "";

/** @returns {number} The exit code. */
function run() {
  let program;
  try {
    program = require.resolve(`${native}/bin/${name}${ending}`);
  } catch {
    console.error(
      `${name}: the package ${native} is missing. Install it too, and do not use --omit=optional.`,
    );
    return 1;
  }
  const { error, signal, status } = spawnSync(program, process.argv.slice(2), {
    stdio: "inherit",
  });
  if (error) console.error(`${name}: ${error.message}`);
  return signal ? 128 + signals[signal] : (status ?? 1);
}

process.exitCode = run();
