// Folds a method's steps into a tree. A group holds steps that run one after another, so
// folding never makes a cycle. A leaf has one step and no children.

const MAX_CHILDREN = 40;
const MAX_FIRST_SHOWN = 60;

/** As in ["encoder", "layer", "0"] for "/encoder/layer.0/MatMul". */
function scopeOf(step) {
  return step.source.split(", ")[0].split(/[/.]/).filter(Boolean).slice(0, -1);
}

function splitRuns(steps, keyOf) {
  const runs = [];
  for (const step of steps) {
    const key = keyOf(step);
    if (key !== undefined && runs.at(-1)?.key === key) runs.at(-1).steps.push(step);
    else runs.push({ key, steps: [step] });
  }
  return runs;
}

function makeLeaf(step) {
  return { label: nameOf(step), steps: [step] };
}

/** Too many children are folded again, by their places. */
function makeGroup(label, children) {
  if (children.length === 1) return children[0];
  if (children.length <= MAX_CHILDREN)
    return { label, children, steps: children.flatMap((child) => child.steps) };
  const size = Math.ceil(children.length / Math.min(Math.sqrt(children.length), MAX_CHILDREN));
  const parts = [];
  for (let first = 0; first < children.length; first += size)
    parts.push(makeGroup(`from ${children[first].label}`, children.slice(first, first + size)));
  return makeGroup(label, parts);
}

function foldByScope(steps, path = []) {
  const MAX_DEPTH = 32;
  const keyOf = (step) => (path.length < MAX_DEPTH ? scopeOf(step)[path.length] : undefined);
  const children = splitRuns(steps, keyOf).map((run) =>
    run.steps.length === 1 ? makeLeaf(run.steps[0]) : foldByScope(run.steps, [...path, run.key]));
  return makeGroup(path.join("."), children);
}

function foldByPartition(steps) {
  const runs = splitRuns(steps, (step) => step.backend);
  return makeGroup("", runs.map((run) => makeGroup(`on ${run.key}`, run.steps.map(makeLeaf))));
}

function listShown(node) {
  return node.isOpen ? node.children.flatMap(listShown) : [node];
}

/** Opens whole levels, for as long as the result can be taken in at a glance. */
function foldSteps(steps, folding) {
  const root = folding === "scope" ? foldByScope(steps) : foldByPartition(steps);
  for (;;) {
    const shown = listShown(root), groups = shown.filter((node) => node.children);
    const count = sum(shown.map((node) => node.children?.length ?? 1));
    if (groups.length === 0 || count > MAX_FIRST_SHOWN) return root;
    for (const group of groups) group.isOpen = true;
  }
}

function reveal(node, step) {
  if (!node.children) return;
  node.isOpen = true;
  reveal(node.children.find((child) => child.steps.includes(step)), step);
}
