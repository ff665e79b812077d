//! Spells what comes from outside the repository, so that two ways to one thing are equal.

use crate::prover::model::Resolution;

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

/// The module that was imported is kept apart from `names`, since `xml.dom` is not there after `import xml`.
/// `from … import` loads the first name if that is a submodule.
pub fn named(module: &str, names: &[String], loads_the_first: bool) -> Resolution {
    let is_separate = |name: &str| {
        SEPARATE.iter().any(|(package, inner)| *package == module && inner.split(' ').any(|one| one == name))
    };
    match names.split_first() {
        _ if module == "os.path" => named("os", &[&["path".to_owned()], names].concat(), false),
        Some((first, rest)) if loads_the_first && is_separate(first) => {
            named(&format!("{module}.{first}"), rest, false)
        }
        _ => Resolution::Dependency(format!("{module}\t{}", names.join("."))),
    }
}
