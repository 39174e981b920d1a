"""Recording in sample mode. Tests compare processor time, which a busy machine does not change."""

import json

from support import limbtrace, record


def sample(*command, options=(), **run_options):
    return record(*command, options=["--mode", "sample", *options], **run_options)


def cpu_ms(figures):
    return (figures["total_ns"] - figures["off_cpu_ns"]) / 1e6


def json_of(*arguments):
    return json.loads(limbtrace(*arguments, "--format", "json").stdout)


def line_of(source, text):
    return next(number for number, line in enumerate(source.read_text().splitlines(), 1) if text in line)
