"""The HTML pages, in a real browser."""

import json
import re
import shlex
import shutil

import pytest
from conftest import SAMPLES
from playwright.sync_api import expect, sync_playwright

import normalizer
from normalizer import Document

pytestmark = pytest.mark.one_size

PATHS = [SAMPLES / "patent" / name for name in ("reference", "tagger", "patterns")]
PHONE = {"width": 390, "height": 800}
PAPER = {"width": 700, "height": 1000}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def report(tmp_path):
    return tmp_path / "report.html"


@pytest.fixture
def opened(browser, report):
    """Opens the report, which may neither fail nor ask for anything else."""
    page, troubles = browser.new_page(), []
    page.on("pageerror", lambda error: troubles.append(error))

    def watch(request):
        if not request.url.startswith((report.as_uri(), "blob:")):
            troubles.append(request.url)

    def open_report(result=None):
        if result is not None:
            normalizer.write_report(result, report)
        page.goto(report.as_uri())
        return ready(page)

    page.on("request", watch)
    yield open_report
    page.close()
    assert troubles == []


def ready(page):
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    return page


def total(page):
    """How many rows pass the filters."""
    found = re.search(r"of ([\d,]+)", page.inner_text("#status"))
    return int(found[1].replace(",", "")) if found else 0


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def choose(page, **filters):
    for name, value in filters.items():
        page.select_option(f"[name={name}]", value)


def scored(text, wanted, given, **options):
    sides = Document("d", text, wanted), Document("d", text, given)
    return normalizer.score(*sides, **{"errors": True, "details": True, **options})


# Scores and impact


def test_impact_is_filtered_by_keyboard(annonorm, report, opened):
    assert annonorm("impact", *PATHS, "--report", report).status == 0
    page = opened()
    assert "28.57" in page.inner_text("main") and page.locator(".step").count() >= 4
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    for typed in ("change", "ref", "tagger", "brackets", "nplcit", "fixed", "teixeira"):
        page.keyboard.press("Tab")
        page.keyboard.type(typed)
    assert page.inner_text("#status") == "1 to 1 of 1"
    assert texts(page, "#rows .differs") == [")", ")"]
    assert texts(page, "#rows mark") == ["Teixeira", "Teixeira"]


def test_a_change_to_the_reference_is_listed_once(opened):
    result = normalizer.impact(*PATHS, details=True, errors=True)
    page = opened(result)
    choose(page, kind="change", side="reference")
    assert total(page) == sum(rule.reference_changed for rule in result.systems[0].rules)
    for system in result.systems:
        choose(page, system=system.name, outcome="fixed an error")
        fixes = [own for own in system.changes if (own.side, own.outcome) == ("reference", "fixed")]
        assert total(page) == len(fixes)


def test_impact_lists_doubts_and_blocked_changes(opened, write):
    rule = '[[rule]]\nid = "{}"\nwhy = "Why."\nlabels = ["{}"]\n{}\n'
    extending = rule.format("wide", "a", 'action = "extend"\nedge = "end"\npattern = " two"')
    rules = write(
        "r.toml", "version = 1\n" + extending + rule.format("look", "b", 'action = "report"')
    )
    document = Document("d", "one two three", [(0, 3, "a"), (4, 13, "b")])
    page = opened(normalizer.impact(document, document, rules=[rules], details=True))
    assert "Left to check: 2 doubts and 2 blocked changes." in page.inner_text(".lead")
    choose(page, kind="blocked", side="system")
    assert texts(page, "#rows .reason") == ["it would run into another entity"]


def test_a_report_changes_no_figure():
    plain = normalizer.impact(*PATHS)
    detailed = normalizer.impact(*PATHS, details=True)
    assert plain.signature == detailed.signature
    assert [own.after.counts for own in plain.systems] == [
        own.after.counts for own in detailed.systems
    ]


def test_the_lead_names_the_best_rule_and_a_tie(opened):
    page = opened(normalizer.impact(*PATHS))
    assert page.inner_text(".lead").startswith("The best rule is brackets")
    page = opened(normalizer.score(PATHS[0], PATHS[1], PATHS[1]))
    assert "tie for the lowest" in page.inner_text(".lead")


