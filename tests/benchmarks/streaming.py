"""Many lines through standard input: `python -m tests.benchmarks.streaming [LINES]`.

They are Tatoeba's shorter sentences, round and round, with one of Europarl in each hundred. Every thousandth
line is its own number, which shows the order.
"""

import subprocess
import sys
import threading
import time
from itertools import cycle

import psutil

from tests import corpora


def feed(pipe, count):
    short = cycle(line for line in corpora.read("tatoeba/train.de-en.tsv.gz")[0] if len(line) < 25)
    long = cycle(corpora.read("Europarl dev")[0])
    with pipe:
        for number in range(count):
            print(next(short) if number % 100 else next(long) if number % 1000 else f"#{number}", file=pipe)


def main(count=1_000_000):
    count, start = int(count), time.perf_counter()
    command = [sys.executable, "-m", "balm_cli", "translate", "--device", "cpu", "--beam", "1"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with psutil.Popen(command, encoding="utf-8", **pipes) as balm:
        threading.Thread(target=feed, args=(balm.stdin, count)).start()
        peak = number = 0
        for number, line in enumerate(balm.stdout):
            if number % 1000 == 0:
                assert line == f"#{number}\n", (number, line)
                peak = max(peak, balm.memory_info().rss)
            if number % (count // 10) == 0:
                print(f"Line {number + 1:,} after {time.perf_counter() - start:.1f} s; {peak / 1e6:.0f} MB")
    assert (number + 1, balm.returncode) == (count, 0)
    print(f"{count:,} lines in order, in {time.perf_counter() - start:.0f} s; at most {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
