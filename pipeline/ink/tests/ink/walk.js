// Compiles a script with inkjs, and prints what is shown along each of its paths as one line of JSON.
// Usage: walk.js SCRIPT MOST_STEPS
const fs = require("fs");
const path = require("path");
const { Compiler, CompilerOptions } = require("inkjs/full");

const [script, most] = process.argv.slice(2);
const read = (file) => fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "");
const files = { ResolveInkFilename: (name) => path.resolve(path.dirname(script), name), LoadInkFileContents: read };
const errors = [];
const onError = (message) => /WARNING|TODO/.test(message) || errors.push(message);
const tidy = (text) => text.trim().replace(/\s+/g, " ");
let story;
try {
  story = new Compiler(read(script), new CompilerOptions(script, [], false, onError, files)).Compile();
} catch (error) {
  console.error(errors.join("\n") || error.message);
  process.exit(1);
}
story.onError = onError;

// The paths are walked breadth first, so that all the short ones come before the limit does.
const waiting = [{ path: [], state: story.state.ToJson() }];
const steps = [];
while (waiting.length > 0 && steps.length < Number(most)) {
  const { path, state } = waiting.shift();
  story.state.LoadJson(state);
  if (path.length > 0) story.ChooseChoiceIndex(path.at(-1));
  const lines = [];
  while (story.canContinue) lines.push(tidy(story.Continue()));
  const choices = story.currentChoices.map((choice) => tidy(choice.text));
  const names = [...story.variablesState._globalVariables.keys()];
  const variables = Object.fromEntries(names.map((name) => [name, String(story.variablesState[name])]));
  steps.push({ path, lines: lines.filter(Boolean), choices, variables });
  const here = story.state.ToJson();
  const onward = choices.map((_, at) => ({ path: [...path, at], state: here }));
  // A script with too many paths is also followed deep, by a fixed pattern of choices.
  const isDeep = onward.length > 0 && steps.length > most / 2;
  if (isDeep) waiting.unshift(onward[(steps.length * 7919) % 10007 % onward.length]);
  else waiting.push(...onward);
}
console.log(JSON.stringify({ steps, is_whole: waiting.length === 0 && steps.length <= most / 2 }));