def test_the_terms_and_tables_are_there_without_long_paths(annonorm, report, opened):
    annonorm("impact", *PATHS, "--report", report)
    shown = opened().inner_text("main")
    for part in ("R, H", "if this rule is left out", "Paired tests", "Boundary errors"):
        assert part in shown
    assert "reference/antenna.xml:" in shown and str(SAMPLES) not in shown


def test_a_search_reads_the_spans_unless_told_otherwise(opened):
    page = opened(scored("a (p53) protein, and Abc", [(2, 15, "g"), (21, 24, "g")], []))
    page.fill("[name=text]", ")  PROTEIN")
    assert (total(page), texts(page, "#rows mark")) == (1, [") protein"])
    choose(page, scope="context")
    assert total(page) == 2


def test_a_deletion_shows_the_span_that_overlaps_it(opened):
    page = opened(scored("Oslo and Rome", [(0, 4, "a"), (9, 13, "a")], [(0, 13, "a")]))
    choose(page, outcome="deletion")
    assert texts(page, "#rows .text")[1] == "⟦Oslo and Rome⟧"
    assert texts(page, "#rows .tag")[1] == "a (another span)"


def test_each_side_of_an_alignment_shows_its_own_words(opened):
    clean = Document("d", "we saw Oslo and then rum", [(7, 11, "a")])
    noisy = Document("d", "uh we saw also and then rome", [(24, 28, "a")])
    page = opened(normalizer.score(clean, noisy, align=True, errors=True, details=True))
    assert texts(page, "#rows .unmarked") == ["also", "rum"]
    assert "WER" in page.inner_text("main")
    page.keyboard.press("o")
    assert texts(page, ".pane") == [clean.text, noisy.text]


def test_errors_without_their_documents_are_still_listed(opened):
    wanted = [(3, 7, "a"), (12, 16, "a")]
    page = opened(scored("in Oslo and Rome", wanted, [(0, 7, "a")], details=False))
    assert texts(page, "#rows .inside") == ["Oslo", "in ", "Oslo", "Rome"]
    assert page.locator("#rows button").count() == 0


def test_a_row_opens_its_document_with_nested_and_crossing_spans(opened):
    filler = "😀 and so on.\n" * 2000
    at = len(filler)
    text = f"{filler}Bank of New York Mellon\n{filler}"
    wanted = [(at, at + 16, "org"), (at + 8, at + 16, "loc")]
    page = opened(scored(text, wanted, [(at + 8, at + 16, "loc"), (at + 12, at + 23, "pers")]))
    page.click("#rows .version")
    assert page.text_content(".pane") == text
    expect(page.locator(".pane .focus").first).to_be_in_viewport()
    assert texts(page, ".pane .focus") == ["Bank of ", "New ", "York", " Mellon"]
    closing = page.locator(".closes").evaluate_all(
        "signs => signs.map(sign => [sign.dataset.label, sign.classList[1]])"
    )
    assert closing == [["loc", "both"], ["org", "first"], ["pers", "second"]]
    page.keyboard.press("Escape")
    expect(page.locator("#rows .current")).to_be_focused()


def test_back_and_reload_keep_the_view(opened):
    page = opened(normalizer.score(*PATHS, errors=True, details=True))
    every = total(page)
    choose(page, system="tagger")
    some = total(page)
    page.locator("[name=text]").press_sequentially("et al")
    few = total(page)
    assert every > some > few > 0
    page.click("#rows .open")
    page.reload()
    expect(ready(page).locator("dialog")).to_be_visible()
    for count, system, text in ((few, "tagger", "et al"), (some, "tagger", ""), (every, "", "")):
        page.go_back()
        expect(page.locator("dialog")).to_be_hidden()
        expect(page.locator("#status")).to_contain_text(f"of {count}")
        assert page.input_value("[name=system]") == system
        assert page.input_value("[name=text]") == text


def test_corpus_text_stays_text(opened):
    text, label = "</script><!--<img src=x onerror=alert(1)>", '"><img src=y>'
    document = Document(text, text, [(0, len(text), label)])
    page = opened(normalizer.score(document, Document(text, text), errors=True, details=True))
    assert text in page.inner_text("#rows") and label in page.inner_text("main")
    page.keyboard.press("o")
    assert page.inner_text(".pane") == text and page.locator("img").count() == 0


