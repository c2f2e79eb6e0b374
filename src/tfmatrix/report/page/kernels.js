
// The table of ops by environment.

const PLACES = { device: "✓ device", "host-memory": "◐ host memory", cpu: "– CPU" };

const FAULTS = ["crashed", "timeout", "failed", "flaky", "known"];

function findingsOf(inventory) {
  const found = new Map();
  const add = (op, text) => found.set(op, [...(found.get(op) ?? []), text]);
  for (const op of inventory.duplicates) add(op, "duplicate registration");
  for (const { op, dtype, registry, placer } of inventory.disagreements) {
    add(op, `${dtype}: the registry says ${registry}, the placer ${placer}`);
  }
  return found;
}

/** The dtypes of an op for each place that has any, or null where the build does not know it. */
function placesOf(inventory, op) {
  if (!Object.hasOwn(inventory.ops, op)) return null;
  const dtypes = Object.keys(inventory.ops[op]).sort();
  return Object.keys(PLACES)
    .map((place) => [place, dtypes.filter((dtype) => inventory.ops[op][dtype] === place)])
    .filter(([, some]) => some.length);
}

/** What running the op gave, with a link to one of the cases that say so. */
function outcomeLine(column, [status, words, variants, id]) {
  const sign = element("span", { "aria-hidden": "true" }, INDEX.signs[status]);
  return element("div", { class: "outcome" }, [
    element("span", { class: "quiet" }, "when run: "),
    element("a", { href: cellLink(column, id), class: `status ${status}` }, sign, ` ${words}`),
    ` ${variants.filter((variant) => variant !== "*").join(", ")}`,
  ]);
}

/** For a build with several backends of its own: those that lack the op, and what it runs as. */
function backendLines({ backends, runs_as: runsAs, ops }, op) {
  if (!Object.hasOwn(ops, op) || Object.hasOwn(ops[op], "*")) return [];
  const lacking = backends.filter((name) => !Object.hasOwn(ops[op], name));
  const texts = [
    lacking.length && `no kernel on ${lacking.join(", ")}`,
    Object.hasOwn(runsAs, op) && `runs as ${runsAs[op].join(", ")}`,
  ];
  return texts.filter(Boolean).map((text) => element("div", { class: "quiet" }, text));
}

function opCell(places, outcomes, findings = []) {
  const line = (kind, label, text) =>
    element("div", { class: kind }, element("span", { class: "status" }, label), " ", text);
  const lines = places?.map(([place, dtypes]) =>
    line(place, PLACES[place], dtypes.filter((dtype) => dtype !== "*").join(", ")),
  );
  const nothing = places ? "no kernel on any device" : "unknown to this build";
  return element("td", {}, [
    lines?.length ? lines : element("span", { class: "quiet" }, nothing),
    outcomes,
    findings.map((text) => line("failed", "! finding", text)),
  ]);
}

async function kernelTable() {
  const table = byId("ops");
  const numbers = [...INDEX.columns.keys()].filter((number) => INDEX.columns[number].inventory);
  const inventories = await Promise.all(numbers.map((number) => unpacked(`inventory-${number}`)));
  const findings = inventories.map(findingsOf);
  const names = [...new Set(inventories.flatMap((inventory) => Object.keys(inventory.ops)))].sort();
  const ops = names.map((name) => {
    const places = inventories.map((inventory) => placesOf(inventory, name));
    const dtypes = new Set(places.flatMap((each) => each ?? []).flatMap(([, some]) => some));
    return { name, places, text: [name, ...dtypes].join(" ").toLowerCase() };
  });
  const lowerCaseNames = new Set(names.map((name) => name.toLowerCase()));
  const outcomesOf = ({ outcomes }, op) => (Object.hasOwn(outcomes, op) ? outcomes[op] : []);
  const outcomeLines = (at, op) => [
    ...backendLines(inventories[at], op),
    ...outcomesOf(inventories[at], op).map((it) => outcomeLine(INDEX.columns[numbers[at]], it)),
  ];
  const hasFault = (op) =>
    inventories.some((each) => outcomesOf(each, op).some(([status]) => FAULTS.includes(status)));
  const rowOf = ({ name, places }) =>
    element("tr", {}, [
      element("th", { scope: "row" }, name),
      places.map((each, at) => opCell(each, outcomeLines(at, name), findings[at].get(name))),
    ]);
  const pager = new Pager(table, "ops", (page) => page.map(rowOf));
  // A build without an accelerator, or without dtypes, differs from the others in every op.
  const hasDevice = inventories.map((each) => Boolean(each.device_type) && !each.backends.length);
  const isCompared = (_, column) => hasDevice[column] || hasDevice.filter(Boolean).length < 2;
  const draw = () => {
    const terms = searchTerms(byId("op-search").value);
    // Of two ops either is wanted. Any other word must be there too.
    const named = terms.filter(({ text }) => lowerCaseNames.has(text));
    const others = terms.filter((term) => !named.includes(term));
    const [differ, onlyFindings] = ["op-differ", "op-findings"].map((id) => byId(id).checked);
    const kept = ops.filter(
      ({ name, places, text }) =>
        others.every(({ isIn }) => isIn(text)) &&
        (!named.length || named.some(({ isIn }) => isIn(text))) &&
        (!differ || new Set(places.filter(isCompared).map(asText)).size > 1) &&
        (!byId("op-faults").checked || hasFault(name)) &&
        (!onlyFindings || findings.some((found) => found.has(name))),
    );
    // MatMul comes before BatchMatMul for one who typed it.
    const isExact = (op) => named.some(({ text }) => text === op.name.toLowerCase());
    pager.show([...kept.filter(isExact), ...kept.filter((op) => !isExact(op))], ops.length);
  };
  const heads = ["Op", ...numbers.map((number) => INDEX.columns[number].inventory)];
  table.tHead.append(element("tr", {}, heads.map((name) => element("th", { scope: "col" }, name))));
  return { draw, names };
}
