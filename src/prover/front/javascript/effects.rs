//! What the language's own library, Node's, and the commonest packages do when they are used.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::prover::model::{Conduct, Item, Kind, Nature, Parts, Schedule, SharedState, StartUp};
use crate::prover::words::has_word;
use crate::text;

pub const START_UP: StartUp = StartUp {
    schedule: Schedule::OnImport,
    tolerates_early_reads: true,
    conduct,
    method,
    on_load,
    nature,
    getter_maker: Some("defineProperty"),
    deep_copiers: "cloneDeep structuredClone",
    shared_state: SHARED_STATE,
    ..StartUp::NOTHING
};

const SHARED_STATE: &[SharedState] = &[
    SharedState {
        name: "the environment",
        changers: r"\bassign\(process\.env\b|(^|[^.\w])env\.[A-Z_]+\s*=[^=]",
        users: "env",
        parts: Parts::Keys,
    },
    SharedState {
        name: "the working folder",
        changers: r"\bchdir\(",
        users: "cwd fs resolve",
        parts: Parts::None,
    },
    SharedState {
        name: "the page's storage",
        changers: r"Storage\.(setItem|removeItem|clear)\(",
        users: "localStorage sessionStorage",
        parts: Parts::Keys,
    },
    SharedState {
        name: "a file",
        changers: r"\b(writeFile|appendFile|copyFile|mkdir|rename|rm|unlink)(Sync)?\(",
        users: "",
        parts: Parts::Paths,
    },
];

/// Each entry stands for all that is below it too, and the longest one decides.
#[rustfmt::skip]
const LIBRARY: [(Conduct, &[&str]); 9] = [
    (Conduct::Pure, &[
        "undefined", "NaN", "Infinity", "arguments", "__dirname", "__filename", "import.meta", "require.resolve",
        "require.main", "Array", "ArrayBuffer", "BigInt", "Boolean", "DataView", "Date.UTC", "Date.parse", "Intl",
        "Map", "Math", "Number", "Object", "RegExp", "Set", "String", "Symbol", "WeakMap", "WeakRef", "WeakSet",
        "Proxy", "Promise.resolve", "Function.prototype", "Reflect.ownKeys", "Reflect.has", "Reflect.getPrototypeOf",
        "Error", "AggregateError", "EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError",
        "Int8Array", "Int16Array", "Int32Array", "Uint8Array", "Uint8ClampedArray", "Uint16Array", "Uint32Array",
        "Float32Array", "Float64Array", "BigInt64Array", "BigUint64Array", "parseInt", "parseFloat", "isNaN",
        "isFinite", "encodeURI", "encodeURIComponent", "decodeURI", "decodeURIComponent", "atob", "btoa",
        "structuredClone", "URL", "URLSearchParams", "TextEncoder", "TextDecoder", "AbortController", "Headers",
        "document.createElement", "Event", "EventTarget", "HTMLElement", "Buffer", "process.platform", "process.arch", "process.version",
        "process.versions",
        "buffer", "path", "url", "querystring", "string_decoder", "events", "os.EOL", "fs.constants", "util.promisify",
        "util.format", "util.inspect", "util.types", "util.deprecate", "util.TextEncoder", "util.TextDecoder",
        "module.createRequire", "module.builtinModules", "async_hooks.AsyncLocalStorage", "crypto.createHash",
        "http.Agent", "https.Agent", "stream.Readable", "stream.Writable", "stream.Duplex", "stream.Transform", "stream.PassThrough",
        "react.createContext", "react.createElement", "react.createRef", "react.forwardRef", "react.lazy", "react.memo",
        "react.Component", "react.PureComponent", "react.Fragment", "React.Fragment", "prop-types", "preact.h",
        "preact.createContext", "preact.Component", "vue.defineComponent", "vue.defineAsyncComponent", "vue.ref",
        "vue.shallowRef", "vue.reactive", "vue.computed", "jotai.atom", "clsx", "classnames", "semver", "chalk",
        "assert", "assert/strict", "lodash.debounce", "lodash.memoize", "lodash.once", "lodash.throttle",
        "lodash/debounce", "lodash/memoize", "lodash/once", "lodash/throttle", "styled-components", "@emotion/styled",
        "picocolors", "kleur", "graphql-tag", "zod", "yup", "joi", "pathe",
        "it", "test", "before", "after", "beforeAll", "afterAll", "beforeEach", "afterEach", "jest.fn", "vi.fn",
        "jest.mock", "vi.mock", "jest.unmock", "vi.unmock",
    ]),
    (Conduct::CallsBack, &[
        "Array.from", "Array.prototype", "JSON", "Map.groupBy", "Object.groupBy", "Promise", "describe", "suite",
    ]),
    (Conduct::Mutates, &[
        "Object.assign", "Object.defineProperty", "Object.defineProperties", "Object.freeze", "Object.seal",
        "Object.preventExtensions", "Object.setPrototypeOf", "Error.captureStackTrace", "Reflect.set",
        "Reflect.defineProperty", "Reflect.deleteProperty", "util.inherits",
    ]),
    (Conduct::Reads, &[
        "Date", "Math.random", "performance.now", "process.cwd", "process.execPath",
        "process.pid", "process.stdout.isTTY", "import.meta.env", "navigator.userAgent", "navigator.platform", "navigator.language", "navigator.vendor", "navigator.maxTouchPoints",
        "location.href", "location.origin", "location.search", "devicePixelRatio", "matchMedia", "document.getElementById", "document.querySelector", "localStorage.getItem",
        "path.resolve", "path.relative", "pathe.resolve", "pathe.relative", "url.pathToFileURL", "os",
        "fs.existsSync", "crypto.randomUUID", "crypto.randomBytes",
    ]),
    (Conduct::Requires, &["fs.readFileSync", "fs.readdirSync", "fs.realpathSync", "fs.statSync", "fs.lstatSync"]),
    (Conduct::Opens, &["debug", "util.debuglog", "process.env", "process.argv"]),
    (Conduct::Registers, &[
        "mongoose.model", "prom-client.Counter", "prom-client.Gauge", "prom-client.Histogram", "prom-client.Summary",
    ]),
    (Conduct::Prints, &[
        "console.debug", "console.error", "console.info", "console.log", "console.warn", "process.stderr.write",
        "process.stdout.write", "process.exit", "process.on", "process.once",
    ]),
    (Conduct::Unknown, &[
        "Array.prototype.push", "Array.prototype.unshift", "Array.prototype.splice", "Function.prototype.call",
        "Function.prototype.apply", "Object.prototype.__defineGetter__", "Object.prototype.__defineSetter__",
        "URL.createObjectURL", "URL.revokeObjectURL", "import.meta.hot", "process.argv.push", "process.argv.pop",
        "process.argv.shift", "process.argv.unshift", "process.argv.splice", "os.setPriority", "events.on",
        "events.once", "events.setMaxListeners", "events.EventEmitter.setMaxListeners", "debug.enable",
        "debug.disable", "zod.config", "zod.setErrorMap", "zod.z.config", "zod.z.setErrorMap", "yup.addMethod",
        "yup.setLocale", "graphql-tag.disableFragmentWarnings", "test.use", "test.setTimeout", "dotenv",
        "dotenv-expand", "dotenv-flow",
    ]),
];

