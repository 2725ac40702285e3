"""One spelling for all the URLs of a page."""

from collections.abc import Callable
from urllib.parse import unquote, urljoin

import polars as pl

from miner.privacy import EMAIL

TRACKING = (
    r"(?i)^(?:utm_\w*|pk_\w+|mtm_\w+|mc_[ce]id|_ga|_gl|_hs\w+|gad_\w+|gclid|gclsrc|dclid|[gw]braid|fbclid|"
    r"msclkid|yclid|ttclid|twclid|igshid|srsltid|mkt_tok|ref|ref_src|spm|scm|bd_vid|phpsessid|jsessionid)(?:=|$)"
)
_PARTS = (
    r"^(?:(?:[A-Za-z][A-Za-z0-9+.-]*:)?//(?:[^/?#@]*@)?)?(?P<host>[^/?#]*)(?P<path>[^?#]*)"
    # A fragment that starts with `/` or `!` names a page of a single-page site.
    r"(?:\?(?P<query>[^#]*))?(?P<route>#[/!].+)?"
)


def canonical_urls(urls: pl.Series, base_url: str | None = None) -> pl.Series:
    """Without scheme, `www.`, default port, closing slash, fragment and tracking parameters."""
    urls = urls.str.strip_chars()
    # A column named `page` may hold the number of a page of results.
    urls = urls.scatter(urls.str.contains(r"^\d+$").arg_true(), None)
    if base_url:
        urls = _change(urls, urls.str.contains("^/(?:[^/]|$)"), lambda url: urljoin(absolute(base_url), url))
    parts = urls.str.extract_groups(_PARTS).struct.unnest()
    decoded = [_change(part, part.str.contains("%", literal=True), _decode) for part in parts]
    host = pl.col("host").str.to_lowercase().str.replace_all(r"^www\.|:(?:80|443)$", "")
    path = pl.col("path").str.replace(r"(?:/index\.(?:html?|php)|/+)$", "")
    parameter = pl.element()
    # Some sites put the visitor's address in a link.
    is_kept = (parameter != "") & ~parameter.str.contains(TRACKING) & ~parameter.str.contains(EMAIL)
    query = pl.col("query").str.split("&").list.filter(is_kept).list.sort().list.join("&")
    url = pl.concat_str(host, path, pl.when(query != "").then("?" + query), "route", ignore_nulls=True)
    home = pl.when(pl.col("path") != "").then(pl.lit("/"))
    return (
        pl.DataFrame(decoded)
        .select(pl.when(url != "").then(url).otherwise(home).alias(urls.name))
        .to_series()
    )


def absolute(base_url: str) -> str:
    """The address of a site or of a folder on it, as `urljoin` needs it."""
    return (base_url if "//" in base_url else f"https://{base_url}").rstrip("/") + "/"


def _decode(part: str) -> str:
    try:
        return unquote(part, errors="strict")
    except UnicodeDecodeError:
        # Escapes of another encoding, as on older Chinese sites, still tell pages apart.
        return part


def _change(values: pl.Series, where: pl.Series, change: Callable[[str], str]) -> pl.Series:
    indices = where.arg_true()
    if indices.is_empty():
        return values
    return values.clone().scatter(indices, [change(value) for value in values.gather(indices)])