def test_forty_runs_store_their_text_once(report, opened):
    text = " ".join(str(number**5) for number in range(20_000))
    reference = Document("d", text, [(0, 1, "a")])
    runs = [Document("d", text, [(0, 2 + number, "b")]) for number in range(40)]
    opened(normalizer.score(reference, runs[0], errors=True, details=True))
    size_of_one = report.stat().st_size
    page = opened(normalizer.score(reference, *runs, errors=True, details=True))
    assert report.stat().st_size < 2 * size_of_one
    assert page.locator("[name=system] option").count() == 41


# Every page


@pytest.fixture(params=["score", "impact", "normalize", "diff", "audit"])
def any_page(request, annonorm, report, opened):
    operands = {"normalize": PATHS[:1], "audit": PATHS[:1], "diff": PATHS[:2]}
    annonorm(request.param, *operands.get(request.param, PATHS), "--report", report)
    return opened()


def overflowing(page, selector):
    """The text of the visible elements whose content is wider than they are."""
    return page.locator(selector).evaluate_all(
        "all => all.filter(own => own.scrollWidth > own.clientWidth + 1).map(own => own.innerText)"
    )


def test_a_phone_clips_nothing(any_page):
    any_page.set_viewport_size(PHONE)
    assert overflowing(any_page, "html, .stack > span, .row") == []
    any_page.click("#rows .open")
    assert overflowing(any_page, "dialog, .pane") == []


def test_print_keeps_bars_panels_and_columns(any_page):
    page = any_page
    page.set_viewport_size(PAPER)
    page.emulate_media(media="print", color_scheme="dark")
    folded = page.locator("details:not([open])").count()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("table:visible").count() == page.locator("table").count()
    assert overflowing(page, "html, .scroll") == []
    for drawn in page.locator(".stack > span, .step, .inside").all()[:10]:
        expect(drawn).to_have_css("print-color-adjust", "exact")
    expect(page.locator("body")).to_have_css("color", "rgb(27, 34, 48)")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("details:not([open])").count() == folded


def test_a_result_without_details_has_a_page(opened):
    for result in (normalizer.normalize(PATHS[0]), normalizer.diff(*PATHS[:2])):
        assert opened(result).inner_text(".lead")


# Audit


def test_audit_in_light_and_dark(opened):
    page, backgrounds = opened(normalizer.audit(PATHS[0])), set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2 and "brackets" in page.inner_text("main")


def test_audit_tells_what_it_left_out(opened, write):
    broken = write("broken.xml", "<?xml version='1.0'?><doc><p>AT&T</p></doc>")
    shown = opened(normalizer.audit(PATHS[0], broken, top=1)).inner_text("main")
    assert "1 file left out" in shown and "broken.xml:1:" in shown and "(top 1 of" in shown


# Review


def saved(page, path):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path)
    return path.read_text("utf-8").splitlines()


def loaded(page, path):
    page.set_input_files("#file", path)
    expect(page.locator("#message")).to_contain_text(re.compile("[Ll]oaded"))
    return page.inner_text("#message")


def progress(page):
    """How many changes are accepted, and how many refused."""
    found = re.search(r"([\d,]+) accepted, ([\d,]+) refused", page.inner_text("#progress"))
    return tuple(int(number.replace(",", "")) for number in found.groups())


def additions(text, word=r"\w+", **options):
    """The difference that marks every word of a text."""
    spans = [(*found.span(), "a") for found in re.finditer(word, text)]
    return normalizer.diff(Document("d", text), Document("d", text, spans), details=True, **options)