/// Their functions have the names that other runners make global.
const TEST_RUNNERS: [&str; 6] =
    ["vitest", "@jest/globals", "node:test", "bun:test", "mocha", "@playwright/test"];

/// Node's modules, and the globals that a package could be named like.
#[rustfmt::skip]
const STANDARD: [&str; 62] = [
    "assert", "async_hooks", "child_process", "cluster", "console", "crypto", "dgram", "diagnostics_channel", "dns",
    "domain", "fs", "http", "http2", "https", "inspector", "module", "net", "perf_hooks", "process", "readline", "repl",
    "stream", "timers", "tls", "tty", "util", "v8", "vm", "worker_threads", "zlib", "node", "require", "exports",
    "import", "eval", "global", "window", "self", "document", "navigator", "location", "history", "performance",
    "fetch", "alert", "confirm", "prompt", "open", "close", "caches", "screen", "parent", "top", "chrome", "browser",
    "jest", "vi", "expect", "define", "cy", "$", "_",
];

#[rustfmt::skip]
const OFFENDERS: [&str; 24] = [
    "core-js", "regenerator-runtime", "reflect-metadata", "zone.js", "dotenv/config", "source-map-support/register",
    "@babel/register", "@babel/polyfill", "babel-polyfill", "babel-register", "ts-node/register", "esm", "colors",
    "should", "express-async-errors", "isomorphic-fetch", "whatwg-fetch", "cross-fetch/polyfill", "newrelic",
    "dd-trace", "longjohn", "module-alias/register", "@testing-library/jest-dom", "nock",
];

