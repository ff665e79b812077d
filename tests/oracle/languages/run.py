"""Runs each entry point of each tree in a fork of one interpreter, which is quicker than starting one."""

import os
import pkgutil  # noqa: F401 - loaded once, for every fork
import runpy
import sys
import traceback
import unittest.mock  # noqa: F401

count, *entries = sys.argv[1:]
for tree in range(int(count)):
    for entry in entries:
        if not os.path.exists(f"{tree}/{entry}.py"):
            continue
        if os.fork() == 0:
            with open(f"{tree}.out", "a") as sys.stdout:
                sys.path.insert(0, os.path.abspath(str(tree)))
                try:
                    runpy.run_path(f"{tree}/{entry}.py", run_name="__main__")
                    print("--")
                except Exception as error:
                    with open(f"{tree}.err", "a") as failure:
                        failure.writelines(traceback.format_exception_only(error))
            os._exit(0)
        assert os.wait()[1] == 0
