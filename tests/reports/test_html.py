import re
from html.parser import HTMLParser

import pytest

from judgecal.reports.charts import agreement_chart, cost_chart, slices_chart
from judgecal.reports.html import report_html
from tests.reports.scripted import scripted_report

MARKUP = """<img src=x onerror="1"></svg><script>{{ 7*7 }}'"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def report():
    return scripted_report(["mini", MARKUP], text=MARKUP)


@pytest.fixture(scope="module")
def page(report):
    return Page(report_html(report))


def test_it_holds_the_decision_the_charts_and_the_judges_identity(report, page):
    judge = report.judges["mini"]
    for part in (judge.summary, *(check.sentence for check in judge.checks), "0123abcd", "20 of 50", "human: 120"):
        assert part in page.text
    assert page.tags.count("svg") == 4  # agreement, cost, and each judge's slices


def test_users_text_stays_text_and_nothing_is_fetched(page):
    assert MARKUP in page.text
    assert not {"script", "img", "link", "iframe"} & set(page.tags)
    assert not {"src", "href", "onerror"} & page.attributes


def test_a_fragment_cannot_restyle_its_notebook():
    html = report_html(scripted_report(n=0), fragment=True)
    assert not {"html", "head", "body"} & set(Page(html).tags)
    css = re.sub(r"/\*.*?\*/|@media[^{]*{", "", "".join(re.findall(r"<style>(.*?)</style>", html, re.S)))
    selectors = [one.strip() for rule in re.findall(r"([^{}]+){", css) for one in rule.split(",")]
    assert selectors
    assert all(selector.startswith(".judgecal") for selector in selectors)


def test_charts_plot_the_reports_own_figures(report):
    def plotted(chart):
        return {row["name"]: row for rows in chart.to_dict()["datasets"].values() for row in rows if "name" in row}

    judge = report.judges["mini"]
    rows = plotted(agreement_chart(report))
    assert (rows["mini"]["low"], rows["mini"]["high"]) == (judge.kappa.low, judge.kappa.high)
    assert {row["role"] for row in rows.values()} == {"judge", "baseline", "people"}
    billing = plotted(slices_chart(report, "mini"))["topic: billing (40)"]
    assert billing["value"] == judge.slices["topic"]["billing"].kappa.value
    assert plotted(cost_chart(report))["mini"]["cost"] == pytest.approx(2)
