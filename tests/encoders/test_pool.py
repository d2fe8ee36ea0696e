"""Ctrl-C, which a terminal sends to the workers as well."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import os, signal, sys
if __name__ == "__mp_main__" and sys.argv[1] == "importing":
    os.killpg(0, signal.SIGINT)
if __name__ == "__main__":
    from multiprocessing import util
    from forte.encoders import pool
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it ignored.
    pool._WORTH_WORKERS, spawn = 0, util.spawnv_passfds
    def interrupted(path, arguments, descriptors):
        child = spawn(path, arguments, descriptors)
        if "--multiprocessing-fork" in arguments and sys.argv[1] == "spawning":
            os.killpg(0, signal.SIGINT)
        return child
    util.spawnv_passfds = interrupted
    workers = pool.EncoderPool([], "cpu", 2)
    try:
        workers.submit(["x"])()
    except KeyboardInterrupt:
        print("interrupted")
    finally:
        workers.close()
"""


@pytest.mark.skipif(os.name != "posix", reason="it signals a process group")
@pytest.mark.parametrize("moment", ["spawning", "importing"])
def test_an_interrupt_while_a_worker_starts_reaches_the_caller_alone(tmp_path, moment):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, tmp_path / "script.py", moment]
    done = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
    assert (done.stdout, done.stderr) == ("interrupted\n", "")
