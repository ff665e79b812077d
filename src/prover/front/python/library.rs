//! What Python's library, and a few packages that are everywhere, do when they are used at start-up.

use std::sync::LazyLock;

use ruff_python_stdlib::builtins::is_python_builtin;
use rustc_hash::FxHashMap;

use crate::prover::model::Conduct;
use crate::prover::project::python::{first_name, is_standard};
use crate::prover::words::is_among;

/// A module or class, and names in it. `*` is whatever else it has, at any depth. Built-ins have no module.
type Names = &'static [(&'static str, &'static str)];

const PURE: Names = &[
    (
        "",
        "abs all any ascii bin bool bytearray bytes callable chr classmethod compile complex dict divmod enumerate float \
         format frozenset getattr hasattr hash hex id int isinstance issubclass len list memoryview object oct ord \
         pow property range repr reversed round set slice staticmethod str sum super tuple type zip Ellipsis \
         NotImplemented BaseException BaseExceptionGroup Exception ExceptionGroup GeneratorExit KeyboardInterrupt \
         StopAsyncIteration StopIteration __debug__ __doc__ __file__ __name__ __package__",
    ),
    ("abc", "*"),
    (
        "argparse",
        "Action ArgumentParser HelpFormatter Namespace RawDescriptionHelpFormatter RawTextHelpFormatter SUPPRESS",
    ),
    ("array", "*"),
    ("ast", "*"),
    ("asyncio", "Condition Event Lock Protocol Queue Semaphore iscoroutinefunction"),
    ("base64", "*"),
    ("binascii", "*"),
    ("bisect", "bisect bisect_left bisect_right"),
    ("bytes", "fromhex maketrans"),
    ("cmath", "*"),
    ("codecs", "BOM BOM_UTF8 BOM_UTF16 BOM_UTF16_BE BOM_UTF16_LE BOM_UTF32 BOM_UTF32_BE BOM_UTF32_LE"),
    ("collections", "*"),
    (
        "contextlib",
        "AbstractAsyncContextManager AbstractContextManager ContextDecorator ExitStack asynccontextmanager contextmanager nullcontext suppress",
    ),
    ("concurrent.futures", "Executor Future ThreadPoolExecutor"),
    ("contextvars", "ContextVar"),
    ("copy", "*"),
    ("ctypes", "CFUNCTYPE POINTER Structure Union sizeof"),
    ("dataclasses", "*"),
    ("datetime", "*"),
    ("dict", "fromkeys"),
    ("difflib", "*"),
    ("enum", "*"),
    ("errno", "*"),
    ("fnmatch", "*"),
    ("fractions", "*"),
    (
        "functools",
        "WRAPPER_ASSIGNMENTS WRAPPER_UPDATES cache cached_property cmp_to_key lru_cache partial partialmethod \
         singledispatch singledispatchmethod total_ordering wraps",
    ),
    ("hashlib", "*"),
    ("html", "*"),
    ("http", "HTTPMethod HTTPStatus"),
    ("http.HTTPStatus", "*"),
    (
        "inspect",
        "Parameter Signature cleandoc getdoc isclass iscoroutinefunction isfunction ismethod signature",
    ),
    ("int", "from_bytes"),
    ("io", "BufferedIOBase BytesIO IOBase RawIOBase StringIO TextIOBase"),
    ("ipaddress", "*"),
    ("json", "JSONDecoder JSONEncoder"),
    ("keyword", "*"),
    (
        "logging",
        "CRITICAL DEBUG ERROR Filter Formatter Handler INFO Logger LoggerAdapter NOTSET NullHandler WARNING",
    ),
    ("math", "*"),
    ("numbers", "*"),
    ("object", "__init__ __new__"),
    (
        "operator",
        "add and_ attrgetter contains eq ge getitem gt itemgetter le lt mul ne neg not_ or_ sub truediv",
    ),
    ("optparse", "*"),
    ("os", "PathLike curdir devnull fsdecode fsencode fspath linesep name pardir pathsep sep"),
    (
        "os.path",
        "basename commonpath commonprefix dirname isabs join normcase normpath sep split splitdrive splitext",
    ),
    ("pathlib", "PurePath PurePosixPath PureWindowsPath"),
    ("platform", "*"),
    ("posixpath", "basename dirname join normpath split splitext"),
    ("queue", "*"),
    ("random", "Random SystemRandom"),
    ("re", "*"),
    ("shlex", "*"),
    ("stat", "*"),
    ("statistics", "*"),
    ("str", "format join lower maketrans strip upper"),
    ("string", "*"),
    ("struct", "Struct calcsize pack unpack unpack_from"),
    (
        "sys",
        "byteorder executable float_info hexversion implementation intern maxsize maxunicode platform version version_info",
    ),
    ("sys.float_info", "*"),
    ("sys.implementation", "*"),
    ("sys.platform", "*"),
    ("sys.version_info", "*"),
    ("textwrap", "*"),
    ("threading", "Barrier BoundedSemaphore Condition Event Lock RLock Semaphore local"),
    ("types", "*"),
    ("typing", "*"),
    ("typing_extensions", "*"),
    ("unicodedata", "*"),
    ("unittest", "IsolatedAsyncioTestCase SkipTest TestCase expectedFailure skip skipIf skipUnless"),
    ("unittest.mock", "ANY AsyncMock MagicMock Mock PropertyMock call sentinel"),
    ("urllib.parse", "*"),
    ("uuid", "UUID uuid3 uuid5"),
    ("warnings", "deprecated"),
    ("weakref", "WeakKeyDictionary WeakSet WeakValueDictionary proxy ref"),
    ("zlib", "*"),
    ("attr", "Factory attrib attrs dataclass define frozen ib field mutable s"),
    ("attr.validators", "*"),
    ("attrs", "Factory define field frozen mutable"),
    ("attrs.validators", "*"),
    (
        "click",
        "Choice ClickException Command Group ParamType Path argument command group option pass_context pass_obj",
    ),
    ("backoff", "*"),
    ("beartype", "beartype"),
    ("cachetools", "*"),
    ("deprecated", "deprecated"),
    ("django.contrib.auth.decorators", "*"),
    ("django.db.transaction", "atomic"),
    ("django.test", "SimpleTestCase TestCase TransactionTestCase override_settings"),
    ("django.utils.decorators", "method_decorator"),
    ("django.views.decorators", "*"),
    ("funcy", "cached_property decorator memoize once retry wrap_prop wrap_with"),
    ("freezegun", "freeze_time"),
    ("hypothesis", "example given settings"),
    ("hypothesis.strategies", "*"),
    ("jax", "jit pmap vmap"),
    ("mypy_extensions", "*"),
    ("numba", "guvectorize jit njit vectorize"),
    ("parameterized", "*"),
    ("ray", "method remote"),
    (
        "six",
        "PY2 PY3 add_metaclass binary_type integer_types iteritems string_types text_type with_metaclass wraps",
    ),
    ("tenacity", "*"),
    ("tensorflow", "function"),
    ("torch.jit", "ignore script unused"),
    ("wrapt", "decorator"),
    ("django.utils.functional", "cached_property"),
    ("django.utils.translation", "gettext_lazy ngettext_lazy pgettext_lazy"),
    ("mock", "ANY MagicMock Mock call sentinel"),
    ("msgspec", "Struct field"),
    (
        "numpy",
        "arange array asarray bool_ dtype e empty eye finfo float16 float32 float64 full iinfo inf int8 int16 int32 int64 linspace nan ndarray ones pi uint8 uint16 uint32 uint64 zeros",
    ),
    ("numpy.typing", "*"),
    ("packaging.specifiers", "*"),
    ("packaging.version", "*"),
    ("pydantic", "*"),
    ("pytest", "approx fixture hookimpl param"),
    ("pytest.mark", "*"),
    ("pytest_asyncio", "fixture"),
    (
        "torch",
        "Size Tensor bfloat16 bool compile device dtype enable_grad finfo float16 float32 float64 iinfo inference_mode int8 int16 int32 int64 long no_grad uint8",
    ),
    ("torch.autograd", "Function"),
    ("torch.nn", "Module"),
    ("torch.utils.data", "Dataset IterableDataset"),
    ("triton", "Config autotune heuristics jit"),
    ("triton.language", "constexpr"),
];

