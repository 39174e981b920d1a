"""A small program with every kind of call that a report marks, and ways to read reports of it."""

import fcntl
import json
import os
import pty
import struct
import subprocess
import termios

from support import LIMBTRACE, limbtrace

SAMPLE = r"""
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#define APART __attribute__((noinline))
static volatile unsigned long sink;
static APART void spin(int steps) { while (steps--) sink++; }
static inline __attribute__((always_inline)) void tick(void) { sink++; }
static APART void often(void)
{
    for (int i = 0; i < 30; i++) spin(100); /* site: small */
    spin(2000000); /* site: large */
}
static APART void chatty(void)
{
    for (int i = 0; i < 200000; i++) tick(); /* site: inlined */
}
static APART void asleep(void) { usleep(60000); }
static APART int odd(int n);
static APART int even(int n) { return n ? odd(n - 1) : 1; }
static APART int odd(int n) { return n ? even(n - 1) : 0; }
static APART int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
static APART int order(const void *one, const void *other) { return *(int *)one - *(int *)other; }
static void *worker(void *name)
{
    pthread_setname_np(pthread_self(), name);
    spin(1000); /* site: worker */
    return NULL;
}
int main(int argc, char **argv)
{
    pthread_t thread;
    int pair[] = {2, 1};
    pthread_create(&thread, NULL, worker, "helper");
    pthread_join(thread, NULL);
    often();
    chatty();
    if (argc == 1) asleep();
    qsort(pair, 2, sizeof *pair, order);
    printf("%d %d\n", even(10), fib(10));
    return argc > 1 ? atoi(argv[1]) : 0;
}
"""
SAMPLE_CALLS = 200226


def line_of(text):
    (number,) = [number for number, line in enumerate(SAMPLE.split("\n"), 1) if text in line]
    return number


def text_report(*arguments):
    return limbtrace("report", *arguments).stdout


def json_report(*arguments):
    return json.loads(text_report("--format", "json", *arguments))


def row_with(text, name):
    """The one line of a table that holds this word."""
    (line,) = [line for line in text.split("\n\n")[1].splitlines() if name in line.replace("-", " ").split()]
    return line


def on_terminal(*arguments, columns=80, env=None):
    """What limbtrace shows on a terminal of that width."""
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    variables = {**os.environ, "TERM": "xterm", "LC_ALL": "C.UTF-8", "NO_COLOR": "", **(env or {})}
    shown = b""
    with subprocess.Popen([LIMBTRACE, *arguments], stdout=slave, stderr=slave, env=variables) as child:
        os.close(slave)
        with open(master, "rb", buffering=0) as screen:
            try:
                while chunk := screen.read(1 << 16):
                    shown += chunk
            except OSError:  # Linux ends a terminal's output with EIO
                pass
    assert child.returncode == 0, shown
    return shown.decode().replace("\r\n", "\n")
