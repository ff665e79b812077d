#!/usr/bin/env python3
"""Prints system.txt: the names that each header of C and POSIX declares, as gcc sees them here."""

import platform
import re
import subprocess
import textwrap

HEADERS = """alloca arpa/inet assert byteswap complex ctype dirent dlfcn endian err errno execinfo fcntl fenv float
fnmatch ftw getopt glob grp iconv ifaddrs inttypes iso646 langinfo libgen libintl limits locale malloc math memory
net/if netdb netinet/in netinet/tcp paths poll pthread pwd regex sched semaphore setjmp signal spawn stdalign stdarg
stdatomic stdbool stddef stdint stdio stdlib string strings sys/epoll sys/eventfd sys/file sys/inotify sys/ioctl
sys/mman sys/param sys/poll sys/prctl sys/resource sys/select sys/socket sys/stat sys/statvfs sys/syscall sys/time
sys/times sys/types sys/uio sys/un sys/utsname sys/wait sysexits syslog termios time unistd utime wchar wctype""".split()


def gcc(text, *options):
    return subprocess.run(["gcc", "-xc", "-w", *options, "-"], input=text, text=True, capture_output=True)


def macros(text):
    return set(re.findall(r"(?m)^#define (\w+)", gcc(text, "-E", "-dM").stdout))


def declared(text):
    """A name is declared if to declare it again is an error."""
    defined = macros(text)
    words = sorted(set(re.findall(r"\b(?:[A-Za-z]|_[a-zE])\w*", gcc(text, "-E", "-P").stdout)) - defined)
    probes = "".join(f"enum {{ {word} }}; struct {word} {{ int field; }};\n" for word in words)
    errors = gcc(f'{text}#line 1 "probe"\n{probes}', "-fsyntax-only", "-fno-builtin", "-fdiagnostics-plain-output")
    lines = re.findall(r"(?m)^probe:(\d+):\d+: error: .*(?:redeclar|redefin|wrong kind)", errors.stderr)
    return defined | {words[int(line) - 1] for line in lines}


def public(names):
    return {name for name in names if re.match(r"[A-Za-z]|_(exit|Exit|POSIX_|SC_|PC_|IO[FLN]|PATH_)", name)}


predefined = macros("")
plain, extended = (
    {header: public(declared(f"{start}#include <{header}.h>\n") - predefined) for header in HEADERS}
    for start in ("", "#define _GNU_SOURCE\n")
)
# `_GNU_SOURCE` adds names, and also makes some headers include others, which no other build can rely on.
everywhere = set().union(*plain.values())
names = {header: plain[header] | (extended[header] - everywhere) for header in HEADERS}
library = " ".join(platform.libc_ver())
print(f"# Made by system_table.py from {library}. A header also has the names of those in brackets.")
for header, own in names.items():
    parts = [other for other in HEADERS if names[other] < own]
    parts = [part for part in parts if not any(names[part] < names[other] for other in parts)]
    rest = sorted(own.difference(*(names[part] for part in parts)))
    print(textwrap.fill(" ".join([f"<{part}.h>" for part in parts] + rest), 1000, initial_indent=f"{header}.h: ",
                        subsequent_indent=f"{header}.h: "))