const CALLS_BACK: Names = &[
    ("", "filter iter map max min sorted"),
    ("collections", "defaultdict"),
    ("functools", "reduce"),
    ("heapq", "merge nlargest nsmallest"),
    ("itertools", "*"),
    ("json", "dumps loads"),
    ("re", "sub subn"),
    ("types", "new_class"),
];

const MUTATES: Names = &[
    ("", "delattr next setattr"),
    ("bisect", "insort insort_left insort_right"),
    ("functools", "update_wrapper"),
    ("heapq", "heapify heappop heappush heappushpop heapreplace"),
    ("object", "__setattr__"),
];

const READS: Names = &[
    ("datetime.date", "fromtimestamp today"),
    ("datetime.datetime", "fromtimestamp now today utcnow"),
    ("decimal", "Decimal"),
    ("logging", "StreamHandler"),
    ("getpass", "getuser"),
    ("glob", "*"),
    ("imp", "get_magic get_suffixes get_tag"),
    ("importlib", "machinery metadata resources"),
    ("importlib.machinery", "*"),
    ("importlib.metadata", "*"),
    ("importlib.resources", "*"),
    ("importlib.util", "find_spec"),
    ("locale", "getlocale getpreferredencoding"),
    ("multiprocessing", "cpu_count"),
    ("os", "access cpu_count getcwd getenv geteuid getpid getuid listdir scandir stat uname urandom walk"),
    ("os.environ", "copy get items keys values"),
    ("os.path", "*"),
    ("shutil", "get_terminal_size which"),
    ("site", "getsitepackages getuserbase getusersitepackages"),
    ("socket", "gethostname has_ipv6"),
    (
        "sys",
        "_getframe base_prefix exc_info exec_prefix flags getdefaultencoding getfilesystemencoding getrecursionlimit \
         getwindowsversion prefix",
    ),
    ("sys.modules", "get"),
    ("sysconfig", "*"),
    ("tempfile", "gettempdir"),
    ("time", "monotonic perf_counter time time_ns"),
    ("uuid", "uuid1 uuid4"),
    ("torch.cuda", "device_count get_device_capability is_available"),
    ("torch.version", "*"),
];

