"""Uses each kind of page in Chromium at 1280x720, with real keys and clicks. usage: KPNC=build/kpnc pages_test.py [TEST]"""
import atexit
import json
import shlex
import unittest

from browser import Browser
from samples import ANALYSES, MARKUP, PAGES, kpnc, page
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

browser = Browser()
atexit.register(browser.driver.quit)


def listed() -> list[str]:
    return browser.shown(".channel .name")


def shape(target: str) -> WebElement:
    """The label of a process or a channel in the graph."""
    return browser.find(f'#graph-canvas a[*|href="#{target}"] text')


def search(text: str) -> list[str]:
    browser.click("#search-box")
    browser.press(Keys.ESCAPE + text)
    return listed()


def table_rows() -> list[list[str]]:
    return browser.shown("#report-pane section:first-child tr", "[...it.cells].map((cell) => cell.textContent)")


class PageTest(unittest.TestCase):
    def setUp(self) -> None:
        browser.set_screen()

    def tearDown(self) -> None:
        self.assertEqual(browser.complaints(), [])


class EveryPage(PageTest):
    def test_names_its_command_and_fits_the_window(self) -> None:
        for name, (words, _) in PAGES.items():
            with self.subTest(name):
                browser.set_screen()
                browser.open(page(name))
                self.assertEqual(shlex.split(browser.shown(".command code")[0]), ["kpnc", *words])
                self.assertEqual(browser.ask("performance.getEntriesByType('resource').length"), 0)
                self.assertEqual(browser.ask("document.documentElement.scrollHeight"), 720)
                self.check_links()
                self.check_nothing_overflows("html, #source-pane, #report-pane, #channel-list, .table")
                light = self.brightness()
                browser.set_screen(400, "dark")
                self.check_nothing_overflows("html, #source-pane, #report-pane, #channel-list")
                dark = self.brightness()
                self.assertTrue(light["back"] > 200 > 60 > light["ink"] and dark["ink"] > 200 > 60 > dark["back"])
                self.assertEqual(browser.complaints(), [])

    def check_nothing_overflows(self, selector: str) -> None:
        self.assertEqual(set(browser.shown(selector, "it.scrollWidth - it.clientWidth")), {0})

    def check_links(self) -> None:
        targets = set(browser.ask("[...document.querySelectorAll('a[href]')].map((link) => link.hash.slice(1))"))
        known = browser.ask("[...document.querySelectorAll('.listing li, [data-id]')].map((it) => it.dataset.id ?? it.id)")
        self.assertEqual(targets - set(known) - {"view-network", "view-report"}, set())

    def brightness(self) -> dict[str, int]:
        green = "Number(getComputedStyle(document.body).{}.split(',')[1])"
        return {"ink": browser.ask(green.format("color")), "back": browser.ask(green.format("backgroundColor"))}

    def test_tab_reaches_all_that_can_be_clicked_and_shows_the_focus(self) -> None:
        for name in ("sobel", "chain", "deadline", "regions"):
            with self.subTest(name):
                browser.open(page(name))
                browser.ask("""void (window.visits = [], addEventListener("focusin", ({ target }) =>
                    visits.push([target, getComputedStyle(target).outlineStyle])))""")
                # The label of an arrow is a second way to click the arrow.
                clickable = browser.shown(":is(a, button, input, select, [role=link]):not([tabindex='-1'])", "it")
                browser.press(Keys.TAB * (len(clickable) + 5))
                visits = browser.ask("visits")
                self.assertEqual(set(clickable) - {element for element, _ in visits}, set())
                self.assertEqual({outline for _, outline in visits}, {"solid"})
                self.assertEqual(browser.complaints(), [])


