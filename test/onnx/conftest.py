"""Sums up the node tests. Outcomes travel in reports, since the tests run in other processes."""

from devkit.conformance import lists, page


def pytest_addoption(parser):
    parser.addoption(
        "--update-refusals",
        action="store_true",
        help="rewrite the expected refusals of the node tests that run, and docs/operators.md",
    )
    parser.addoption(
        "--every-case",
        action="store_true",
        help="check every opset's schema, and retype and resize every node test for both targets",
    )


def pytest_terminal_summary(terminalreporter, config):
    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    outcomes = [dict(report.user_properties) for report in reports if report.when == "call"]
    outcomes = [outcome for outcome in outcomes if "node_test" in outcome]
    if outcomes:
        passed = sum("conforms" in outcome for outcome in outcomes)
        terminalreporter.write_line(
            f"{passed} of {len(outcomes)} ONNX node tests pass ({passed / len(outcomes):.1%})"
        )

    if config.getoption("--update-refusals") and not hasattr(config, "workerinput"):
        refusals = lists.read(lists.REFUSALS)
        for outcome in outcomes:
            refusals.pop(outcome["node_test"], None)
            if "refusal" in outcome:
                refusals[outcome["node_test"]] = outcome["refusal"]
        lists.write_refusals(refusals)
        page.PATH.write_text(page.render())
