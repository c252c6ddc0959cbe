import { Command, InvalidArgumentError, Option } from "commander";
import { LANES } from "../forms/lanes";
import { messageOf, tell } from "./output";

const program = new Command("takoform");
program
  .command("host")
  .description("run a local Host and print its TAKOFORM_… settings")
  .addOption(new Option("--port <N>", "port on 127.0.0.1; 0 picks one").default(8788).argParser(parsePort))
  .option("--data <DIR>", "data folder (default: .takoform/host)")
  .addOption(new Option("--lane <L>", "serve only this lane").choices(LANES.map(({ name }) => name)))
  .option("--json", "print JSON")
  .action(async (flags) => (await import("./commands/host.js")).run(flags));

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Use a number from 0 to 65535.");
  return Number(text);
}

program.parseAsync().catch((error: unknown) => {
  tell(`Error: ${messageOf(error)}`);
  process.exitCode = 1;
});