class Network(PageTest):
    def test_keys_pick_a_channel_a_process_and_a_line(self) -> None:
        browser.open(page("sobel"))
        first, second = listed()[:2]
        browser.click(".channel .head")
        self.assertEqual(browser.address(), "#" + first)
        browser.press(Keys.ENTER + Keys.TAB + Keys.ENTER)
        self.assertEqual(browser.address(), "#" + second)
        browser.press("c", holding=Keys.CONTROL)
        browser.press(Keys.ARROW_DOWN + Keys.SPACE + "x")
        browser.press(Keys.TAB, holding=Keys.SHIFT)
        self.assertEqual(browser.shown(":focus .name"), [first])

        browser.click("#zoom-fit")
        browser.press(Keys.TAB * 2 + Keys.ENTER)
        self.assertEqual(browser.address(), "#img_in")
        self.assertEqual(browser.shown(".channel .route span"), ["img_in \u2192 S4"])
        browser.click("#line-8")
        browser.press(Keys.TAB + Keys.ENTER)
        self.assertEqual(browser.address(), "#line-9")
        browser.driver.back()
        self.assertEqual(browser.shown(".marked", "it.id"), ["line-8"])
        browser.press(Keys.ESCAPE)
        self.assertEqual((browser.address(), len(listed())), ("", 9))

    def test_each_tap_of_sobel_is_labelled_and_marks_its_own_read(self) -> None:
        browser.open(page("sobel"))
        rows = dict(row.split(" ", 1) for row in browser.shown("g#S4 a:not([*|href='#S4']) text"))
        self.assertEqual(sorted(label.split(" [")[0] for label in rows.values()),
                         ["delay line"] + 2 * ["line buffer"] + 4 * ["register"])
        reads, lines = set(), set()
        for channel in rows:
            browser.click(shape(channel))
            self.assertEqual(browser.shown(".channel.picked .name"), [channel])
            reads.update(browser.shown(".read mark"))
            lines.update(browser.shown(".read", "it.id"))
            self.assertEqual(browser.shown(".read", "getComputedStyle(it, '::after').top"), ["0px"])
        self.assertEqual(reads, {"p(i-1,j-1)", "p(i,j-1)", "p(i+1,j-1)", "p(i-1,j)", "p(i+1,j)", "p(i-1,j+1)", "p(i,j+1)"})
        self.assertEqual(lines, {"line-8", "line-9"})

    def test_a_click_beside_an_arrow_picks_it(self) -> None:
        browser.open(page("sobel"))
        line = browser.find("#graph-canvas .edge path")
        ActionChains(browser.driver, duration=0).move_to_element_with_offset(line, -5, 0).click().perform()
        self.assertEqual(browser.shown(".channel.picked .route span"), ["img_in \u2192 S4"])

    def test_a_result_leaves_through_the_signature(self) -> None:
        browser.open(page("sobel"), "#edges_out")
        browser.click(".channel:not([hidden]) .head")
        self.assertEqual(browser.shown(".read, .written", "[it.id, it.dataset.tag]"),
                         [["line-1", "output"], ["line-10", "writes"]])

    def test_channels_sort_by_size_and_the_largest_is_named(self) -> None:
        browser.open(page("chain"))
        channels = json.loads(kpnc(["analyze", *ANALYSES["chain"], "--format", "json"]))["channels"]
        self.assertGreater(len(channels), 100)
        by_size = [channel["name"] for channel in sorted(channels, key=lambda channel: -channel["size"])]
        self.assertEqual(listed(), by_size)
        browser.click("#search-box")
        browser.press(Keys.TAB + Keys.ARROW_DOWN)
        self.assertEqual(listed(), [channel["name"] for channel in channels])
        browser.click(".largest a")
        self.assertEqual(browser.shown(".channel.picked :is(.name, .type)"), [by_size[0], "line buffer"])

    def test_a_large_graph_groups_channels_and_follows_the_list(self) -> None:
        browser.open(page("chain"))
        browser.click(browser.driver.find_element(By.XPATH, "//*[name()='text'][contains(., 'line buffer')]"))
        self.assertEqual(browser.shown(".channel .type"), 2 * ["line buffer"])
        browser.click("#show-all")
        browser.click(".channel[data-to=y_out] .head")
        tops = browser.shown("#graph-canvas .picked, .listing .read, .channel.picked", "it.getBoundingClientRect().y")
        self.assertTrue(len(tops) >= 3 and all(0 <= top < 720 for top in tops), tops)
        address, top = browser.address(), browser.ask("document.getElementById('graph-canvas').scrollTop")
        ActionChains(browser.driver, duration=0).drag_and_drop_by_offset(browser.find("#graph-canvas"), 0, 40).perform()
        self.assertLess(browser.ask("document.getElementById('graph-canvas').scrollTop"), top)
        self.assertEqual(browser.address(), address)
        browser.click("#zoom-fit")
        self.assertEqual(browser.shown("#graph-canvas", "it.scrollHeight - it.clientHeight"), [0])

    def test_filters_say_what_they_hide_and_can_be_removed(self) -> None:
        browser.open(page("sobel"))
        browser.click(shape("img_in"))
        browser.click("[data-kind='line buffer']")
        self.assertEqual(listed(), [])
        self.assertEqual(browser.shown("#shown-count, #active-filters button"),
                         ["None of 9 channels, filtered by", "process img_in \u00d7", "line buffer \u00d7"])
        browser.click("#active-filters button")
        self.assertEqual(browser.shown(".channel .type"), 2 * ["line buffer"])
        browser.press("img")
        self.assertEqual(listed(), [])
        browser.click("#show-all")
        self.assertEqual((len(listed()), browser.shown("#shown-count")), (9, ["9 channels"]))
        # A channel that is picked in the graph shows, whatever the filters were.
        [name] = search("img")
        search("edges")
        browser.click(shape(name))
        self.assertEqual(browser.shown(".channel.picked .name"), [name])

    def test_search_matches_names_before_parts_of_words(self) -> None:
        browser.open(page("qr"))
        channels = json.loads(kpnc(["analyze", *ANALYSES["qr"], "--format", "json"]))["channels"]
        of_r = {channel["name"] for channel in channels if channel["variable"] == "r"}
        self.assertTrue(0 < len(of_r) < len(channels))
        self.assertEqual(set(search("r")), of_r)
        self.assertEqual(set(search("FIFO")), {channel["name"] for channel in channels if channel["type"].startswith("IOM")})
        browser.open(page("chain"))
        self.assertEqual(search("c1"), ["c1"])
        self.assertEqual(len(search("Line Buffers")), 24)
        self.assertEqual(len(search("line 5 buf")), 4)
        self.assertEqual(search("nothing"), [])

    def test_links_use_the_names_of_a_network_file(self) -> None:
        browser.open(page("network file"))
        [name] = search("#1")
        self.assertEqual(name, "top row #1")
        browser.click(".channel:not([hidden]) .head")
        browser.open(page("network file"), browser.address())
        self.assertEqual(browser.shown(".channel.picked .name"), [name])
        self.assertIn("<inport", browser.shown(".read")[0])
        browser.open(page("network file"), "#x_in")
        self.assertEqual(browser.shown(".channel.picked .name"), ["x_in"])
        browser.click(browser.driver.find_element(By.LINK_TEXT, "x_in"))
        self.assertEqual(browser.shown("#active-filters button"), ["process x_in \u00d7"])
        self.assertEqual(browser.shown(":focus text")[0], "x_in")

    def test_the_users_text_stays_text(self) -> None:
        browser.open(page("markup"))
        browser.click(".channel[data-element='x[i - 2]'] .head")
        self.assertEqual(browser.shown(".read mark"), ["x[i - 2]"])
        self.assertEqual(browser.shown(".read"), [f"/* {MARKUP} */ y[i] = x[i] + x[i - 2];"])
        self.assertEqual(browser.shown("img"), [])

    def test_a_delayed_argument_is_an_input_and_no_write_of_the_signature(self) -> None:
        browser.open(page("markup"))
        browser.click(".channel[data-element='x[i - 2]'] .head")
        self.assertEqual(browser.shown(".channel.picked .type"), ["delay line"])
        self.assertEqual(browser.shown(".written", "[it.id, it.dataset.tag]"), [["line-1", "input"]])