const OPENS: Names = &[
    ("logging", "getLogger"),
    ("pathlib", "Path PosixPath WindowsPath"),
    ("pathlib.Path", "cwd home"),
    ("os", "environ"),
    ("sys", "argv modules path stderr stdin stdout"),
    ("unittest.mock", "patch"),
    ("unittest.mock.patch", "dict multiple object"),
    ("mock", "patch"),
    ("mock.patch", "dict multiple object"),
    ("structlog", "get_logger"),
];

const REGISTERS: Names = &[
    ("absl.flags", "*"),
    ("django.contrib.auth.models", "AbstractBaseUser AbstractUser"),
    ("django.db.models", "Model"),
    ("marshmallow", "Schema"),
    ("mongoengine", "Document DynamicDocument EmbeddedDocument"),
    ("prometheus_client", "Counter Gauge Histogram Info Summary"),
    ("sqlalchemy", "Index Table"),
    ("sqlalchemy.ext.declarative", "declarative_base"),
    ("sqlalchemy.orm", "DeclarativeBase declarative_base"),
    ("sqlalchemy.schema", "Index Table"),
    ("sqlmodel", "SQLModel"),
    ("yaml", "YAMLObject"),
];

const PRINTS: Names = &[
    ("", "SystemExit exit print quit"),
    ("sys", "exit"),
    ("logging", "basicConfig critical debug error exception info warning"),
    ("pprint", "pprint"),
    ("sys.stderr", "flush write"),
    ("sys.stdout", "flush write"),
    ("warnings", "filterwarnings simplefilter warn"),
];

/// They act even where only their value seems to be wanted.
const ACTS: Names = &[
    ("django", "setup"),
    ("django.core.asgi", "get_asgi_application"),
    ("django.core.wsgi", "get_wsgi_application"),
    ("dotenv", "load_dotenv"),
    ("numpy.random", "*"),
    ("pytest", "importorskip"),
    ("ray", "init"),
    ("torch", "manual_seed rand randint randn randperm"),
    ("wandb", "init"),
];

/// The standard modules that keep state for the whole process, or act on the machine. In the others, a call
/// that the tables do not have is taken as one of an outside package is.
const STATEFUL: &str = "__main__ _thread argparse asyncio atexit builtins bz2 cgitb codecs concurrent copyreg csv ctypes \
    curses dbm decimal doctest faulthandler fcntl fileinput ftplib gc getpass gettext gzip http imaplib imp importlib \
    io linecache locale logging lzma mimetypes mmap multiprocessing os pathlib pdb pickle pkgutil poplib pty random readline \
    resource runpy select shelve shutil signal site smtplib socket socketserver sqlite3 ssl subprocess sys syslog \
    tarfile tempfile termios threading time tkinter traceback tracemalloc tty turtle unittest urllib venv warnings \
    wave weakref webbrowser winreg wsgiref xml xmlrpc zipfile zipimport zoneinfo";

