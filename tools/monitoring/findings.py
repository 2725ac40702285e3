"""The dashboard for whoever owns the library. No metric holds users' text: the console shows the concepts."""

from tools.monitoring.grafana import bars, chart, dashboard, metric, rate, stat, total

ACCEPTED = 'verdict="accepted"'
COUNTED = 'outcome="counted"'
STATUS_COLOURS = {"published": "green", "approved": "blue", "candidate": "yellow", "blocked": "red"}
NEW_CONCEPTS = f"max({metric('new_concepts')})"
NEW_MEANING = "Served concepts that were first searched for on the latest day of the clicks."
NEVER = {
    "type": "special",
    "options": {"match": "nan", "result": {"text": "Not trained yet", "color": "text"}},
}


def _concepts(statuses: str) -> str:
    """Every miner reports the same library."""
    chosen = metric("concepts", f'status=~"{statuses}"')
    return f"max by (status) ({chosen})"


OVERVIEW = [
    stat(
        "Served concepts",
        "Published or approved. Only these become tags and reach applications.",
        f"sum({_concepts('published|approved')})",
        "locale",
        {"green": None},
    ),
    stat("New on the latest day", NEW_MEANING, NEW_CONCEPTS, "locale", {"green": None}),
    stat(
        "Candidates",
        "Concepts that wait for more users, a better score or a person's approval.",
        _concepts("candidate"),
        "locale",
        {"yellow": None},
    ),
    stat(
        "Clicks counted",
        "Messages added to the store in the time shown, as Prometheus estimates it.",
        f"round({total('messages_total', COUNTED)})",
        "locale",
    ),
    stat(
        "Accepted by the filter",
        "The share of mined queries' best candidates that passed, in the time shown.",
        f"{total('findings_total', ACCEPTED)} / {total('findings_total')}",
        "percentunit",
        decimals=0,
    ),
    stat(
        "Age of the model",
        "The time since training last installed one.",
        f"time() - max({metric('model_timestamp_seconds')})",
        "s",
        {"green": None, "orange": 7 * 86400},
        decimals=0,
        mappings=[NEVER],
    ),
]

LIBRARY = [
    chart(
        "Concepts by status",
        "Approved and blocked are people's decisions. The others follow the traffic of the window.",
        {"{{status}}": _concepts(".+")},
        "short",
        stacked=True,
        colours=STATUS_COLOURS,
        decimals=0,
    ),
    chart(
        "New on the latest day",
        f"{NEW_MEANING} It starts again with each day.",
        {"new concepts": NEW_CONCEPTS},
        "short",
        colours={"new concepts": "green"},
        decimals=0,
    ),
]

MINING = [
    chart(
        "Findings a minute",
        "A query is mined when it is new or its clicked titles change. Its best candidate is a finding.",
        {"{{verdict}}": f"60 * {rate('findings_total', by='verdict')}"},
        "short",
        stacked=True,
        colours={"accepted": "green", "rejected": "orange"},
    ),
    chart(
        "Acceptance rate",
        "The share of findings that pass the filter. A step means other traffic, or another model.",
        {"accepted": f"{rate('findings_total', ACCEPTED)} / {rate('findings_total')}"},
        "percentunit",
        colours={"accepted": "green"},
        max=1,
    ),
    bars(
        "Findings by method",
        "In the time shown. A finding counts for each method that proposed it.",
        {"{{method}}": total("candidates_total", by="method")},
    ),
]

IN_USE = [
    chart(
        "Articles tagged a minute",
        "Only tags that differ are written, so this follows new articles and changes in the library.",
        {
            "written": f"60 * {rate('articles_tagged_total')}",
            "rejected by the index": f"60 * {rate('articles_rejected_total')}",
        },
        "short",
        colours={"written": "green", "rejected by the index": "red"},
    ),
    chart(
        "Concepts that the API answers with",
        "The replica with the fewest. It follows the store within seconds, or minutes for a large library.",
        {"store": f"sum({_concepts('published|approved')})", "API": f"min({metric('served_concepts')})"},
        "short",
        colours={"store": "green", "API": "blue"},
        decimals=0,
    ),
    chart(
        "Model in use",
        "Its number, for each miner. The shipped model is 0.",
        {"{{instance}}": metric("model_version")},
        "none",
        decimals=0,
    ),
]

FINDINGS = dashboard(
    "conceptmine-findings",
    "conceptmine: what it finds",
    "How the library grows, how the miner judges, and what reaches articles and applications.",
    OVERVIEW,
    "The library",
    LIBRARY,
    "Mining",
    MINING,
    "In use",
    IN_USE,
)