class Reports(PageTest):
    def test_a_page_opens_with_what_its_options_asked_for(self) -> None:
        for name, title, word in [("deadline", "Timing", "too slow"), ("operators", "Operators", "cycles saved"),
                                  ("rate", "Hardware", "initiation interval"), ("budget", "Budget", "DSP blocks"),
                                  ("ranks", "Ranks", "bytes between ranks")]:
            with self.subTest(name):
                browser.open(page(name))
                self.assertEqual(browser.shown("#report-pane h2")[0], title)
                self.assertIn(word, browser.shown("#report-pane section")[0])

    def test_the_report_links_to_lines_and_processes(self) -> None:
        browser.open(page("rate"))
        browser.click("td a[href='#line-10']")
        self.assertEqual(browser.shown(".marked", "it.id"), ["line-10"])
        browser.click("th a[href='#img_in']")
        self.assertEqual(browser.shown("#graph-canvas .picked text")[0], "img_in")
        browser.driver.back()
        self.assertEqual((listed(), table_rows()[0][0]), ([], "process"))
        browser.click("nav a")
        self.assertEqual((bool(listed()), table_rows()), (True, []))

    def test_a_data_dependent_kernel_links_into_its_own_file_and_its_helper(self) -> None:
        browser.open(page("regions"))
        for place, line in [("bump.m:3", "counts(at) = counts(at) + 1;"), ("line 3", "for k = 1:numel(img)")]:
            browser.click(browser.driver.find_element(By.LINK_TEXT, place))
            self.assertEqual(browser.shown("li:target"), [line])

    def test_a_line_of_a_helper_is_named_with_its_file(self) -> None:
        browser.open(page("helper"))
        sections = dict(zip(browser.shown("#report-pane h2"), browser.shown("#report-pane section")))
        for title in ("Hardware", "Ranks", "Threads"):
            self.assertRegex(sections[title], r"leak\.m:[56]")
            self.assertNotRegex(sections[title], "line [56]")  # smooth.m has four lines.
        browser.click(browser.driver.find_element(By.XPATH, "//td/a[.='leak.m:5']"))
        self.assertEqual(browser.shown(".marked"), ["total = 0.3 * total + x(n);"])
        browser.click("nav a")
        self.assertIn("line 2, leak.m:5", browser.shown("#graph-canvas text"))

    def test_the_rows_of_a_synthesis_add_up(self) -> None:
        browser.open(page("synth"))
        titles, *rows, whole = table_rows()
        report = json.loads((page("synth").parent / "synthesis.json").read_text())
        for title, field in [("LUTs", "luts"), ("flip-flops", "flip_flops"), ("multipliers", "multipliers")]:
            column = titles.index(title)
            self.assertEqual(sum(int(row[column]) for row in rows), int(whole[column]))
            self.assertEqual(int(whole[column]), report[field])
            self.assertEqual(sum(part[field] for part in report["parts"] + [report["top_level"], report["across_parts"]]),
                             report[field])
        self.assertGreaterEqual(report["top_level"]["flip_flops"], 8)  # The register of `offset`.
        self.assertNotIn("utilisation", titles)

    def test_fix_shows_each_type_under_its_line(self) -> None:
        browser.open(page("fix"))
        self.assertIn("goal: SNR 40 dB", browser.shown("h1")[0])
        self.assertEqual(browser.shown("#line-11 .variable b"), ["out"])
        self.assertEqual([row[0] for row in table_rows()[1:]], ["Floating point", "Fixed point"])
        self.assertEqual(len(browser.shown(".costs")), 2)


if __name__ == "__main__":
    unittest.main()
