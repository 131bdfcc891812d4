"""Opens a report in headless Chromium."""

import html
import json
import re
from tools import require

# Runs after the page's own scripts. A chart counts only if it has painted something.
PROBE = """<script>
const painted = (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
const firstColumn = (table) => [...table.tBodies[0].rows].map((row) => row.cells[0].textContent);
const tables = [...document.querySelectorAll(".sortable table")].map((table) => {
  const sorted = {};
  for (const heading of table.querySelectorAll("th")) {
    heading.click();
    sorted[heading.textContent] = firstColumn(table);
  }
  return sorted;
});
const seen = {
  charts: [...document.querySelectorAll("canvas")].filter(painted).map((canvas) => canvas.ariaLabel),
  tables,
  text: document.querySelector("main").textContent,
  tags: [...new Set([...document.querySelectorAll("main *")].map((element) => element.localName))],
  requests: performance.getEntriesByType("resource").length,
};
document.body.textContent = JSON.stringify(seen);
</script>"""


def open_report(project, options=""):
    """What the page shows. A message on its console, or a request, fails the test."""
    require("chromium-headless-shell")
    page = project.run(f"truecost report --format html {options}").stdout
    file = project.write("probed.html", page.replace("</body>", PROBE + "</body>"))
    done = project.run(
        ["chromium-headless-shell", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
         f"--user-data-dir={project.home.parent / 'browser'}", "--enable-logging=stderr",
         "--window-size=1280,900", "--dump-dom", file.as_uri()]
    )  # fmt: skip
    assert "CONSOLE" not in done.stderr, done.stderr
    seen = json.loads(html.unescape(re.search(r"<body>(.*?)\s*</body>", done.stdout, re.DOTALL)[1]))
    assert seen["requests"] == 0
    return seen
