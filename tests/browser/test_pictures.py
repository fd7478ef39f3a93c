"""The page of `inspect --html` in headless Chromium, and `inspect --dot` in Graphviz."""

import html
import json
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
COPPICE = ROOT / "build/release/bin/coppice"
MARKUP = '</script><img src=x onerror="document.title=1">\\N &amp; "'


def inspect(graph, view):
    return subprocess.check_output([COPPICE, "inspect", graph, view], text=True)


def evaluate(folder, graph, script):
    """What a script returns after the page has loaded. Screenshots go to build/pictures."""
    probe = (
        f"<script>document.body.dataset.result = JSON.stringify((() => {{{script}}})())</script>"
    )
    page = folder / "page.html"
    page.write_text(inspect(graph, "--html").replace("</body>", f"{probe}</body>"))
    pictures = ROOT / "build/pictures"
    pictures.mkdir(exist_ok=True)
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--disable-background-networking",
        "--disable-component-update",
        f"--user-data-dir={folder / 'profile'}",
        "--window-size=1300,1700",
        f"--screenshot={pictures / folder.name}.png",
        "--dump-dom",
    ]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    dom = subprocess.run(
        ["chromium", *flags, page.as_uri()], capture_output=True, text=True, timeout=120
    ).stdout
    return json.loads(html.unescape(re.search('data-result="([^"]*)"', dom)[1]))


def chain(folder, names):
    nodes = [
        {"name": name, "op": "Neg", "inputs": [before]}
        for before, name in zip(["x", *names], names, strict=False)
    ]
    graph = {
        "inputs": {"x": {"dtype": "float32", "shape": [-1]}},
        "nodes": nodes,
        "outputs": {names[-1]: names[-1]},
        "metadata": {names[-1]: names[-1]},
    }
    (folder / "graph.json").write_text(json.dumps(graph))
    return folder / "graph.json"


def test_scopes_open_and_trees_have_feature_names(tmp_path):
    script = """
      const open = (box) => box.dispatchEvent(new Event("click"));
      open(document.querySelector(".box.scope"));
      const boxes = [...document.querySelectorAll(".box")];
      open(boxes.find((box) => box.textContent.includes("TreesPredict")));
      const parts = ["path", "details", "trees", "overview"];
      return parts.map((id) => document.getElementById(id).textContent);"""
    path, details, trees, overview = evaluate(tmp_path, ROOT / "examples/penguins/model", script)
    assert path == "all / boosted_trees"
    assert "logits_dimension3" in details
    assert "float32 [-1, 3]" in details
    assert re.search(r"flipper_length_mm <= 2\d\d", trees)
    assert "probabilities" in overview


def test_two_thousand_nodes_fold_into_few_boxes(tmp_path):
    names = [f"layer_{i // 10}/step_{i}" for i in range(1000)] + [f"flat_{i}" for i in range(1000)]
    assert (
        5
        < evaluate(
            tmp_path, chain(tmp_path, names), 'return document.querySelectorAll(".box").length'
        )
        <= 40
    )


def test_names_stay_text(tmp_path):
    graph = chain(tmp_path, [MARKUP])
    title, images, text = evaluate(
        tmp_path,
        graph,
        "return [document.title, document.images.length, overview.textContent]",
    )
    assert (title, images) == ("graph.json", 0)
    assert MARKUP in text
    drawing = subprocess.check_output(["dot", "-Tsvg"], input=inspect(graph, "--dot"), text=True)
    assert MARKUP in map(html.unescape, re.findall("<text[^>]*>([^<]*)</text>", drawing))
