import logging

from edge.logs import RateLimit, one_line


def test_a_repeated_warning_is_limited_and_counted():
    now = 0
    limit, logged = RateLimit(burst=5, period=600, clock=lambda: now), []
    for now in range(601):  # noqa: B007
        record = logging.makeLogRecord({"msg": "down", "lineno": 1})
        if limit.filter(record):
            logged.append(record.getMessage())
    assert logged == ["down"] * 5 + ["down (595 more like this were not logged)"]
    assert limit.filter(logging.makeLogRecord({"msg": "another", "lineno": 2}))


def test_a_line_holds_no_login_break_or_escape():
    assert one_line("rtsp://a:b@c@host é\n\x1b[2J") == "actionedge: rtsp://***@host é\\n\\x1b[2J"
