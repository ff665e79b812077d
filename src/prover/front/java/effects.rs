//! What the JDK and the best-known libraries do when a class's initialisers use them.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::prover::model::{
    Conduct, Item, Kind, Mention, Nature, Parts, Schedule, SharedState, StartUp, Timing, Trigger,
};
use crate::prover::words::{fits_any, words};
use crate::text;

pub const START_UP: StartUp = StartUp {
    schedule: Schedule::OnFirstUse,
    conduct,
    method,
    trigger,
    nature,
    marks_a_test,
    shared_state: SHARED_STATE,
    ..StartUp::NOTHING
};

const SHARED_STATE: &[SharedState] = &[
    SharedState {
        name: "a system property",
        changers: r"\bSystem\.(set|clear)Property\(",
        users: "getBoolean getInteger getProperties getProperty",
        parts: Parts::Keys,
    },
    SharedState {
        name: "a default locale or time zone",
        changers: r"\b(Locale|TimeZone)\.setDefault\(",
        users: "Calendar Locale TimeZone ZoneId format toLowerCase toUpperCase",
        parts: Parts::None,
    },
    SharedState {
        name: "a standard stream",
        changers: r"\bSystem\.set(Err|In|Out)\(",
        users: "System",
        parts: Parts::None,
    },
    SharedState {
        name: "a file",
        changers: r"\b(Files\.(create|delete|move|write)\w*|new File(OutputStream|Writer))\(",
        users: "",
        parts: Parts::Paths,
    },
];

fn marks_a_test(text: &[u8]) -> bool {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"@(\w+\.)*\w*Test(Factory|Template)?\b|\bvoid\s+test\w*\(\)"));
    MARK.is_match(text)
}

/// A package, classes of it, and members of those, each of which may end in `*`. The first row that fits
/// decides. A constructor is called `new`.
const CONDUCTS: &[(Conduct, &str, &str, &str)] = &[
    (Conduct::Unknown, "java.lang", "Math StrictMath", "random"),
    (Conduct::Reads, "java.lang", "Boolean Integer Long", "getBoolean getInteger getLong"),
    // The clock is not among these, since the order of two readings shows.
    (Conduct::Reads, "java.lang", "System", "getProperty getenv"),
    (Conduct::Mutates, "java.lang", "System", "arraycopy"),
    (Conduct::Pure, "java.lang", "System", "lineSeparator identityHashCode"),
    (Conduct::Opens, "java.lang", "System", "out err in getLogger"),
    // The first goes by the default locale, and the others may throw.
    (Conduct::Reads, "java.lang", "String", "format"),
    (Conduct::Reads, "java.lang", "Byte Double Float Integer Long Short", "parse* decode"),
    (Conduct::CallsBack, "java.lang", "String", "join valueOf"),
    (
        Conduct::Pure,
        "java.lang",
        "Boolean Byte Character Double Float Integer Long Math Short StrictMath String",
        "*",
    ),
    (
        Conduct::Pure,
        "java.lang",
        "Object Enum Record Runnable Iterable Comparable Cloneable AutoCloseable",
        "new",
    ),
    (
        Conduct::Pure,
        "java.lang",
        "StringBuilder StringBuffer ThreadLocal Throwable Error AssertionError",
        "new",
    ),
    (
        Conduct::Pure,
        "java.lang",
        "Exception* RuntimeException Illegal* Unsupported* NullPointerException InternalError",
        "new",
    ),
    (Conduct::Pure, "java.lang", "ThreadLocal", "withInitial"),
    (Conduct::Pure, "java.lang.ref", "SoftReference WeakReference", "new"),
    (Conduct::Pure, "java.math", "*", "*"),
    (Conduct::Mutates, "java.util", "Arrays Collections", "addAll fill reverse swap"),
    (Conduct::Pure, "java.util", "Arrays", "asList copyOf*"),
    (Conduct::Pure, "java.util", "Collections", "EMPTY* empty* singleton* nCopies"),
    (Conduct::CallsBack, "java.util", "Collections", "unmodifiable*"),
    (Conduct::Pure, "java.util", "List Set Map EnumSet Optional", "of* copyOf empty entry noneOf range"),
    (Conduct::Pure, "java.util", "Comparator", "*"),
    (Conduct::Pure, "java.util", "Objects", "requireNonNull isNull nonNull"),
    (Conduct::Pure, "java.util", "Locale", "ROOT ENGLISH US UK new"),
    (
        Conduct::Pure,
        "java.util",
        "ArrayDeque ArrayList BitSet EnumMap Hash* IdentityHashMap Linked* Tree*",
        "new",
    ),
    (Conduct::Pure, "java.util", "WeakHashMap Properties Iterator Abstract* Random", "new"),
    (Conduct::Pure, "java.security", "SecureRandom", "new"),
    (Conduct::CallsBack, "java.util.stream", "*", "*"),
    (Conduct::Pure, "java.util.function", "*", "*"),
    (Conduct::Pure, "java.util.regex", "Pattern", "*"),
    (Conduct::Pure, "java.util.concurrent", "Concurrent* CopyOnWrite* Callable", "new newKeySet"),
    (Conduct::Pure, "java.util.concurrent", "TimeUnit", "*"),
    (Conduct::Pure, "java.util.concurrent.atomic", "*", "new"),
    (Conduct::Pure, "java.util.concurrent.locks", "Reentrant*", "new"),
    (Conduct::Pure, "java.time", "Duration Period ZoneOffset", "*"),
    (Conduct::Reads, "java.time", "*", "system*"),
    (Conduct::Reads, "java.time.format", "DateTimeFormatter", "*"),
    (Conduct::Reads, "java.text", "SimpleDateFormat DecimalFormat", "new"),
    (Conduct::Pure, "java.nio.charset", "Charset StandardCharsets", "forName UTF* US_ASCII ISO*"),
    (Conduct::Pure, "java.io", "File", "separator* pathSeparator*"),
    (Conduct::Pure, "java.io", "Serializable Closeable IOException", "new"),
    (Conduct::Opens, "java.io", "File", "new"),
    (Conduct::Opens, "java.nio.file", "Path Paths", "of get"),
    (Conduct::Opens, "java.util.logging", "Logger", "getLogger"),
    (Conduct::Opens, "org.slf4j", "LoggerFactory", "getLogger"),
    (Conduct::Opens, "org.apache.logging.log4j", "LogManager", "getLogger"),
    (Conduct::Opens, "org.apache.commons.logging", "LogFactory", "getLog"),
    (Conduct::Registers, "java.sql", "DriverManager", "registerDriver"),
    (Conduct::Pure, "com.google.common.collect", "Immutable*", "of copyOf builder"),
    (Conduct::Pure, "com.google.common.base", "Joiner Splitter", "on"),
];

