// The story's rules. A state is a Map from each variable's name to its value.
"use strict";

const SHOTS = new Map(STORY.shots.map((shot) => [shot.id, shot]));
const VARIABLES = new Map(STORY.variables.map((variable) => [variable.name, variable]));

const startState = () => new Map(STORY.variables.map(({ name, start }) => [name, start]));

const failures = (condition, state) =>
  Object.entries(condition).filter(([name, values]) => !values.includes(state.get(name))).length;

function changed(state, effects) {
  const later = new Map(state);
  for (const { variable, to, by } of effects) {
    const { values } = VARIABLES.get(variable);
    const stepped = Math.max(0, Math.min(values.length - 1, values.indexOf(later.get(variable)) + by));
    later.set(variable, to ?? values[stepped]);
  }
  return later;
}

function variantFor(shot, state) {
  return shot.variants.reduce((best, other) => (failures(other.if, state) < failures(best.if, state) ? other : best));
}

// The ways on from a shot that began in `state`. One without words is taken unasked.
function exits(shot, state) {
  const later = changed(state, shot.changes);
  const open = shot.choices.filter((choice) => failures(choice.if, later) === 0);
  const unasked = open.find((choice) => !choice.words);
  const next = shot.next === null ? [] : [{ words: "", to: shot.next, then: [] }];
  const taken = unasked ? [unasked] : [...open, ...next];
  return taken.map(({ words, to, then }) => ({ words, shot: SHOTS.get(to), state: changed(later, then) }));
}
