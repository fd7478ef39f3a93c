"""The pages of `inspect`, `evaluate` and `drift` as a reader uses them, and `inspect --dot`."""

import html
import json
import re
import subprocess
from pathlib import Path

import pytest
from selenium.webdriver import Keys

EXAMPLES = Path(__file__).parents[2] / "examples"
MODELS = Path(__file__).parents[1] / "import/data"
PENGUINS = EXAMPLES / "penguins/model"
TABLE = EXAMPLES / "penguins/penguins.csv"
MARKUP = '</script><img src=x onerror="document.title=1">\\N &amp; "'
SELECTED = '.box[aria-current="true"]'

EDGES_BEHIND_BOXES = """all(".edge").filter((edge) => {
  const boxes = all(".box").map((box) => [box.getBBox(), box.transform.baseVal[0].matrix]);
  for (let along = 2; along < edge.getTotalLength() - 2; along += 8) {
    const { x, y } = edge.getPointAtLength(along);
    if (boxes.some(([box, { e, f }]) =>
      Math.abs(x - e) < box.width / 2 - 1 && Math.abs(y - f) < box.height / 2 - 1)) return true;
  }
}).length"""

FIRST_VARYING_INPUT = """all("#details li")
  .find((each) => !/ = |resource/.test(each.textContent)).querySelector("a")"""

IS_IN_VIEW = """(() => {
  const { x, y, width, height } = arguments[0].getBoundingClientRect();
  return arguments[0].contains(document.elementFromPoint(x + width / 2, y + height / 2));
})()"""

# As WCAG defines it, for each text against the nearest background, or against its box.
LEAST_CONTRAST = """(() => {
  const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const luminance = (colour) => {
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((level) =>
      level <= 10 ? level / 255 / 12.92 : ((level / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const groundOf = (element) => {
    if (element.matches(".box")) return getComputedStyle(element.querySelector("rect")).fill;
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? groundOf(element.parentElement) : colour;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.data?.trim());
  return Math.min(...all("header *, main *:not(title, option)").filter(hasText).map((element) => {
    const ink = getComputedStyle(element)[element.matches("text") ? "fill" : "color"];
    const ratio = luminance(ink) / luminance(groundOf(element));
    return Math.max(ratio, 1 / ratio);
  }));
})()"""


def write_graph(page, nodes, inputs=("x",), **more):
    graph = {
        "inputs": {name: {"dtype": "float32", "shape": [-1]} for name in inputs},
        "nodes": nodes,
        "outputs": {"result": nodes[-1]["name"]},
        **more,
    }
    (page.folder / "graph.json").write_text(json.dumps(graph))
    return "graph.json"


def chain(names):
    return [
        {"name": name, "op": "Neg", "inputs": [before]}
        for before, name in zip(["x", *names], names, strict=False)
    ]


def train(page, rows, *flags):
    (page.folder / "rows.csv").write_text("\n".join(rows))
    page.coppice("train", "-i", "rows.csv", "--label", "y", "-o", "trained.cpg", *flags)
    return "trained.cpg"


def composed(page):
    page.coppice("fit", EXAMPLES / "penguins/features.json", "-i", TABLE, "-o", "fitted.cpg")
    page.coppice("run", "fitted.cpg", "-i", TABLE, "--keep", "species", "-o", "rows.csv")
    page.coppice("train", "-i", "rows.csv", "--label", "species", "--trees", "2", "-o", "trees.cpg")
    page.coppice("convert", "fitted.cpg", "trees.cpg", "-o", "whole.cpg")
    return "whole.cpg"


def from_scikit_learn(page):
    import pandas as pd
    from sklearn.ensemble import RandomForestClassifier

    import coppice

    table = pd.read_csv(TABLE).dropna()
    forest = RandomForestClassifier(2, max_depth=3, random_state=0)
    forest.fit(table[["bill_length_mm", "body_mass_g"]], table["species"])
    coppice.convert(forest).save(page.folder / "forest.cpg")
    return "forest.cpg"


@pytest.mark.parametrize(
    ("source", "output", "has_trees"),
    [
        pytest.param(PENGUINS, "probabilities", True, id="TensorFlow"),
        pytest.param(MODELS / "forests/xgb_categories.ubj", "margin", True, id="XGBoost"),
        pytest.param(MODELS / "forests/lgb_labels.txt", "margin", True, id="LightGBM"),
        pytest.param(MODELS / "catboost/cat_combinations.cbm", "margin", True, id="CatBoost"),
        pytest.param(MODELS / "onnx/classifier.onnx", "ZipMap_2", True, id="ONNX"),
        pytest.param(EXAMPLES / "credit/features.formulas", "dti", False, id="formulas"),
        pytest.param(from_scikit_learn, "label", True, id="scikit-learn"),
        pytest.param(composed, "label", True, id="composed"),
    ],
)
def test_an_output_can_be_followed_back_to_an_input(page, source, output, has_trees):
    page.open("inspect", source(page) if callable(source) else source)
    assert ("Features that matter" in page.text()) == has_trees
    page.click("#overview a", output)
    assert page.text(f"{SELECTED}.output .name") == output
    assert page.ask(EDGES_BEHIND_BOXES) == 0
    page.click("#details li a")
    assert f"output {output}" in page.text("#details")
    for _ in range(40):
        if page.texts(f"{SELECTED}.input"):
            break
        page.ask(FIRST_VARYING_INPUT).send_keys(Keys.ENTER)
    assert "An input of signature" in page.text("#details")
    if has_trees:
        page.view("Trees")
        assert page.texts("#tree .leaf")


