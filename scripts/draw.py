"""Draws the manual's pictures, with Matplotlib.

draw.py timeline TRACE PICTURE FROM_MS LENGTH_MS   a part of a file that RILL_TRACE named
draw.py chart PAGE PICTURE                         the first ratio and target of each row in a page's tables
"""

import json
import re
import sys
from pathlib import Path

from matplotlib import pyplot
from matplotlib.axes import Axes


def draw_timeline(axes: Axes, trace: Path, start: float, length: float) -> None:
    events = json.loads(trace.read_text(encoding="utf-8"))
    names = {(event["pid"], event.get("tid")): event["args"].get("name") for event in events if event["ph"] == "M"}
    rows: dict[str, list[dict]] = {}
    for event in events:
        if event["ph"] == "X" and start - event["dur"] / 1e3 < event["ts"] / 1e3 < start + length:
            group, title = names[event["pid"], 0], names[event["pid"], event["tid"]]
            rows.setdefault(f"{group}: {title.rstrip(' 0123456789') if group == 'host' else title}", []).append(event)
    colours: dict[str, str] = {}
    for place, track in enumerate(sorted(rows)):
        for event in rows[track]:
            label = f"{event['cat']}: {event['name']}"
            is_new = label not in colours
            colour = colours.setdefault(label, f"C{len(colours)}")
            axes.barh(place, event["dur"] / 1e3, 0.7, event["ts"] / 1e3 - start, color=colour, edgecolor="white",
                      linewidth=0.3, label=label if is_new else None)
    axes.set_yticks(range(len(rows)), sorted(rows))
    axes.set(xlim=(0, length), xlabel="ms")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    axes.figure.set_size_inches(8, 0.9 + 0.3 * len(rows))


def draw_chart(axes: Axes, page: Path) -> None:
    row = r"^\| `([\w-]+)` \|[^|]*\|[^|]*\| ([\d.]+)x ([^|,]*)[^|]*\| ([\d.]+)x([^|]*)\|$"
    rows = re.findall(row, page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    for place, (_, ratio, _, target, remark) in enumerate(rows):
        axes.barh(place, float(ratio) - 1, 0.7, 1, color="C3" if "missed" in remark else "C0")
        axes.plot(float(target), place, "k|", markersize=11)
    axes.set_yticks(range(len(rows)), [f"{name}, against {baseline.strip(' `')}" for name, _, baseline, _, _ in rows])
    axes.set(xscale="log", xlabel="Times as fast. A mark is the target, and red misses it")
    axes.set_xticks([1, 2, 5, 10, 20], ["1", "2", "5", "10", "20"])
    axes.figure.set_size_inches(6, 0.6 + 0.22 * len(rows))


def main() -> None:
    if (sys.argv[1:2], len(sys.argv)) not in ((["timeline"], 6), (["chart"], 4)):
        sys.exit(__doc__)
    figure, axes = pyplot.subplots()
    if sys.argv[1] == "timeline":
        draw_timeline(axes, Path(sys.argv[2]), float(sys.argv[4]), float(sys.argv[5]))
    else:
        draw_chart(axes, Path(sys.argv[2]))
    axes.invert_yaxis()
    figure.savefig(sys.argv[3], bbox_inches="tight", dpi=110)


if __name__ == "__main__":
    main()
