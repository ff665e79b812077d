//! What is known of the values that JavaScript and its hosts make.

use super::sketcher;
use crate::prover::front::objects::Dialect;
use crate::prover::model::Family;
use crate::prover::project::node::test_mark;
use crate::prover::words::is_among;

pub static DIALECT: Dialect = Dialect {
    family: Family::JavaScript,
    sketch: sketcher::sketch,
    is_for_tests: |path| test_mark(path).is_some() || path.contains("__mocks__/"),
    scalars: "BigInt Boolean Date.now JSON.stringify Math.abs Math.ceil Math.floor Math.max Math.min Math.round Number \
        String parseFloat parseInt",
    collections: "Array Map ReadonlyArray ReadonlyMap ReadonlySet Set WeakMap WeakSet",
    is_concrete: |name| {
        is_among("AbortController Buffer Date Promise RegExp URL URLSearchParams Uint8Array", name)
    },
    bare_bases: "",
    is_transparent: |_| false,
    callers: "addEventListener addListener apply bind call catch every filter finally find findIndex findLast flatMap \
        forEach forwardRef isArray lazy map memo nextTick off on once queueMicrotask reduce removeEventListener \
        removeListener replace replaceAll requestAnimationFrame setImmediate setInterval setTimeout some sort then \
        toBeInstanceOf toSorted toThrow useCallback useEffect useMemo useReducer",
    keepers: "Boolean Map Promise Set add concat createContext createElement delete freeze has includes indexOf push \
        render resolve set unshift useRef useState",
    standard_members: STANDARD_MEMBERS,
    library_members: include_str!("members.txt"),
    catch_alls: "",
    plain_modules: "assert assert/strict path test util",
    loaders: &[
        "import(",
        "import.meta.glob",
        "require(`",
        "require(path",
        "require(_",
        "require.context",
        "/\" +",
        "/' +",
    ],
    setters: &["assign(", "this[", "] = ", "defineProperty(", "Reflect.set("],
    frame_readers: &[],
    may_catch_output: |_, _, _| true,
};

/// Those of the built-in types, and the usual ones of pages and streams.
const STANDARD_MEMBERS: &str = "abort add addEventListener addListener anchor append appendChild apply arguments arrayBuffer at big \
    bind blink blob blur body bodyUsed bold bubbles bytes call caller cancel cancelBubble cancelable catch \
    charAt charCodeAt childNodes classList className clear click clone close codePointAt compile composed \
    composedPath concat constructor copyWithin createElement currentTarget defaultPrevented delete destroy \
    dispatchEvent done dotAll emit end endsWith entries eventNames eventPhase every exec fill filter \
    finally find findIndex findLast findLastIndex fixed flags flat flatMap flush focus fontcolor fontsize \
    forEach formData get getAll getAttribute getBoundingClientRect getContext getDate getDay getElementById \
    getFullYear getHeader getHours getItem getMaxListeners getMilliseconds getMinutes getMonth getSeconds \
    getTime getTimezoneOffset getYear global has hasIndices hasOwnProperty hash headers host hostname href \
    ignoreCase includes indexOf initEvent innerHTML innerText insertBefore isDirectory isFile isPrototypeOf \
    isTrusted isWellFormed italics join json keys lastIndexOf length link listenerCount listeners \
    localeCompare map match matchAll message multiline name nodeType normalize off ok on once open origin \
    padEnd padStart parentNode password pathname pipe pop port postMessage prependListener \
    prependOnceListener preventDefault propertyIsEnumerable protocol pull push querySelector \
    querySelectorAll rawListeners read redirected reduce reduceRight remove removeAllListeners \
    removeAttribute removeChild removeEventListener removeItem removeListener repeat replace replaceAll \
    replaceChild returnValue reverse search searchParams send set setAttribute setDate setFullYear \
    setHeader setHours setItem setMaxListeners setMilliseconds setMinutes setMonth setSeconds setTime \
    setYear shift signal size slice small some sort source splice split srcElement stack start startsWith \
    status statusCode statusText sticky stopImmediatePropagation stopPropagation strike sub substr \
    substring sup tagName target test text textContent then timeStamp toDateString toExponential toFixed \
    toGMTString toISOString toJSON toLocaleDateString toLocaleLowerCase toLocaleString toLocaleTimeString \
    toLocaleUpperCase toLowerCase toPrecision toReversed toSorted toSpliced toString toTimeString \
    toUpperCase toWellFormed transform trim trimEnd trimLeft trimRight trimStart type unicode unicodeSets \
    unshift url username value valueOf values with write writeHead";