def test_the_overview_says_what_a_model_takes_and_gives(page):
    page.open("inspect", PENGUINS)
    assert "island\tstring [-1]\tBiscoe, Dream, Torgersen" in page.text()
    assert "probabilities\tfloat32 [-1, 3]" in page.text()
    assert "not fitted" not in page.text()
    page.open("inspect", EXAMPLES / "penguins/features.json")
    assert "not fitted" in page.text(".notice")


def test_importances_are_shares_of_the_variance(page):
    rows = [f"{a},{b},{c},{3 * a + b}" for a in (0, 1) for b in (0, 1) for c in (0, 1)] * 200
    page.open("inspect", train(page, ["a,b,c,y", *rows], "--trees", "1", "--depth", "2"))
    cells = page.texts(".importances td")
    assert cells[0::4] == ["a", "b", "c"]
    assert [float(share[:-1]) for share in cells[2::4]] == pytest.approx([90, 10, 0], abs=0.2)


def test_groups_open_and_show_their_entries_and_exits(page):
    page.open("inspect", PENGUINS)
    page.view("Graph")
    page.click_box("head")
    assert page.texts(".box.entry .name") == ["BoostedTreesPredict"]
    assert "probabilities" in page.texts(".box.exit.output .name")
    page.click(".box.entry")
    assert "logits_dimension 3" in page.text("#details")
    # Nine features feed the trees, whose logits go to the head and to an output.
    assert len(page.texts(".edge.lit")) == 9 + 2
    assert page.ask('all(".edge").every((each) => getComputedStyle(each).markerEnd !== "none")')


def test_layers_are_drawn_without_their_weights_and_control_edges(page):
    """Keras 3 reads each weight in a node of its own, and orders its result after all of them."""
    nodes, value = [], "x"
    weight = {"dtype": "float32", "shape": [], "values": [2]}
    for layer in range(12):
        scope = f"functional/dense_{layer}"
        nodes += [
            {"name": f"kernel_{layer}", "op": "Const", "attrs": {"value": weight}},
            {"name": f"{scope}/read", "op": "Abs", "inputs": [f"kernel_{layer}"]},
            {"name": f"{scope}/Mul", "op": "Mul", "inputs": [value, f"{scope}/read"]},
            {"name": f"{scope}/Relu", "op": "Relu", "inputs": [f"{scope}/Mul"]},
        ]
        value = f"{scope}/Relu"
    reads = [f"functional/dense_{layer}/read" for layer in range(12)]
    nodes.append({"name": "Identity", "op": "Identity", "inputs": [value], "control_inputs": reads})
    page.open("inspect", write_graph(page, nodes))
    page.view("Graph")
    assert page.texts(".box .name") == ["x", *(f"dense_{layer}" for layer in range(12)), "result"]
    assert len(page.texts(".edge")) == 13
    page.click("label", "Every node")
    assert "kernel_0" in page.texts(".box .name")
    page.click_box("functional")
    assert len(page.texts(".edge.control")) == 11


def test_groups_that_feed_each_other_are_drawn(page):
    names = [f"{scope}/step_{i}" for i, scope in enumerate("a" * 10 + "b" * 10 + "a" * 10)]
    page.open("inspect", write_graph(page, chain(names)))
    page.view("Graph")
    assert (len(page.texts(".edge")), len(page.texts(".edge.backward"))) == (4, 1)
    assert page.ask(EDGES_BEHIND_BOXES) == 0


def test_a_function_shows_its_body_and_its_callers(page):
    page.open("inspect", MODELS / "saved_models/conditionals")
    page.view("Graph")
    page.click("#search")
    page.press("If")
    match = 'all("#results li").find((each) => each.textContent.endsWith(" If")).firstChild'
    page.ask(match).click()
    caller = page.text("#details h2")
    page.click("#details li a")
    assert page.text("#trail").startswith("function ")
    assert "result 0" in page.texts(".box.output .name")
    page.click("#details li a")
    assert page.text("#details h2") == caller


def test_a_search_brings_a_port_or_a_node_into_view(page):
    names = [f"layer_{i // 10}/step_{i}" for i in range(1000)] + [f"flat_{i}" for i in range(1000)]
    page.open("inspect", write_graph(page, chain(names)))
    page.view("Graph")
    assert 5 < len(page.texts(".box")) <= 40
    for name in ("RESULT", "flat_998", "step_555"):
        page.find("#search").send_keys(Keys.CONTROL, "a")
        page.press(name, Keys.ENTER)
        assert page.text("#details h2").endswith(name.lower())
        assert page.ask(IS_IN_VIEW, page.find(SELECTED))
    page.press("?")
    assert "Nothing has that name" in page.text("#results")


