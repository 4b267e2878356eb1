"""The report in headless Chromium. Every test also fails on a console error or a request."""

import csv
import json
import random
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SHOP = EXAMPLES / "shop.csv"
SALES = [EXAMPLES / "sales.csv", "--id", "invoice", "--item", "code", "--where", "quantity>0"]
SALES += ["--lookup", EXAMPLES / "products.csv", "--name", "name", "--value", "quantity*price"]
SALES += ["--check-where", "date>=2026-11-01"]
ODD_LABELS = [
    "</script><b>",
    "<!--<script>",
    '"><img src=x onerror=alert(1)>',
    "&amp; ${x} \\u003c /* data */",
    "two  spaces ü 🥛",
    "=HYPERLINK(1)",
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    faults, pages = [], []

    def open_page(path, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url == path.as_uri() or faults.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def make_report(tallyset, *arguments):
    tallyset("report", *arguments, "-o", "report.html")
    return tallyset.folder / "report.html"


@pytest.fixture(scope="module")
def shop(module_tallyset):
    return make_report(module_tallyset, SHOP, "-c", 20)


@pytest.fixture(scope="module")
def sales(module_tallyset):
    module_tallyset("report", *SALES, "-o", "sales.html")
    return module_tallyset.folder / "sales.html"


def saved(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Save {name} as CSV").click()
    assert download.value.suggested_filename == f"{name}.csv"
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def leading_bundles(page):
    return [
        finding.locator(".item").all_text_contents()
        for finding in page.locator("#findings #leading-bundles .finding").all()
    ]


def cells(scope, selector):
    return scope.locator(selector).evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


def show_all(page, name):
    page.locator(f"#{name}-more").evaluate("more => { while (!more.hidden) more.click(); }")


def listed_rules(page):
    show_all(page, "rule")
    return cells(page, "#rule-table tbody tr")


def items_of(row):
    return [*row[0].split(" + "), row[1]]


def number(text):
    return float(text.strip(">%\N{MULTIPLICATION SIGN}").replace(",", ""))


def test_rules_equal_the_commands(visit, shop, module_tallyset):
    options = ["rules", SHOP, "-c", 20, "--by", "chi2"]
    rules = module_tallyset.records(*options)
    tested = module_tallyset.records(*options, "--prune", "insignificant")
    passed = [(rule["if"], rule["then"]) for rule in tested]
    significant = [rule for rule in rules if (rule["if"], rule["then"]) in passed]
    rules.sort(key=lambda rule: rule not in significant)
    rows = listed_rules(visit(shop))
    assert len(rows) == len(rules) > 20
    for row, rule in zip(rows, rules, strict=True):
        assert row[:3] == [" + ".join(rule["if"]), rule["then"][0], f"{rule['count']:,}"]
        shown = [number(text) for text in row[3:6]]
        exact = [100 * rule["support"], 100 * rule["confidence"], rule["lift"]]
        assert shown == pytest.approx(exact, rel=0.05)
        assert row[6] == ("strong" if rule in significant else "weak")
    assert {row[6] for row in rows} == {"strong", "weak"}


def test_rules_can_be_searched_filtered_and_sorted(visit, shop):
    page = visit(shop)
    everything = listed_rules(page)
    picture = page.locator("#scatter").evaluate("canvas => canvas.toDataURL()")
    page.fill("#rule-search", "PASTA parm")
    wanted = [row for row in everything if all(w in row[0] + row[1] for w in ("pasta", "parm"))]
    assert listed_rules(page) == wanted != []
    assert page.locator("#scatter").evaluate("canvas => canvas.toDataURL()") != picture
    drawn = set(page.locator("#graph title").all_text_contents())
    assert {"pasta", "parmesan"} <= drawn <= {item for row in wanted for item in items_of(row)}

    page.click("#rule-reset")
    choice = page.locator("#rule-item option", has_text="pasta (").get_attribute("value")
    page.select_option("#rule-item", choice)
    page.select_option("#rule-side", "head")
    page.check("#rule-sure")
    wanted = [row for row in everything if (row[1], row[6]) == ("pasta", "strong")]
    assert listed_rules(page) == wanted != []

    page.click("#rule-reset")
    counts = sorted(number(row[2]) for row in everything)
    for order in (counts[::-1], counts):
        page.get_by_role("button", name="Baskets", exact=False).last.press("Enter")
        assert [number(row[2]) for row in listed_rules(page)] == order
    page.fill("#rule-search", "no such item")
    expect(page.locator("#rule-status")).to_contain_text("0 of 0 rules that match")


def test_charts_answer_the_keyboard(visit, shop):
    page = visit(shop)
    body, head, count = cells(page, "#rule-table tbody tr")[1][:3]
    page.locator("#scatter").press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#scatter-readout")).to_contain_text(f"{body} → {head}")
    expect(page.locator("#scatter-readout")).to_contain_text(f"({count} of")
    page.keyboard.press("Tab")
    label = page.evaluate("document.activeElement.querySelector('title').textContent")
    page.keyboard.press("Enter")
    rows = listed_rules(page)
    assert rows
    assert all(label in row[0].split(" + ") for row in rows)


def test_dependences_equal_the_commands_and_open_to_their_tables(visit, shop, module_tallyset):
    found = module_tallyset.records("dependence", SHOP, "-c", 20, "--border")
    page = visit(shop)
    show_all(page, "dependence")
    names = page.locator("#dependence-list summary > :first-child").all_text_contents()
    assert names == [" + ".join(record["items"]) for record in found]

    page.locator(".card.apart button", has_text="oat drink").first.press("Enter")
    opened = page.locator("details[open]")
    expect(opened.locator("summary")).to_be_focused()
    expect(opened.locator("table")).to_be_visible()
    items = opened.locator("summary .item").all_text_contents()
    (table,) = module_tallyset.records("table", SHOP, *items)
    shown = {tuple(row[:2]): row[2:4] for row in cells(opened, "tbody tr")}
    assert shown == {
        tuple("yes" if item in cell["present"] else "no" for item in items): [
            f"{cell['count']:,}",
            f"{cell['expected']:,.1f}",
        ]
        for cell in table["cells"]
    }
    both, neither = (number(shown[word, word][0]) for word in ("yes", "no"))
    fewer_alone = min(number(shown[key][0]) for key in [("yes", "no"), ("no", "yes")])
    chart = opened.locator(".range")
    expect(chart).to_contain_text(f"at least {both - min(both, neither):,.0f}")
    expect(chart).to_contain_text(f"at most {both + fewer_alone:,.0f}")
    expect(chart).to_contain_text(f"observed {both:,.0f}")


def test_the_data_and_its_summaries_equal_the_commands(visit, shop, module_tallyset):
    page = visit(shop)
    singles = ["mine", SHOP, "--kind", "frequent", "--max-size", 1, "--top", 15]
    assert [(row[0], number(row[2])) for row in cells(page, "#item-table tr")] == [
        (record["items"][0], record["count"]) for record in module_tallyset.records(*singles)
    ]
    assert sum(number(row[2]) for row in cells(page, "#size-table tr")) == 3000
    headings = page.locator("#representation-table tbody th")
    recipes = headings.evaluate_all("headings => headings.map(heading => heading.title)")
    rows = cells(page, "#representation-table tbody tr")
    assert len(rows) == 9
    for recipe, row in zip(recipes, rows, strict=True):
        stored = module_tallyset("mine", SHOP, "-c", 20, *recipe.split(), "--count").out
        assert number(row[1]) == int(stored)
    (bound,) = module_tallyset.records("sizes", "--rows", 3000, "-c", 20, "--depth", "all")
    assert number(rows[recipes.index("--kind ndi")][3]) == bound["largest_stored"]
    expect(page.locator("#command")).to_contain_text("shop.csv -c 20 -o report.html")


def test_the_findings_lead_with_whole_bundles(visit, sales, module_tallyset):
    bundles = module_tallyset.records("bundles", *SALES)
    page = visit(sales)
    assert leading_bundles(page) == [bundle["items"] for bundle in bundles]
    assert ["basil marker", "mint marker", "sage marker", "thyme marker"] in leading_bundles(page)
    values = page.locator("#leading-bundles .worth").all_text_contents()
    assert values == [f"value {bundle['value']:,.0f}" for bundle in bundles]

    page.select_option("#findings-order", "value")
    by_value = sorted(bundles, key=lambda bundle: -bundle["value"])
    assert leading_bundles(page) == [bundle["items"] for bundle in by_value]
    assert by_value != bundles


def test_each_finding_says_whether_it_held(visit, sales):
    page = visit(sales)
    findings = page.locator("#leading-bundles .finding")
    expect(findings.filter(has_text="teacup").locator(".held")).to_have_text("held")
    # The promotion of pencil sets ended in November.
    expect(findings.filter(has_text="pencil").locator(".failed")).to_have_text("did not hold")
    expect(page.locator("#findings-note")).to_contain_text("Measured again on")
    assert page.locator("#rule-table tbody .badge").count() == len(
        cells(page, "#rule-table tbody tr")
    )


def test_the_map_opens_a_bundle_and_the_list_can_be_searched(visit, sales):
    page = visit(sales)
    assert page.locator("#map circle").count() == len(leading_bundles(page))
    page.locator("#map g", has_text="teacup").press("Enter")
    expect(page.locator("#bundle-table tr:focus")).to_contain_text("teacup, pink")
    page.fill("#bundle-search", "MARKER")
    (row,) = cells(page, "#bundle-table tbody tr")
    assert "sage marker" in row[0]


def test_the_map_joins_linked_bundles(visit, tallyset):
    # a and b are linked, and so are b and c. a and c are not, so they are in different bundles.
    words = "Aa " * 90 + "Cc " * 90 + "Aab " * 60 + "Ccb " * 50 + "xy " * 50 + "pq rs tu vw " * 300
    page = visit(make_report(tallyset, tallyset.baskets(words), "--chance", "independent"))
    assert page.locator("#map path").count() == 1


def test_a_target_gets_the_rules_that_explain_each_outcome(visit, tallyset):
    options = [EXAMPLES / "members.csv", "--layout", "table", "--then-any", "outcome=*"]
    rules = [r for r in tallyset.records("rules", *options) if r["then"] == ["outcome=left"]]
    page = visit(make_report(tallyset, *options))
    expect(page.locator("#findings h2")).to_have_text("What leads to outcome=*")
    left = page.locator("#findings .card", has=page.locator("h3", has_text="outcome=left"))
    bodies = [one.locator(".item").all_text_contents() for one in left.locator(".finding").all()]
    assert bodies == [rule["if"] for rule in rules]
    assert sorted(bodies) == [["complaint=yes"], ["plan=basic", "visits=seldom"]]
    with (EXAMPLES / "members.csv").open(encoding="utf-8") as file:
        gone = [row for row in csv.DictReader(file) if row["outcome"] == "left"]
    met = [r for r in gone if r["complaint"] == "yes" or r["plan"] + r["visits"] == "basicseldom"]
    expect(left).to_contain_text(f"These 2 rules cover {len(met) / len(gone):.0%} of them")


def test_a_sure_rule_of_little_effect_does_not_lead(visit, tallyset):
    # a=x -> b=y is right 100% of the time against 97%, and no rule has a higher chi-squared.
    firsts = ["x,y"] * 97 + ["u,v"] * 3
    seconds = ["p,q"] * 2 + ["p,n", "n,q"] + ["n,n"] * 6
    rows = [f"{first},{second}" for first in firsts for second in seconds]
    data = tallyset.write("table.csv", "\n".join(["a,b,c,d", *rows]))
    page = visit(make_report(tallyset, data, "--layout", "table"))
    assert ["a=x", "b=y"] in [row[:2] for row in listed_rules(page)]
    shown = set(page.locator("#findings .predicts .item").all_text_contents())
    assert {"c=p", "d=q"} <= shown
    assert "a=x" not in shown


def test_basket_size_alone_is_no_finding(visit, tallyset):
    chance = random.Random(1)
    rows = [chance.sample(range(50), chance.choice([2, 2, 2, 20])) for _ in range(3000)]
    data = tallyset.write("sizes.dat", "\n".join(" ".join(map(str, row)) for row in rows))
    page = visit(make_report(tallyset, data))
    expect(page.locator("#findings-note")).to_contain_text("Nothing here stands out from chance")
    expect(page.locator("#findings-note")).to_contain_text("large baskets hold more of everything")
    assert page.locator(".finding").count() == 0
    assert "passed a test" not in page.inner_text("body")


def test_every_table_can_be_saved(visit, sales, module_tallyset):
    page = visit(sales)
    for name, columns in [("bundles", ["items"]), ("rules", ["if", "then"])]:
        assert [
            (*(row[column] for column in columns), int(row["count"]), float(row["value"]))
            for row in saved(page, name)
        ] == [
            (*(" + ".join(record[column]) for column in columns), record["count"], record["value"])
            for record in module_tallyset.records(name, *SALES)
        ]
    page.fill("#dependence-search", "teacup")
    assert [row["items"].count("teacup") for row in saved(page, "dependences")] == [2, 2, 2]
    (info,) = module_tallyset.records("info", *SALES[:-2], "--where", "date<2026-11-01")
    commonest = info["most_frequent"][0]
    assert saved(page, "items")[0] == {"item": commonest["item"], "count": str(commonest["count"])}
    assert sum(int(row["baskets"]) for row in saved(page, "sizes")) == info["baskets"]
    assert len(saved(page, "summaries")) >= 9
    page.locator("summary").first.click()
    assert sum(int(row["Observed"]) for row in saved(page, "cells")) == info["baskets"]


def test_paper_gets_the_findings_in_light_colours_without_controls(visit, sales):
    page = visit(sales, color_scheme="dark")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("#leading-bundles")).to_be_visible()
    assert page.locator("nav:visible, select:visible, .save:visible").count() == 0


def test_labels_stay_text(visit, tallyset):
    baskets = [ODD_LABELS] * 40 + [["plain"]] * 60
    data = tallyset.write("odd.jsonl", "".join(json.dumps(basket) + "\n" for basket in baskets))
    page = visit(
        make_report(tallyset, data, "-c", 5, "--chance", "independent", "--title", ODD_LABELS[0])
    )
    assert [set(items) for items in leading_bundles(page)] == [set(ODD_LABELS)]
    guarded = {"'" + label if label.startswith("=") else label for label in ODD_LABELS}
    assert {row["item"] for row in saved(page, "items")} == {*guarded, "plain"}
    assert {row["then"] for row in saved(page, "rules")} == guarded
    assert page.inner_text("h1") == ODD_LABELS[0]
    assert set(page.locator("#rule-table .item").all_inner_texts()) == set(ODD_LABELS)
    assert set(page.locator("#item-table th").all_inner_texts()) == {*ODD_LABELS, "plain"}
    assert set(page.locator("#graph title").all_text_contents()) == set(ODD_LABELS)
    page.locator("summary").first.click()
    assert page.inner_text("details[open] th") in [*ODD_LABELS, "plain"]
    assert page.locator("script").count() == 2
    assert page.locator("img").count() == 0


def test_a_narrow_dark_screen(visit, shop):
    page = visit(shop, viewport={"width": 340, "height": 700}, color_scheme="dark")
    page.locator("summary").first.click()
    expect(page.locator(".range")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 27)")
    page.get_by_role("button", name="Light theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 247, 244)")


def test_a_cut_list_says_so(visit, tallyset):
    chance = random.Random(1)
    rows = [" ".join(str(i) for i in range(50) if chance.random() < 0.5) for _ in range(60)]
    data = tallyset.write("dense.dat", "\n".join(rows))
    path = make_report(tallyset, data, "-c", 8)
    found = int(tallyset("rules", data, "-c", 8, "--count").out)
    assert path.stat().st_size < 1_000_000
    page = visit(path)
    expect(page.locator("#rule-status")).to_contain_text(f"5,000 strongest of {found:,}")
    expect(page.locator("#findings-note")).to_contain_text("Nothing here stands out from chance")


def test_with_very_many_items_rare_pairs_are_left_out_and_it_says_so(visit, tallyset):
    rows = [f"{i} {i + 2000}\n" for i in range(2000)] * 4
    page = visit(make_report(tallyset, tallyset.write("pairs.dat", "".join(rows)), "-c", 4))
    expect(page.locator("#not-counted")).to_be_visible()
    expect(page.locator("#dependence-status")).to_contain_text("fewer than 4 baskets")
    expect(page.locator("#dependence-status")).to_contain_text("Of 2,000 found")


def test_an_index_gives_the_same_rules(visit, shop, tallyset):
    tallyset("index", SHOP, "-c", 20, "-o", "shop.tally")
    page = visit(make_report(tallyset, "shop.tally"))
    assert listed_rules(page) == listed_rules(visit(shop))
    expect(page.locator("#dependence-status")).to_contain_text("fewer than 20 baskets")


@pytest.mark.parametrize(
    ("words", "options"), [("a", []), ("- -", []), ("ab ab", []), ("abc ab ab ac d", ["-c", 9])]
)
def test_data_with_nothing_to_find(visit, tallyset, words, options):
    page = visit(make_report(tallyset, tallyset.baskets(words), *options))
    text = page.inner_text("body")
    assert "Nothing here stands out" in text
    assert ("chosen automatically" in text) == (not options)
    assert not any(word in text for word in ("NaN", "undefined", "Infinity", "∞"))


def test_the_page_is_the_same_on_any_threads(tallyset):
    pages = [make_report(tallyset, SHOP, "-j", threads).read_text() for threads in (1, 3)]
    assert pages[0].replace("-j 1", "-j 3") == pages[1]


def test_a_mistake_does_not_wait_for_the_other_searches(tallyset):
    # Their sets would never end.
    draws = random.Random(1)
    rows = [[item for item in range(60) if draws.random() < 0.8] for _ in range(2000)]
    (tallyset.folder / "dense.dat").write_text("".join(" ".join(map(str, r)) + "\n" for r in rows))
    options = ["-c", 2, "--without", "absent", "-j", 4, "-o", "report.html"]
    assert 'unknown item "absent"' in tallyset("report", "dense.dat", *options, status=2).err
