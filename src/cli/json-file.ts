import { readFileSync } from "node:fs";
import { messageOf } from "./output";

export function readJsonFile<T>(file: string): T {
  const text = readFileSync(file, "utf8");
  try {
    return JSON.parse(text.replace(/^\uFEFF/, "")) as T;
  } catch (error) {
    throw new Error(`${file} is not valid JSON (${messageOf(error)}). Correct it.`);
  }
}
