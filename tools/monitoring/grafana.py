"""Grafana's dashboard JSON, from a few kinds of panel."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any

Json = dict[str, Any]

GRID_COLUMNS = 24
HEIGHTS = {"stat": 4, "timeseries": 8, "bargauge": 8, "state-timeline": 7}
SOURCE = {"type": "prometheus", "uid": "${source}"}
# That of Grafana 10.4. Later ones migrate it as they load it.
SCHEMA_VERSION = 39


def series(name: str, *matchers: str) -> str:
    """A selector of the chosen deployment's series."""
    return name + "{" + ", ".join(['namespace=~"$namespace"', *matchers]) + "}"


def metric(name: str, *matchers: str) -> str:
    return series(f"conceptmine_{name}", *matchers)


def rate(name: str, *matchers: str, by: str = "") -> str:
    return f"sum{by and f' by ({by}) '}(rate({metric(name, *matchers)}[$__rate_interval]))"


def total(name: str, *matchers: str, by: str = "") -> str:
    """A counter's rise over the time that the dashboard shows."""
    return f"sum{by and f' by ({by}) '}(increase({metric(name, *matchers)}[$__range]))"


def quantile(share: float, histogram: str, *matchers: str, by: str = "") -> str:
    labels = f"{by}, le" if by else "le"
    return f"histogram_quantile({share}, {rate(f'{histogram}_bucket', *matchers, by=labels)})"


def stat(
    title: str,
    meaning: str,
    query: str,
    unit: str,
    steps: Mapping[str, float | None] | None = None,
    **field: Any,
) -> Json:
    """One number, as of now. `steps` gives the value from which each colour holds, None for the lowest."""
    levels = [{"color": colour, "value": value} for colour, value in (steps or {"blue": None}).items()]
    defaults = {
        "unit": unit,
        "color": {"mode": "thresholds"},
        "thresholds": {"mode": "absolute", "steps": levels},
        **field,
    }
    options = {"colorMode": "value", "graphMode": "none", "reduceOptions": {"calcs": ["last"]}}
    return _panel("stat", title, meaning, {title: query}, defaults, options, instant=True)


def chart(
    title: str,
    meaning: str,
    queries: Mapping[str, str],
    unit: str,
    *,
    stacked: bool = False,
    colours: Mapping[str, str] | None = None,
    **field: Any,
) -> Json:
    """Lines over time. `queries` are by their legend, and so are `colours`."""
    style = {
        "lineWidth": 2,
        "fillOpacity": 35 if stacked else 10,
        "gradientMode": "opacity",
        "showPoints": "never",
        "stacking": {"mode": "normal" if stacked else "none", "group": "A"},
    }
    defaults = {"unit": unit, "min": 0, "color": {"mode": "palette-classic"}, "custom": style, **field}
    options = {
        "legend": {"showLegend": True, "displayMode": "list", "placement": "bottom", "calcs": []},
        "tooltip": {"mode": "multi", "sort": "desc"},
    }
    panel = _panel("timeseries", title, meaning, queries, defaults, options)
    panel["fieldConfig"]["overrides"] = [
        {
            "matcher": {"id": "byName", "options": legend},
            "properties": [{"id": "color", "value": _fixed(colour)}],
        }
        for legend, colour in (colours or {}).items()
    ]
    return panel


def bars(title: str, meaning: str, queries: Mapping[str, str]) -> Json:
    """Counts side by side, as of now."""
    defaults = {"unit": "short", "decimals": 0, "min": 0, "color": _fixed("blue")}
    options = {
        "orientation": "horizontal",
        "displayMode": "basic",
        "reduceOptions": {"calcs": ["last"]},
    }
    return _panel("bargauge", title, meaning, queries, defaults, options, instant=True)


def timeline(
    title: str, meaning: str, queries: Mapping[str, str], states: Mapping[int, tuple[str, str]]
) -> Json:
    """A band for each series. `states` gives each value's name and colour."""
    named = {str(value): {"text": text, "color": colour} for value, (text, colour) in states.items()}
    defaults = {
        "color": _fixed("text"),
        "mappings": [{"type": "value", "options": named}],
        "custom": {"fillOpacity": 80, "lineWidth": 0},
    }
    options = {"mergeValues": True, "showValue": "auto", "legend": {"showLegend": False}}
    return _panel("state-timeline", title, meaning, queries, defaults, options)


def dashboard(uid: str, title: str, meaning: str, *lines: str | Sequence[Json]) -> Json:
    """Each line is a heading, or panels that share the width evenly."""
    panels: list[Json] = []
    top = 0
    for line in lines:
        if isinstance(line, str):
            line = [{"type": "row", "title": line, "collapsed": False, "panels": []}]
        width, height = GRID_COLUMNS // len(line), HEIGHTS.get(line[0]["type"], 1)
        for column, panel in enumerate(line):
            place = {"x": column * width, "y": top, "w": width, "h": height}
            panels.append({"id": len(panels) + 1, **panel, "gridPos": place})
        top += height
    return {
        "uid": uid,
        "title": title,
        "description": meaning,
        "tags": ["conceptmine"],
        "schemaVersion": SCHEMA_VERSION,
        "time": {"from": "now-30m", "to": "now"},
        "refresh": "10s",
        # One crosshair for all charts.
        "graphTooltip": 1,
        "links": [{"type": "dashboards", "tags": ["conceptmine"], "keepTime": True, "includeVars": True}],
        "templating": {"list": _variables()},
        "panels": panels,
    }


def _variables() -> list[Json]:
    return [
        {"name": "source", "label": "Data source", "type": "datasource", "query": "prometheus", "refresh": 1},
        {
            "name": "namespace",
            "label": "Namespace",
            "type": "query",
            "datasource": SOURCE,
            "query": "label_values(conceptmine_ready, namespace)",
            "refresh": 2,
            "includeAll": True,
            # Outside Kubernetes there is no such label, which this matches too.
            "allValue": ".*",
            "current": {"text": "All", "value": "$__all"},
        },
    ]


def _panel(
    kind: str,
    title: str,
    meaning: str,
    queries: Mapping[str, str],
    defaults: Json,
    options: Json,
    *,
    instant: bool = False,
) -> Json:
    targets = [
        {"refId": letter, "expr": query, "legendFormat": legend, "instant": instant, "range": not instant}
        for letter, (legend, query) in zip(ascii_uppercase, queries.items(), strict=False)
    ]
    return {
        "type": kind,
        "title": title,
        "description": meaning,
        "datasource": SOURCE,
        "targets": targets,
        "fieldConfig": {"defaults": defaults, "overrides": []},
        "options": options,
    }


def _fixed(colour: str) -> Json:
    return {"mode": "fixed", "fixedColor": colour}