/// Without the package's version, and the `default` that only an import spells.
fn plain(path: &str) -> String {
    let mut parts: Vec<&str> = path.split('.').filter(|part| *part != "default").collect();
    if let Some(first) = parts.first_mut() {
        *first = first.rsplit_once('@').filter(|(name, _)| !name.is_empty()).map_or(first, |(name, _)| name);
    }
    match parts.as_slice() {
        ["node:test" | "ava" | "tape" | "tap"] | ["tap" | "tape", "test"] => "test".to_owned(),
        [holder, rest @ ..]
            if TEST_RUNNERS.contains(holder)
                || (matches!(*holder, "globalThis" | "window") && !rest.is_empty()) =>
        {
            rest.join(".")
        }
        _ => parts.join("."),
    }
}

fn conduct(path: &str) -> Conduct {
    let is_global = ["globalThis.", "window."].iter().any(|holder| path.starts_with(holder));
    let path = plain(path);
    let listed = |prefix: &str| LIBRARY.iter().find(|(_, paths)| paths.contains(&prefix));
    let mut prefixes = std::iter::successors(Some(&*path), |path| Some(path.rsplit_once('.')?.0));
    // No package has a capital in its name.
    let root = path.split(['.', '/', ':']).next().unwrap_or_default();
    let is_standard = root.is_empty() || STANDARD.contains(&root) || root.contains(char::is_uppercase);
    let unlisted = if is_standard { Conduct::Unknown } else { Conduct::Foreign };
    match prefixes.find_map(listed) {
        // What is inside these is text.
        Some((Conduct::Opens, _)) if root == "process" && path.matches('.').count() > 1 => Conduct::Reads,
        Some(_) if path.ends_with(".prototype") => Conduct::Opens,
        Some((conduct, _)) => *conduct,
        // A member of the global object is no package.
        None if is_global => Conduct::Unknown,
        None => unlisted,
    }
}

#[rustfmt::skip]
pub fn method(name: &str) -> Conduct {
    match name {
        "at" | "bind" | "charAt" | "charCodeAt" | "codePointAt" | "concat" | "endsWith" | "entries" | "flat"
        | "getTime" | "has" | "hasOwnProperty" | "includes" | "indexOf" | "join" | "keys" | "lastIndexOf"
        | "localeCompare" | "match" | "matchAll" | "normalize" | "padEnd" | "padStart" | "repeat" | "slice" | "split"
        | "startsWith" | "substr" | "substring" | "toFixed" | "toISOString" | "toLowerCase" | "toReversed"
        | "toString" | "toUpperCase" | "trim" | "trimEnd" | "trimStart" | "valueOf" | "values" => Conduct::Pure,
        "every" | "filter" | "find" | "findIndex" | "findLast" | "findLastIndex" | "flatMap" | "forEach" | "map"
        | "reduce" | "reduceRight" | "replace" | "replaceAll" | "some" | "toSorted" => Conduct::CallsBack,
        "add" | "clear" | "copyWithin" | "fill" | "test" | "pop" | "push" | "reverse" | "set" | "shift" | "splice"
        | "unshift" => Conduct::Mutates,
        // `get` and `delete` also declare routes, and `sort` both calls back and changes.
        _ => Conduct::Unknown,
    }
}

fn on_load(module: &str) -> Conduct {
    let module = module.split('\t').next().unwrap_or_default();
    let is_within = |name: &&str| {
        module.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '@']))
    };
    if OFFENDERS.iter().any(is_within) && module != "colors/safe" { Conduct::Unknown } else { Conduct::Pure }
}

fn nature(item: &Item, source: &[u8]) -> Nature {
    static STATIC_FIELD: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"\bstatic\s+(readonly\s+)?#?\w+\s*[=;:?]"));
    static ACCESSOR: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"\b[gs]et\s+(\[|#?\w+\s*\()|\bProxy\b|\b(toString|valueOf|toJSON)\s*(\(\)\s*[{:]|:)|\[Symbol\.",
        )
    });
    static ITERATOR: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r"\byield\b|\.((values|keys|entries)\(\)|matchAll\(.*\))\s*;?\s*$")
    });
    Nature {
        keeps_state: item.kind == Kind::Class && STATIC_FIELD.is_match(source),
        runs_when_used: ACCESSOR.is_match(source),
        is_used_up: item.kind != Kind::Class && ITERATOR.is_match(source),
        borrows_a_mutator: says!(source, r"\.(push|splice|unshift)\.(apply|call)\("),
        waits: item.blind_calls.iter().any(|call| call.depth == 0 && call.method.is_none())
            && has_word(source, "await"),
        ..Nature::NONE
    }
}
