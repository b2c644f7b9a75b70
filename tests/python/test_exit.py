"""The interpreter exits while daemon threads are inside locum."""

import subprocess
import sys

PRELUDE = """
import atexit, logging, os, sys, threading, time

last_hooks = []
atexit.register(lambda: [hook() for hook in last_hooks])

import locum
import numpy as np

walk = np.random.default_rng(1).normal(size=300).cumsum()
runtime = locum.Runtime("cpu")

def keep_calling(function):
    def loop():
        while True:
            function()
    threading.Thread(target=loop, daemon=True).start()

def start_an_endless_call():
    begun = threading.Event()
    def progress(_):
        begun.set()
        time.sleep(0.02)
    endless = np.resize(walk, 1_000_000)
    keep_calling(lambda: locum.matrix_profile(endless, 8, runtime=runtime, progress=progress))
    begun.wait()

class SlowToFinalise:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)

sys.modules["slow"] = SlowToFinalise()
"""


def output_of(script):
    command = [sys.executable, "-W", "ignore", "-c", PRELUDE + script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_threads_in_calls_callbacks_and_errors_do_not_abort_the_exit():
    output_of("""
def fail():
    try:
        locum.reduce("median", walk)
    except ValueError:
        pass

logging.getLogger("locum").addFilter(lambda _: time.sleep(0.02))
profile = locum.matrix_profile(walk, 8, runtime=runtime)
keep_calling(lambda: locum.reduce("sum", walk, runtime=locum.Runtime("cpu:7,cpu")))
keep_calling(lambda: locum.merge([profile, profile]))
keep_calling(profile.motifs)
keep_calling(fail)
start_an_endless_call()
""")


def test_exit_hooks_and_finalisers_may_still_call():
    assert output_of("""
def sum_on_a_thread():
    asked.wait()
    print(int(locum.reduce("sum", [1, 2], runtime=runtime)))

class CallsLast:
    def __del__(self, motifs=locum.matrix_profile(walk, 8, runtime=runtime).motifs):
        print(len(motifs(2)))

asked = threading.Event()
thread = threading.Thread(target=sum_on_a_thread, daemon=True)
thread.start()
last_hooks += [asked.set, thread.join]
sys.modules["last"] = CallsLast()
""") == ["3", "2"]


def test_a_forked_child_does_not_wait_for_its_parents_threads():
    (seconds,) = output_of("""
start_an_endless_call()
if os.fork() == 0:
    start = time.monotonic()
    atexit._run_exitfuncs()
    print(time.monotonic() - start, flush=True)
    os._exit(0)
os.wait()
""")
    assert float(seconds) < 2