def test_tab_moves_on_and_back_returns(page):
    page.open("inspect", write_graph(page, chain(["first", "second"])))
    page.view("Graph")
    page.click_box("first")
    page.press(Keys.TAB, Keys.ENTER)
    assert page.text("#details h2") == "second"
    page.press(Keys.TAB, Keys.TAB)
    assert page.text("#details a:focus") == "first"
    page.browser.back()
    assert page.text("#details h2") == "first"
    page.browser.back()
    page.browser.back()
    assert "fingerprint" in page.text()


def test_each_tree_names_its_class_and_there_is_none_past_the_last(page):
    page.open("inspect", composed(page))
    page.view("Trees")
    page.click("button", "Next")
    assert page.text("#trees h2") == "Tree 1, for class Chinstrap"
    page.find("#tree-number").send_keys(Keys.BACKSPACE, "6", Keys.ENTER)
    assert page.text(".notice") == "There is no tree 6. The trees are numbered from 0 to 5."
    assert not page.texts("#tree")
    page.click("button", "Previous")
    assert page.text("#trees h2") == "Tree 5, for class Gentoo"


def test_a_branch_says_where_zero_and_missing_values_go(page):
    page.open("inspect", MODELS / "forests/lgb_zero_missing.txt")
    page.view("Trees")
    assert page.texts(".rule")[:3] == [
        "seen_at ≤ 1700000101.5, or missing",
        "body_mass ≤ 0.45, but not 0",
        "body_mass > 0.45, or 0, or missing",
    ]
    # Of TensorFlow's two ops for buckets, one puts NaN in the first and the other in the last.
    page.open("inspect", MODELS / "saved_models/boosted_trees")
    page.view("Trees")
    rules = page.texts(".rule")
    page.click("button", "Next")
    assert {"x ≤ 2.5, or missing", "x* ≥ 1, or missing"} <= {*rules, *page.texts(".rule")}


def test_a_long_threshold_is_rounded_until_every_digit_is_asked_for(page):
    page.open("inspect", EXAMPLES / "credit/model.txt")
    page.view("Trees")
    assert page.texts(".rule")[0] == "dti ≤ ≈0.64153, or missing"
    page.click("label", "Every digit")
    assert page.texts(".rule")[0] == "dti ≤ 0.641526140338618, or missing"


def test_every_category_can_be_reached(page):
    rows = [f"city{i:03},{i % 2}" for i in range(120)] * 100
    flags = ["--trees", "1", "--depth", "1", "--objective", "regression"]
    page.open("inspect", train(page, ["city,y", *rows], *flags))
    page.view("Trees")
    hidden = int(page.text("#tree button").split()[0])
    page.click("#tree button")
    assert page.texts(".rule")[0].count("city") == 1 + 8 + hidden
    page.view("Learned values")
    page.click("summary")
    seen = page.text("#values table")
    for _ in range(2):
        page.click("#values button", "Next")
        seen += page.text("#values table")
    assert len(set(re.findall(r"city\d+", seen))) == 120
    page.find("#values input").send_keys("y119")
    assert re.findall(r"city\d+", page.text("#values table")) == ["city119"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_narrow_window_cuts_nothing_off_and_has_enough_contrast(page, scheme):
    def check():
        assert page.ask("document.documentElement.scrollWidth") <= 320
        assert page.ask(LEAST_CONTRAST) >= 4.5

    page.resize(320, scheme)
    page.open("inspect", PENGUINS)
    for title in ("Overview", "Trees", "Learned values", "Graph"):
        page.view(title)
        check()
    page.click_box("logits")
    assert page.ask(IS_IN_VIEW, page.find(SELECTED))
    page.open("evaluate", PENGUINS, "-i", TABLE, "--label", "species", "--by", "island")
    check()
    page.open("drift", PENGUINS, "--baseline", TABLE, "-i", TABLE)
    check()


def test_names_stay_text(page):
    graph = write_graph(page, chain([MARKUP]), metadata={MARKUP: MARKUP, "__proto__": "plain"})
    page.open("inspect", graph)
    assert f"{MARKUP}\t{MARKUP}" in page.text()
    assert "__proto__\tplain" in page.text()
    page.view("Graph")
    page.click(".box.node")
    assert page.text("#details h2") == MARKUP
    assert page.ask("[document.title, document.images.length]") == ["graph.json", 0]
    dot = page.coppice("inspect", graph, "--dot")
    drawing = subprocess.check_output(["dot", "-Tsvg"], input=dot, text=True)
    assert MARKUP in map(html.unescape, re.findall("<text[^>]*>([^<]*)</text>", drawing))
