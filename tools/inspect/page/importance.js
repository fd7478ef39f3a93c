// What a forest's trees say about its features. A split is [cover, test, left, right], and a leaf
// is [cover, values]. Parents come before their children.
const isLeaf = (node) => node.length === 2;

// The share of the rows that reach each node. Without covers, each split is taken to halve its rows.
function sharesOf(forest, { nodes }) {
  const shares = nodes.map(() => 1);
  nodes.forEach((node, position) => {
    if (isLeaf(node)) return;
    const [, , left, right] = node;
    const both = Number(nodes[left][0]) + Number(nodes[right][0]);
    shares[left] = shares[position] * (forest.hasCover && both > 0 ? nodes[left][0] / both : 0.5);
    shares[right] = shares[position] - shares[left];
  });
  return shares;
}

// Files keep no gains, so a split counts for the variance of its tree's output that it accounts for:
// that between the means of its two sides. Features of one name, such as one-hot ones, count as one.
function importancesOf(forest) {
  const byName = new Map(forest.features.map(({ name }) => [name, { name, variance: 0, splits: 0 }]));
  for (const tree of forest.trees) {
    const shares = sharesOf(forest, tree);
    const means = [];
    for (let position = tree.nodes.length - 1; position >= 0; --position) {
      const node = tree.nodes[position];
      if (isLeaf(node)) {
        means[position] = node[1].map(Number);
        continue;
      }
      const [, test, left, right] = node;
      const toLeft = shares[position] > 0 ? shares[left] / shares[position] : 0.5;
      const gaps = means[left].map((mean, output) => mean - means[right][output]);
      means[position] = means[right].map((mean, output) => mean + toLeft * gaps[output]);
      const variance = shares[position] * toLeft * (1 - toLeft) * sum(gaps.map((gap) => gap * gap));
      const feature = byName.get(forest.features[forest.tests[test].feature].name);
      feature.variance += Number.isFinite(variance) ? variance : 0;
      feature.splits += 1;
    }
  }
  const features = [...byName.values()].sort((a, b) => b.variance - a.variance || b.splits - a.splits);
  const total = sum(features.map((feature) => feature.variance));
  return features.map(({ name, variance, splits }) => ({ name, splits, share: total > 0 ? variance / total : 0 }));
}

function importanceView(forest) {
  const features = importancesOf(forest);
  const row = ({ name, share, splits }) => tableRow([name,
    html("span", { class: "meter" }, html("span", { style: `width: ${share > 0 ? (100 * share) / features[0].share : 0}%` })),
    percent(share), splits || muted("unused")]);
  return [
    pages(features, (some) => html("table", { class: "importances" }, tableHead(["feature", "", "share", "splits"]), some.map(row)),
      { size: 20, textOf: (feature) => feature.name }),
    note("A feature's share is how much of the variation in the trees' outputs comes from its splits, ",
      forest.hasCover ? "over the training rows." : "if each split halves its rows: this model does not say how many went each way."),
  ];
}

