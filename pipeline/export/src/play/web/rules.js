// The story's rules. A state is a Map from each variable's name to its value.
"use strict";

const SHOTS = new Map(STORY.shots.map((shot) => [shot.id, shot]));
const VARIABLES = new Map(STORY.variables.map((variable) => [variable.name, variable]));

const startState = () => new Map(STORY.variables.map(({ name, start }) => [name, start]));

// A counter's values may be given as ranges, such as "10..25".
function isAmong(value, names) {
  const covers = ([first, last]) => /^-?\d+$/.test(value) && Number(first) <= value && value <= Number(last);
  return names.some((name) => name === value || covers(name.split("..")));
}

const failures = (condition, state) =>
  Object.entries(condition).filter(([name, values]) => !isAmong(state.get(name), values)).length;
const holds = (condition, state) => failures(condition, state) === 0;

function changed(state, effects) {
  const later = new Map(state);
  const within = (number, [first, last]) => Math.max(first, Math.min(last, number));
  for (const { variable, to, by } of effects) {
    const [{ values, range }, value] = [VARIABLES.get(variable), later.get(variable)];
    const stepped = range ? within(Number(value) + by, range) : values[within(values.indexOf(value) + by, [0, values.length - 1])];
    later.set(variable, to ?? String(stepped));
  }
  return later;
}

function variantFor(shot, state) {
  return shot.variants.reduce((best, other) => (failures(other.if, state) < failures(best.if, state) ? other : best));
}

// The ways on from a shot that began in `state`. `usual` is taken when the time runs out, or at once if nothing is
// offered. An offer that is closed has no `shot`.
function waysOn(shot, state) {
  const later = changed(state, shot.changes);
  const exit = ({ words, to, then }) => ({ words, shot: SHOTS.get(to), state: changed(later, then) });
  const open = new Map(shot.choices.filter((choice) => holds(choice.if, later)).map((choice) => [choice, exit(choice)]));
  const first = (test) => open.get([...open.keys()].find(test));
  const unasked = first((it) => !it.words && !it.default) ?? (first((it) => it.words) ? null : first(() => true));
  if (unasked) return { offers: [], usual: unasked };
  if (open.size === 0) return { offers: [], usual: shot.next === null ? null : exit({ words: "", to: shot.next, then: [] }) };
  const offers = [];
  for (const choice of shot.choices.filter((it) => it.words)) {
    const isAlike = (other) => other.words === choice.words;
    if (open.has(choice)) offers.push(open.get(choice));
    else if (choice.shown && !first(isAlike) && !offers.some(isAlike)) offers.push({ words: choice.words });
  }
  return { offers, usual: first((it) => it.words && it.default) ?? first((it) => !it.words) ?? first(() => true) };
}

// Of the lines that fit the state, a new one comes first, and of those the one that names the most variables. Once all
// have been said the oldest comes back, but never the character's very last line. `said` holds ids, the latest last.
function chooseLine(lines, state, said) {
  const lastOf = (character) => said.findLast((id) => STORY.library.some((it) => it.id === id && it.character === character));
  const last = lines.length > 0 && lastOf(lines[0].character);
  const fitting = lines.filter((line) => holds(line.if, state) && line.id !== last);
  const named = (line) => Object.keys(line.if).length;
  const [chosen] = fitting.sort((a, b) => said.indexOf(a.id) - said.indexOf(b.id) || named(b) - named(a));
  if (chosen) said.splice(0, said.length, ...said.filter((id) => id !== chosen.id), chosen.id);
  return chosen;
}

// What is said in a shot that begins in `state`. The library's lines among it are added to `said`.
function conversation(shot, state, said) {
  return (shot.conversation ?? []).filter((line) => holds(line.if, state)).flatMap((line) => {
    if (!line.library) return [line];
    const chosen = chooseLine(STORY.library.filter(({ id }) => id in line.library), state, said);
    return chosen ? [{ speaker: line.speaker, words: chosen.words, ...line.library[chosen.id] }] : [];
  });
}
