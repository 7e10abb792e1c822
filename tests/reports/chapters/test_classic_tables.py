import re
from pathlib import Path


def test_digits_reach_the_tables(report):
    assert report("build", "--players", "2", "--digits", "4", "--format", "md").status == 0
    lines = Path("out/report.md").read_text(encoding="utf-8").splitlines()
    rows = "".join(line for line in lines if line.startswith("|") and "agrees" not in line)
    decimals = re.findall(r"\d\.([\d\\,]+)(?![\d\\,]| \\times)", rows)
    assert set(map(len, decimals)) == {4}
    assert "| 21 | 0.1035 | 0.7328 |" in rows
    assert "| 15.1667 | 0.0000 |" in rows
    assert "| 2 | 0.5706 | 0.5169 |" in rows
