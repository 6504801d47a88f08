"""junit.xml: a test case for each check, for CI servers to show."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from recvet.core.findings import Results
from recvet.report.wording import checks_worst_first, numbers, printable

# Not finding a fault is no pass, so only `pass` and `info` show as green.
_TAGS = {"fail": "failure", "inconclusive": "skipped", "skipped": "skipped"}
_MOST_LINES = 50


def render_junit(results: Results) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="recvet", timestamp=results.created)
    for name, check, findings in checks_worst_first(results):
        case = SubElement(suite, "testcase", classname=name.partition(".")[0], name=name)
        if tag := _TAGS.get(check.verdict):
            message = printable(f"{check.verdict}: {check.summary}")
            lines = [f"{f.summary} {numbers(f)}" for f in findings if f.verdict == check.verdict]
            SubElement(case, tag, message=message).text = printable("\n".join(lines[:_MOST_LINES]))
    if results.stopped:
        case = SubElement(suite, "testcase", classname="recvet", name="the audit is complete")
        SubElement(case, "error", message=printable(results.stopped))
    suite.set("tests", str(len(suite)))
    for count, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(count, str(len(suite.findall(f"*/{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