const METHODS: [(Conduct, &str); 6] = [
    (
        Conduct::Prints,
        "addHandler critical debug error exception getEffectiveLevel info isEnabledFor setLevel warning",
    ),
    (
        Conduct::Pure,
        "as_posix as_uri bit_length capitalize casefold center copy count decode deleter difference digest encode \
         endswith expandtabs find findall finditer format format_map from_bytes fromkeys fullmatch get getter group \
         groupdict groups hex hexdigest index intersection is_absolute isalnum isalpha isascii isdecimal isdigit \
         isdisjoint isidentifier islower isnumeric isoformat isspace issubset issuperset istitle isupper items join \
         joinpath keys ljust lower lstrip match partition relative_to removeprefix removesuffix replace rfind \
         rindex rjust rpartition rsplit rstrip search setter split splitlines startswith strftime strip swapcase \
         symmetric_difference title to_bytes total_seconds translate union upper values with_name with_stem \
         with_suffix zfill _asdict _replace",
    ),
    (Conduct::CallsBack, "sub subn"),
    (
        Conduct::Mutates,
        "add append appendleft clear difference_update discard extend extendleft insert intersection_update \
         move_to_end pop popitem popleft remove reverse rotate setdefault symmetric_difference_update update",
    ),
    (
        Conduct::Reads,
        "absolute exists expanduser getChild glob is_dir is_file is_symlink isatty iterdir resolve \
         rglob",
    ),
    (Conduct::Requires, "parse_args parse_known_args read_bytes read_text stat"),
];

/// They patch other modules, register with them, or fix a setting of the process when they load.
const OFFENDERS: &str = "_distutils_hack ale_py antigravity comet_ml ddtrace.auto eventlet gevent.monkey hdf5plugin \
    hvplot intel_extension_for_pytorch isaacgym janitor kivy matplotlib.pyplot mpi4py mpl_toolkits.mplot3d \
    pillow_avif pint_pandas pretty_errors pylab rioxarray rlcompleter setuptools sitecustomize sklearn.experimental \
    swifter this torch_npu torch_xla twisted.internet.reactor unsloth";

/// Some platforms or installations lack these.
const PLATFORM_MODULES: &str =
    "_winapi curses fcntl grp msvcrt nt posix pty pwd resource syslog termios tkinter tty winreg winsound";

static KNOWN: LazyLock<FxHashMap<(&str, &str), Conduct>> = LazyLock::new(|| {
    let tables = [
        (Conduct::Pure, PURE),
        (Conduct::CallsBack, CALLS_BACK),
        (Conduct::Mutates, MUTATES),
        (Conduct::Reads, READS),
        (Conduct::Opens, OPENS),
        (Conduct::Registers, REGISTERS),
        (Conduct::Prints, PRINTS),
        (Conduct::Unknown, ACTS),
    ];
    let entries = |(conduct, table): (Conduct, Names)| {
        table
            .iter()
            .flat_map(move |(owner, names)| names.split(' ').map(move |name| ((*owner, name), conduct)))
    };
    tables.into_iter().flat_map(entries).collect()
});

pub fn is_built_in(name: &str) -> bool {
    is_python_builtin(name, u8::MAX, false) || name.starts_with("__")
}

pub fn conduct(path: &str) -> Conduct {
    let path = path.trim_end_matches('.');
    let path = path.strip_prefix("builtins.").unwrap_or(path);
    let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
    let around = path.rmatch_indices('.').filter_map(|(dot, _)| Some((path.get(..dot)?, "*")));
    let listed = [(owner, name)].into_iter().chain(around).find_map(|key| KNOWN.get(&key).copied());
    let class = if name == "__init__" { owner } else { name };
    let is_an_exception = class.starts_with(char::is_uppercase)
        && ["Error", "Exception", "Warning"].iter().any(|end| class.ends_with(end));
    let is_a_constant = !owner.contains('.') && name.len() > 2 && !name.contains(char::is_lowercase);
    let top = first_name(path);
    match listed {
        // `Sequence.register(list)` changes what `isinstance` says, and `global_enum` fills its module.
        _ if matches!(name, "register" | "global_enum") => Conduct::Unknown,
        // A module that is pure as a whole may still have a table to add to.
        Some(Conduct::Pure) if owner.contains('.') && method(name) == Conduct::Mutates => Conduct::Unknown,
        Some(conduct) => conduct,
        None if !is_standard(top) && !is_built_in(top) => Conduct::Foreign,
        None if is_an_exception || (is_standard(top) && is_a_constant) => Conduct::Pure,
        None if !is_built_in(top) && !is_among(STATEFUL, top) => Conduct::Foreign,
        None => Conduct::Unknown,
    }
}

pub fn method(name: &str) -> Conduct {
    METHODS.iter().find(|(_, names)| is_among(names, name)).map_or(Conduct::Unknown, |(conduct, _)| *conduct)
}

pub fn on_load(module: &str) -> Conduct {
    let module = module.replace('\t', ".");
    let holds_it =
        |known: &str| module.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    if OFFENDERS.split(' ').any(holds_it) {
        Conduct::Unknown
    } else if PLATFORM_MODULES.split(' ').any(holds_it) {
        Conduct::Requires
    } else {
        Conduct::Pure
    }
}
