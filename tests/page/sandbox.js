// A folder with a new world, and the binary that `CELLSTREAM` names.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";

const binary = resolve(process.env.CELLSTREAM ?? "../../target/debug/cellstream");

export const folder = mkdtempSync(join(tmpdir(), "cellstream-page-"));
after(() => rmSync(folder, { recursive: true }));

/** @param {string} line */
export const run = (line) => execFileSync(binary, line.split(" "), { cwd: folder });

run("new village");
