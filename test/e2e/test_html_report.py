"""What `precast report` puts in its page, and what it refuses. test/packages has the browser."""

import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

import checks
import networks
from devkit import binaries
from devkit.binaries import PRECAST, PRECAST_RUN
from graphs import graph_of

MARKUP = "</script><!--<script>@SCRIPTS@<img src=x>"
REPORT = [PRECAST, "report", "host.precast", "-o", "report.html"]


class Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.scripts = [], []
        self.feed(Path("report.html").read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        if self.tags[-1:] == ["script"] and data.strip():
            self.scripts.append(data)


@pytest.fixture
def measured():
    g = graph_of(lambda g: g.op("Sin", networks.resnet(g), name=MARKUP))
    model = g.save()
    program = checks.compile_for("host", model, *checks.calibration_flags(g.samples(4)))
    Path("profile.json").write_text(
        checks.invoke(PRECAST_RUN, program, "--profile", "--json").stdout
    )
    Path("compare.json").write_text(json.dumps(checks.compare(model, program, "calibration")))


@pytest.mark.usefixtures("measured")
def test_the_data_is_whole_and_stays_data():
    result = checks.invoke(*REPORT, "--profile", "profile.json", "--compare", "compare.json")
    assert result.returncode == 0, result.stderr
    page = Page()
    assert (page.tags.count("script"), page.tags.count("img")) == (2, 0)
    (method,) = json.loads(page.scripts[0])["methods"]
    assert method["steps"][-1]["source"] == MARKUP
    assert all(step["ms"] >= 0 for step in method["steps"])
    worst = json.loads(Path("compare.json").read_text())["layers"][0]["own"]["sqnr_db"]
    assert min(float(step.get("own", "inf")) for step in method["steps"]) == worst


@pytest.mark.usefixtures("measured")
@pytest.mark.parametrize("flag", ["--profile", "--compare"])
def test_other_files_are_refused(flag):
    own, other = (
        f"{name}.json" for name in sorted(["profile", "compare"], key=lambda name: name not in flag)
    )
    checks.assert_refused(*REPORT, flag, other, mentions=[other, "is not what"])
    checks.assert_refused(*REPORT[:-1], own, flag, own, mentions=["would replace"])
    binaries.compile_model(graph_of(networks.mobilenet).save(), "host.precast")
    checks.assert_refused(*REPORT, flag, own, mentions=["another program"])
