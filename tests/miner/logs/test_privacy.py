import random

import pytest

PRIVATE = [
    "ann.lee+shop@mail.example", "order for ANN@MAIL.EXAMPLE status", "发给ann@mail.example的邮件",
    "ann＠mail.example", "(415) 555-0134", "415-555-0134", "who is 415.555.0134", "ann lee 4155550134",
    "1-415-555-0134", "415 555 0134", "415–555–0134", "+1 415 555 0134", "+44 20 7946 0958",
    "020 7946 0958", "07700 900123", "06 39 98 12 34", "+49 (0)30 23125 123", "090-1234-5678",
    "call 555-0134", "13800138000", "手机13800138000归属地", "138 0013 8000", "１３８００１３８０００",
    "tel13800138000", "010-12345678", "4111111111111111", "4111 1111 1111 1111 12/29",
    "refund 5555-5555-5555-4444", "3782 822463 10005", "378282246310005", "123-45-6789", "ssn 123456789",
    "11010519491231002X", "身份证110105194912310021查询", "QQ 12 34 56 C", "A123456789", "2345 6789 0123",
]  # fmt: skip
ORDINARY = [
    "1920x1080 monitors", "3840 x 2160", "205/55 r16 91v", "600 900 1200 cabinets", "rug 120 170",
    "1/2 in. x 10 ft", "10-10-10 fertilizer", "sony wh-1000xm5", "rtx 4090 24gb", "i9-14900k",
    "ge washer 000-767-816", "645529-001", "frigidaire part 5304506469", "order sku 1000-045-993",
    "1001234567", "2026-12-01", "01.02.2026", "01/02/2026", "20261201", "2026-12-01 10:30:00",
    "tax years 2019 2020 2021 2022", "2013-2014学年", "978-0-306-40615-7", "9780306406157", "0306406152",
    "0-306-40615-2", "isbn 7020002207", "036000291452", "4006381333931", "192.168.100.200",
    "houses under $1,000,000", "1000000-2000000", "90210-1234", "gb50016-2014", "0x80004005", "logo@2x.png",
    "react@18.2.0", "@nasa", "3.14159265358979", "call of duty 2019", "passport 2006 2007 rules",
    "iphone 15 128 256 512", "01-02-2026", "c++ 11 14 17 20 23", "omega 3 + 1000 2000 mg",
]  # fmt: skip


@pytest.mark.parametrize("query", PRIVATE)
def test_a_private_query_is_dropped_and_shown_nowhere(query, read):
    assert read([{"query": query}, {"query": "lamps"}], "query") == ["lamps"]
    assert read.report.dropped == {"private query": 1}
    shown = read.report.examples["private query"].partition(": ")[2]
    assert {letter for letter in shown if letter.isalnum()} <= {"x", "9"}


def test_sizes_models_dates_and_book_numbers_are_kept(read):
    assert read([{"query": query} for query in ORDINARY], "query") == ORDINARY


def test_random_card_numbers_are_dropped(read):
    rng = random.Random(0)
    doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9]
    queries = ["lamps"]
    for _ in range(200):
        digits = [rng.choice([4, 5, 6]), *rng.choices(range(10), k=14)]
        digits.append(-(sum(doubled[digit] for digit in digits[::2]) + sum(digits[1::2])) % 10)
        groups = ["".join(map(str, digits[start : start + 4])) for start in range(0, 16, 4)]
        queries.append(rng.choice(["", "pay ", "卡"]) + rng.choice(["", " ", "-"]).join(groups))
    assert read([{"query": query} for query in queries], "query") == ["lamps"]