def test_the_whole_loop(annonorm, opened, report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    twin = "<p>See <nplcit>Ibarra, Methods (1996</nplcit>), chapter 4.</p>\n"
    doubtful = "<p>As in <nplcit>Okabe, Films (Tokyo, 1985</nplcit>, p. 4) we see.</p>\n"
    sample = (PATHS[0] / "catalyst.xml").read_text("utf-8")
    path = tmp_path / "my patent.xml"
    path.write_text(sample.replace("</patent>", f"{twin}{twin}{doubtful}</patent>"), "utf-8")
    assert annonorm("normalize", path.name, "-o", "plain.xml").status == 0
    annonorm("normalize", path.name, "--report", report)

    page = opened()
    page.fill("[name=text]", "Ibarra, Methods (")
    assert total(page) == 2
    page.keyboard.press("Enter")
    page.keyboard.type("jr")
    page.fill("[name=text]", "")
    choose(page, kind="doubt")
    page.click("#rows .accept")
    lines = saved(page, tmp_path / "decisions.jsonl")
    assert [json.loads(line)["decision"] for line in lines] == ["refuse", "accept"]

    mended = twin.replace("</nplcit>)", ")</nplcit>")
    settled = "<p>As in <nplcit>Okabe, Films (Tokyo, 1985, p. 4)</nplcit> we see.</p>\n"
    wanted = (tmp_path / "plain.xml").read_text("utf-8")
    wanted = wanted.replace(mended + mended + doubtful, mended + twin + settled)
    command = shlex.split(page.inner_text("#command"))[1:]
    assert annonorm(*command).status == 0
    assert path.read_text("utf-8") == wanted

    again = json.loads(annonorm(*command, "--format", "json").out)
    assert (again["changed_entities"], again["findings"]) == (0, [])
    assert path.read_text("utf-8") == wanted


def test_keys_decide_and_undo_and_progress_survives_a_reload(opened):
    page = opened(additions("Oslo Rome Oslo Bern Oslo Kyiv"))
    page.keyboard.type("ar")
    assert progress(page) == (1, 1)
    page.keyboard.press("R")
    assert progress(page) == (0, 4)
    page.keyboard.press("u")
    assert progress(page) == (1, 1)
    page.fill("[name=text]", "r")
    page.click("#accept-all")
    assert progress(page) == (3, 0)
    page.reload()
    assert progress(ready(page)) == (3, 0)
    page.click("#rows .refuse")
    page.keyboard.press("c")
    assert progress(page) == (1, 1)


def test_the_saved_lines_are_the_logs(opened, tmp_path):
    log = tmp_path / "log.jsonl"
    text = '😀é "naïve"\u2028\\ 𝒳y 東京\r\n\u202e' * 12
    page = opened(additions(text, log=log))
    page.click("#accept-all")
    wanted = log.read_text("utf-8").replace('"decision": null', '"decision": "accept"')
    assert saved(page, tmp_path / "decisions.jsonl") == wanted.splitlines()


def test_loading_and_saving_loses_no_decision(opened, tmp_path, write):
    page = opened(additions("Oslo Rome Bern"))
    page.keyboard.type("ara")
    lines = saved(page, tmp_path / "all.jsonl")
    page = opened(additions("Oslo Rome Bern", word="Rome"))
    assert progress(page) == (0, 0)
    assert "line 2 is not JSON" in loaded(page, write("bad.jsonl", f"{lines[1]}\n{{"))
    assert progress(page) == (0, 0)
    for _ in range(2):
        page.set_input_files("#file", tmp_path / "all.jsonl")
        expect(page.locator("#message")).to_contain_text("Loaded 1 decision. Saving keeps 2 lines")
    page.reload()
    assert sorted(saved(ready(page), tmp_path / "again.jsonl")) == sorted(lines)


def test_saving_keeps_the_decisions_of_the_run(opened, tmp_path, write):
    path = write("a.txt", "See <a>Oslo,</a> then <a>Rome,</a> and stop.\n")
    first = tmp_path / "first.jsonl"
    options = {"details": True, "enable": ["trailing-separator"]}
    page = opened(normalizer.normalize(path, **options))
    page.keyboard.press("r")
    (refusal,) = saved(page, first)
    page = opened(normalizer.normalize(path, decisions=first, **options))
    page.fill("[name=text]", "Rome")
    page.click("#rows .accept")
    lines = saved(page, tmp_path / "second.jsonl")
    assert len(lines) == 2 and refusal in lines


def test_twenty_thousand_changes_are_paged(opened):
    page = opened(additions("".join(f"w{number}\n" for number in range(20_000))))
    page.click("#next")
    assert page.inner_text("#status") == "51 to 100 of 20,000"
    assert page.locator("#rows li").count() == 50
    page.click("#refuse-all")
    page.fill("[name=text]", "w19999")
    page.keyboard.press("Enter")
    page.keyboard.type("oa")
    assert progress(page) == (1, 19_999)
    expect(page.locator(".pane .focus")).to_be_in_viewport()
