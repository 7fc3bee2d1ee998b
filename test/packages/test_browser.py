"""The page of `precast report`, in Chromium."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from playwright.sync_api import sync_playwright

import precast

MARKUP = [
    '<img src=x onerror="window.ran=1">',
    "</script><script>window.ran=1</script>",
    "<!--<script>",
    '"><svg onload=window.ran=1>&amp;',
    "__proto__",
]
SAMPLES = list(np.random.default_rng(0).standard_normal((8, 4, 16), np.float32))


def chain(names):
    """A matmul for each name but the last, which is for an op with no generated code."""
    random = np.random.default_rng(0)
    values = [f"{name} in" for name in names] + [f"{names[0]} out"]
    weights = [
        numpy_helper.from_array(random.standard_normal((16, 16), np.float32) / 4, f"w{i}")
        for i in range(len(names) - 1)
    ]
    nodes = [
        helper.make_node("MatMul", [values[i], each.name], [values[i + 1]], names[i])
        for i, each in enumerate(weights)
    ]
    nodes.append(helper.make_node("Sin", [values[-2]], [values[-1]], names[-1]))
    first, last = (
        [helper.make_tensor_value_info(values[i], TensorProto.FLOAT, [4, 16])] for i in (0, -1)
    )
    graph = helper.make_graph(nodes, "g", first, last, weights)
    return helper.make_model(
        graph, opset_imports=[onnx.OperatorSetIdProto(version=20)], ir_version=10
    )


@pytest.fixture
def page():
    """It fails on any error in the page, and on any request but for the page itself."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path="/usr/bin/chromium").new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on(
            "request",
            lambda request: request.url.endswith("/report.html") or faults.append(request.url),
        )
        yield page
    assert faults == []


def show(page, program, **options):
    precast.report(program, "report.html", **options)
    page.goto(Path("report.html").absolute().as_uri())


def test_markup_in_names_stays_text(page):
    model = chain(MARKUP)
    program = precast.compile(model, output="<b>.precast", quantize="w8a8", calibration=SAMPLES)
    show(page, program, profile=True, comparison=precast.compare(model, program, SAMPLES))
    assert page.inner_text("h1") == "<b>.precast"
    for chart in ("time", "error"):
        assert set(MARKUP) <= set(page.locator(f"#{chart} .label").all_text_contents())
    for name in MARKUP:
        page.locator("#time .row").filter(has=page.get_by_text(name, exact=True)).last.click()
        assert page.inner_text("#details strong") == name
    assert page.locator("img, b, body script:not(body > script)").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_fallback_has_its_colour_and_its_reason(page):
    show(page, precast.compile(chain(["first", "second", "wave"])))
    assert (page.locator(".node.cpu").count(), page.locator(".node.port").count()) == (2, 2)
    assert page.locator(".edge").count() == 4
    page.locator(".node.portable").click()
    assert "no vector code for sin" in page.inner_text("#details")
    assert "no vector code for sin" in page.inner_text("#fallbacks")
    assert page.locator(".buffer").count() == 2
    assert page.locator("#size .figure").all_text_contents().count("1.0 kB") >= 2


@pytest.mark.parametrize("scoped", [True, False])
def test_a_large_graph_folds(page, scoped):
    names = [f"/block.{i // 30}/part{i}" if scoped else f"part{i}" for i in range(900)]
    show(page, precast.compile(chain(names)), profile=True)
    groups = page.locator(".node.group")
    assert groups.count() == 30
    assert ("block.0" in groups.first.text_content()) == scoped
    groups.first.click()
    assert page.locator(".node:not(.port)").count() == 59
    page.locator("#fallbacks tr").last.click()
    assert "part899" in page.locator(".chosen").text_content()
    page.select_option("#folding", "partition")
    assert page.locator(".node.mixed").count() == 0


def test_each_method_can_be_chosen(page):
    show(page, precast.compile({"short": chain(["a", "b"]), "long": chain(["a", "b", "c"])}))
    assert page.locator(".node").count() == 4
    page.select_option("#method", "long")
    assert page.locator(".node").count() == 5
