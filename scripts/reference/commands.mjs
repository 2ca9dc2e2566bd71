// docs/cli.md, from the definitions of the commands.
import { Command } from "commander";
import { definer } from "../../dist/src/cli/define.js";
import { GROUPS } from "../../dist/src/cli/groups/list.js";
import { code, table } from "./markdown.mjs";

const sentence = (text) => text.replace(/^./, (first) => first.toUpperCase());

function optionRows(command, options) {
  const help = command.createHelp();
  const cells = (option) => [code(option.flags), help.optionDescription(option).replaceAll("<", "&lt;")];
  return options
    .filter(({ hidden }) => !hidden)
    .map((option) => cells(option).map((cell) => cell.replaceAll("|", "\\|")));
}

const groups = GROUPS.map(({ heading, defineCommands }) => {
  const program = new Command("shakedown");
  defineCommands(definer(program, () => {}));
  return { heading: heading.replace(/:$/, ""), commands: program.commands };
});

const all = groups.flatMap(({ commands }) => commands);
const isCommon = ({ flags }) => all.every(({ options }) => options.some((one) => one.flags === flags));
const optionsOf = (command, options) => table(["Flag", "Meaning"], optionRows(command, options));

function sectionOf(command) {
  const own = command.options.filter((option) => !isCommon(option));
  return [
    `### ${command.name()}`,
    `${code(`shakedown ${command.name()} ${command.usage()}`)}\n\n${sentence(command.description())}.`,
    ...(own.length > 0 ? [optionsOf(command, own)] : []),
  ];
}

export const page = `${[
  "# Commands",
  "Made from their definitions by `npm run reference`. `shakedown COMMAND --help` prints the same.",
  "A server's own command line goes after `--`. Exit codes: 0 passed, 1 errors found or a regression reproduced, 2 bad input or no\napproval, 3 inconclusive. Every command takes these:",
  optionsOf(all[0], all[0].options.filter(isCommon)),
  ...groups.flatMap(({ heading, commands }) => [`## ${heading}`, ...commands.flatMap(sectionOf)]),
].join("\n\n")}\n`;
