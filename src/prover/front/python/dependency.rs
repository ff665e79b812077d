//! Spells what comes from outside the repository, so that two ways to one thing are equal.

use super::library::is_built_in;
use crate::prover::model::Resolution;
use crate::prover::project::python::{first_name, is_standard};
use crate::prover::words::is_among;

/// The built-in names that some standard module has too.
const REDEFINED: &str = "BlockingIOError Ellipsis TimeoutError Warning abs compile copyright enumerate exit filter \
    format help input max open pow property repr slice str";

/// The submodules that importing a standard package does not load.
const SEPARATE: [(&str, &str); 17] = [
    ("collections", "abc"),
    ("concurrent", "futures"),
    ("ctypes", "util wintypes"),
    ("curses", "ascii panel textpad"),
    ("email", "charset encoders errors generator header message mime parser policy utils"),
    ("html", "parser"),
    ("http", "client cookiejar cookies server"),
    ("importlib", "abc machinery metadata resources util"),
    ("logging", "config handlers"),
    ("multiprocessing", "connection dummy managers pool queues shared_memory sharedctypes synchronize"),
    ("tkinter", "colorchooser filedialog font messagebox scrolledtext simpledialog ttk"),
    ("unittest", "mock"),
    ("urllib", "error parse request response robotparser"),
    ("wsgiref", "handlers headers simple_server util validate"),
    ("xml", "dom etree parsers sax"),
    ("xml.dom", "minidom pulldom"),
    ("xmlrpc", "client server"),
];

/// Standard modules that some platforms, builds or versions lack.
const OPTIONAL: &str = "_winapi bz2 cgi crypt ctypes curses dbm distutils fcntl grp imp lzma msvcrt nt posix pty pwd \
    readline resource sqlite3 ssl syslog termios tkinter tomllib tty turtle winreg winsound zoneinfo";

/// Functions of standard modules that some platforms lack.
const NOT_EVERYWHERE: &str = "add_dll_directory alarm chown chroot clock_gettime epoll fchown fork forkpty getegid \
    geteuid getgid getgroups getloadavg getpgid getpgrp getuid getwindowsversion killpg kqueue lchown mkfifo nice \
    openpty pause poll register_at_fork sched_getaffinity setgid setitimer setpgid setsid setuid startfile statvfs \
    sysconf tzset uname wait3 wait4";

pub fn may_be_absent(package: &str) -> bool {
    !is_standard(package) || is_among(OPTIONAL, package)
}

/// For a name as [`named`] spells it.
pub fn is_not_everywhere(name: &str) -> bool {
    name.split_once('\t').map_or_else(|| may_be_absent(name), |(_, member)| is_among(NOT_EVERYWHERE, member))
}

/// Whether a name is still the built-in one after a glob import of `module`.
pub fn leaves_built_in(module: &str, name: &str) -> bool {
    is_standard(first_name(module)) && is_built_in(name) && !is_among(REDEFINED, name)
}

/// The module that was imported is kept apart from `names`, since `xml.dom` is not there after `import xml`.
/// `from … import` loads the first name if that is a submodule.
pub fn named(module: &str, names: &[String], loads_the_first: bool) -> Resolution {
    let is_separate =
        |name: &str| SEPARATE.iter().any(|(package, inner)| *package == module && is_among(inner, name));
    match names.split_first() {
        _ if module == "os.path" => named("os", &[&["path".to_owned()], names].concat(), false),
        Some((first, rest)) if loads_the_first && is_separate(first) => {
            named(&format!("{module}.{first}"), rest, false)
        }
        _ => Resolution::Dependency(format!("{module}\t{}", names.join("."))),
    }
}