fn conduct(path: &str) -> Conduct {
    let words: Vec<&str> = path.split('.').collect();
    let (package, rest) =
        words.split_at(words.iter().take_while(|word| word.starts_with(char::is_lowercase)).count());
    let (package, (class, member, onwards)) = match rest {
        [] => return Conduct::Unknown,
        [class] => (package.join("."), (*class, "new", None)),
        [class, member, onwards @ ..] => (package.join("."), (*class, *member, onwards.last())),
    };
    let fits = |(_, known, classes, members): &&(_, &str, &str, &str)| {
        *known == package && fits_any(classes, class) && fits_any(members, member)
    };
    match (CONDUCTS.iter().find(fits), onwards) {
        (Some((conduct, ..)), None) => *conduct,
        (Some((Conduct::Pure, ..)), Some(last)) => method(last),
        _ if fits_any("java javax jdk sun", words.first().unwrap_or(&"")) || package.is_empty() => {
            Conduct::Unknown
        }
        _ => Conduct::Foreign,
    }
}

fn method(name: &str) -> Conduct {
    const PURE: &str = "charAt contains containsKey endsWith equals equalsIgnoreCase getBytes getClass getName \
        getSimpleName hashCode indexOf isEmpty length matcher matches name ordinal replace size split startsWith \
        substring toCharArray toLowerCase toMillis toNanos toSeconds toString toUpperCase trim";
    const MUTATING: &str =
        "add addAll clear decrementAndGet getAndIncrement incrementAndGet put putAll putIfAbsent";
    match name {
        _ if fits_any(PURE, name) => Conduct::Pure,
        _ if fits_any(MUTATING, name) => Conduct::Mutates,
        _ => Conduct::Unknown,
    }
}

fn trigger(item: &Item) -> Option<Trigger> {
    let is_of_an_instance = || {
        item.references.iter().all(|used| used.timing != Timing::Load)
            && (item
                .references
                .iter()
                .filter(|used| !matches!(used.mention, Mention::Called(_)))
                .map(|used| used.depth))
            .chain(item.blind_calls.iter().map(|call| call.depth))
            .min()
            .is_some_and(|depth| depth > 0)
    };
    match item.kind {
        Kind::Constructor => Some(Trigger::Construction),
        Kind::Field | Kind::Initialiser if is_of_an_instance() => Some(Trigger::Construction),
        // Joining strings, loops, `try` and the collections call these.
        Kind::Method if fits_any("toString hashCode equals compareTo iterator close", item.word()) => {
            Some(Trigger::Use)
        }
        _ => None,
    }
}

#[cfg(test)]
#[test]
fn conduct_goes_by_the_whole_path() {
    let pure = ["java.util.List.of", "java.util.HashMap", "java.util.concurrent.TimeUnit.DAYS.toMillis"];
    assert_eq!(pure.map(conduct), [Conduct::Pure; 3]);
    let unknown = ["List.of", "java.lang.System.out.println", "java.lang.Math.random"];
    assert_eq!(unknown.map(conduct), [Conduct::Unknown; 3]);
    assert_eq!(conduct("lib.List.of"), Conduct::Foreign);
}

fn nature(_: &Item, text: &[u8]) -> Nature {
    let mut referred = text.split_str("::").skip(1).filter_map(|rest| words(rest).next());
    Nature {
        borrows_a_mutator: referred.any(|word| method(&word.to_str_lossy()) == Conduct::Mutates),
        ..Nature::NONE
    }
}
