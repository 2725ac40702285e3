"""The dashboard for whoever is on call."""

from tools.monitoring.grafana import Json, chart, dashboard, metric, quantile, rate, series, stat, timeline

OURS = 'job=~"conceptmine-.+"'
FIRING = series("ALERTS", 'alertname=~"Conceptmine.+"', 'alertstate="firing"')
LAG = f"max by (namespace, topic, partition) ({metric('lag_messages')})"
NO_PROBES = 'route!~"/healthz|/readyz|/metrics"'
REQUESTS = rate("http_requests_total", NO_PROBES)
FAILURES = rate("http_requests_total", NO_PROBES, 'status=~"5.."')
PROCESS = "{{job}} {{instance}}"
OUTCOME_COLOURS = {
    "counted": "green",
    "repeated": "blue",
    "expired": "purple",
    "dropped": "yellow",
    "unreadable": "red",
    "article": "orange",
    "lost": "dark-red",
}


def _ready(title: str, job: str) -> Json:
    ready = metric("ready", f'job="conceptmine-{job}"')
    meaning = "Processes that are running and can reach their servers."
    return stat(title, meaning, f"sum({ready}) or vector(0)", "none", {"red": None, "green": 1})


OVERVIEW = [
    stat(
        "Alerts firing",
        "docs/runbook.md says what to do about each.",
        f"count({FIRING}) or vector(0)",
        "none",
        {"green": None, "red": 1},
    ),
    _ready("Miners ready", "miner"),
    _ready("Taggers ready", "tagger"),
    _ready("API replicas ready", "api"),
    stat(
        "Lag",
        "Messages in Kafka that are not stored yet. Only running miners report it.",
        f"sum({LAG})",
        "short",
        {"green": None, "orange": 10_000, "red": 1_000_000},
    ),
    stat(
        "Age of the tags",
        "The time since every article's tags were last known to be up to date.",
        f"time() - min({metric('tags_current_timestamp_seconds')})",
        "s",
        {"green": None, "orange": 600, "red": 1800},
        decimals=0,
    ),
]

HISTORY = [
    timeline(
        "Readiness",
        "Each process's answer at /readyz. A gap means that it could not be reached.",
        {PROCESS: metric("ready")},
        {0: ("Not ready", "red"), 1: ("Ready", "green")},
    ),
    timeline(
        "Alerts",
        "When each alert was firing.",
        {"{{alertname}}": f"max by (alertname) ({FIRING})", "Any": f"max({FIRING}) or vector(0)"},
        {0: ("None", "green"), 1: ("Firing", "red")},
    ),
]

MINING = [
    chart(
        "Messages a second",
        "Repeated ones were counted before, expired ones are older than the window, dropped ones are "
        "private or no clicks, unreadable ones become dead letters, and lost ones were deleted unread.",
        {"{{outcome}}": rate("messages_total", by="outcome")},
        "short",
        stacked=True,
        colours=OUTCOME_COLOURS,
    ),
    chart(
        "Lag by partition",
        "Messages not stored yet. If all rise, the miners are too slow. If one does, look at its miner.",
        {"{{topic}}-{{partition}}": LAG},
        "short",
        stacked=True,
    ),
    chart(
        "Time of a batch",
        "To read, mine and store one. A miner that is behind takes larger batches, which are slower.",
        {"median": quantile(0.5, "batch_seconds"), "95th percentile": quantile(0.95, "batch_seconds")},
        "s",
    ),
]

FRESHNESS = [
    chart(
        "Age of the newest click",
        "By the click's own time. It also rises when nothing is sent to the topic.",
        {"newest click": f"time() - max({metric('newest_click_timestamp_seconds')})"},
        "s",
    ),
    chart(
        "Age of the tags and of the API's library",
        "The time since each was last known to be up to date. A low saw-tooth is healthy.",
        {
            "tags": f"time() - min({metric('tags_current_timestamp_seconds')})",
            "API": f"time() - min({metric('snapshot_current_timestamp_seconds')} > 0)",
        },
        "s",
    ),
]

SERVERS = [
    chart(
        "Calls to the store",
        "A second, by the miners and the API.",
        {"{{operation}}": rate("store_seconds_count", by="operation")},
        "ops",
        stacked=True,
    ),
    chart(
        "Time of a call, 95th percentile",
        "The store is usually what limits mining first.",
        {"{{operation}}": quantile(0.95, "store_seconds", by="operation")},
        "s",
    ),
    chart(
        "Failed calls",
        "A second, by the server that failed. The tagger counts both of its servers as the index.",
        {"{{kind}}": rate("errors_total", by="kind")},
        "ops",
        colours={"store": "red", "index": "orange", "kafka": "purple"},
    ),
]

API = [
    chart(
        "Requests",
        "By route, without probes. Those that were refused before they reached one count as none.",
        {"{{route}}": rate("http_requests_total", NO_PROBES, by="route")},
        "reqps",
        stacked=True,
    ),
    chart(
        "Time of a request, 95th percentile",
        "By route. Clicks are mined before the reply, so /v1/clicks takes seconds.",
        {"{{route}}": quantile(0.95, "http_request_seconds", 'route=~"/v1/.+"', by="route")},
        "s",
    ),
    chart(
        "Requests that fail",
        "The share with a 5xx status. A 503 means that the store is down or the library is loading.",
        {"failed": f"{FAILURES} / {REQUESTS}"},
        "percentunit",
        colours={"failed": "red"},
    ),
]

RESOURCES = [
    chart(
        "Processor",
        "Cores in use by each main process. The second process of a tagger or the API is not counted.",
        {PROCESS: f"rate({series('process_cpu_seconds_total', OURS)}[$__rate_interval])"},
        "short",
    ),
    chart(
        "Memory",
        "Resident in each main process. The second process of a tagger or the API is not counted.",
        {PROCESS: series("process_resident_memory_bytes", OURS)},
        "bytes",
    ),
]

HEALTH = dashboard(
    "conceptmine-health",
    "conceptmine: pipeline health",
    "Whether clicks become concepts, concepts become tags, and the API answers.",
    OVERVIEW,
    HISTORY,
    "Mining",
    MINING,
    "Freshness",
    FRESHNESS,
    "Servers",
    SERVERS,
    "API",
    API,
    "Resources",
    RESOURCES,
)
