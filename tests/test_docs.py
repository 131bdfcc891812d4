"""Every link between the pages leads somewhere."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def anchors_in(page):
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", page.read_text())}


def test_links_lead_to_files_and_headings():
    links = [
        (page, page.parent / file if file else page, anchor)
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
        for file, anchor in re.findall(r"]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert len(links) > 100
    broken = [f"{page.name}: {to.name}#{anchor}" for page, to, anchor in links if not to.exists() or (anchor and anchor not in anchors_in(to))]
    assert broken == []
