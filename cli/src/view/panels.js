
// The panels of the chosen character at the chosen frame. Names only ever become text nodes.

const MAX_ROWS = 200;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function fillList(id, items, toRow, ifEmpty) {
  const rows = items.slice(0, MAX_ROWS).map(toRow);
  if (items.length > MAX_ROWS) rows.push(element("li", "empty", `and ${items.length - MAX_ROWS} more`));
  byId(id).replaceChildren(...(rows.length ? rows : [element("li", "empty", ifEmpty)]));
}

/** Of a list that is sorted by its items' first numbers: the last item up to the chosen frame. */
const latest = (list) => list[countWhile(list, ([frame]) => frame <= view.frame) - 1];

function recordsOf({ records }, frame) {
  const [from, to] = [frame - 1, frame].map((last) => countWhile(records, (it) => it[0] <= last));
  return records.slice(from, to).map(([, ...rest]) => {
    const [tone, sentence, state, note] = rest.map((text) => data.texts[text]);
    return { tone, sentence, state, note };
  });
}

const parentOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

function showStates(character, records) {
  const notes = new Map(records.filter((it) => it.note).map((it) => [it.state, it]));
  const isOpen = (stay) => stay && (stay[1] === null || stay[1] > view.frame);
  let states = character.states.map(({ path, stays }) => ({ path: data.texts[path], stay: latest(stays) }));
  // The top of a parallel tree has no stay of its own.
  const active = new Set([""]);
  for (let { path } of states.filter((state) => isOpen(state.stay))) {
    for (; !active.has(path); path = parentOf(path)) active.add(path);
  }
  // A large tree shows what is around its active path, or else that path alone.
  for (const isNear of [({ path }) => active.has(parentOf(path)), ({ path }) => active.has(path)]) {
    if (states.length > MAX_ROWS) states = states.filter(isNear);
  }
  const toRow = ({ path, stay }) => {
    const noted = notes.get(path);
    const note = [noted?.note, isOpen(stay) && `since ${stay[0]}`].filter(Boolean).join(", ");
    const names = path.split("/");
    const tone = active.has(path) ? "active" : (noted?.tone ?? "");
    const row = element("li", tone, element("span", "name", names.at(-1)), element("span", "note", note));
    row.style.paddingLeft = `${6 + 16 * Math.min(names.length - 1, 12)}px`;
    return row;
  };
  fillList("states", states, toRow, "It has no states.");
}

function showVariables({ variables }) {
  const toRow = ({ name, values }) => {
    const [since, value] = latest(values) ?? [];
    const shown = element("span", "value", data.texts[value] ?? "?");
    return element("li", since === view.frame ? "changed" : "", element("span", "name", name), shown);
  };
  fillList("variables", variables, toRow, "It has none.");
}

function timeAt(frame) {
  const after = countWhile(data.times, ([known]) => known <= frame);
  const [from, start] = data.times[after - 1] ?? [frame, 0];
  const [to, end] = data.times[after] ?? [from + 1, start];
  return start + ((end - start) * (frame - from)) / (to - from);
}

function showPanels() {
  byId("scrubber").value = view.frame;
  if (document.activeElement !== byId("frame")) byId("frame").value = view.frame;
  byId("time").textContent = `${timeAt(view.frame).toFixed(3)} s`;
  const character = data.characters[view.character];
  if (!character) return;

  const moved = character.moves[countWhile(character.moves, (frame) => frame <= view.frame) - 1];
  const isReason = ({ tone }) => ["move", "refusal", "cause"].includes(tone);
  const reasons = moved === undefined ? [] : recordsOf(character, moved).filter(isReason);
  const records = recordsOf(character, view.frame);
  const toRow = ({ tone, sentence }) => element("li", tone, sentence);
  byId("character").textContent = character.name;
  byId("move").textContent = moved === undefined ? "Why" : `Why: the last move, at frame ${moved}`;
  byId("now").textContent = `Frame ${view.frame}`;
  showStates(character, [...reasons, ...records]);
  showVariables(character);
  fillList("reasons", reasons, toRow, moved === undefined ? "It has not moved yet." : "It was started or told to.");
  fillList("records", records.filter((it) => moved !== view.frame || !isReason(it)), toRow, "Nothing happened.");
}
