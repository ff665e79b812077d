//! What Go's built-ins and best-known packages do when start-up code uses them.

use crate::prover::model::{Conduct, Item, Kind, Parts, Schedule, SharedState, StartUp, Trigger};
use crate::prover::words::fits_any;

pub const START_UP: StartUp = StartUp {
    schedule: Schedule::WhenLinked,
    conduct,
    method,
    on_load,
    trigger,
    shared_state: SHARED_STATE,
    ..StartUp::NOTHING
};

const SHARED_STATE: &[SharedState] = &[
    SharedState {
        name: "the environment",
        changers: r"\bos\.(Setenv|Unsetenv|Clearenv)\(",
        users: "Environ ExpandEnv Getenv LookupEnv",
        parts: Parts::Keys,
    },
    SharedState {
        name: "the working folder",
        changers: r"\bos\.Chdir\(",
        users: "Abs Getwd Open ReadDir ReadFile Stat",
        parts: Parts::None,
    },
    SharedState {
        name: "the seed of random numbers",
        changers: r"\brand\.Seed\(",
        users: "rand",
        parts: Parts::None,
    },
    SharedState { name: "a flag", changers: r"\bflag\.Set\(", users: "flag", parts: Parts::Keys },
    SharedState {
        name: "the time zone",
        changers: r"\btime\.Local\s*=[^=]",
        users: "time",
        parts: Parts::None,
    },
    SharedState {
        name: "a file",
        changers: r"\b(os|ioutil)\.(Create|Mkdir|MkdirAll|OpenFile|Remove|RemoveAll|Rename|WriteFile)\(",
        users: "",
        parts: Parts::Paths,
    },
];

/// A package and a name, which may end in `*`. The first row that fits decides. Built-ins have no package.
const CONDUCTS: &[(Conduct, &str, &str)] = &[
    (Conduct::Mutates, "", "append clear close copy delete"),
    (Conduct::Unknown, "", "C panic print println recover"),
    (
        Conduct::Pure,
        "",
        "any bool byte cap comparable complex* error false float32 float64 imag int int8 int16 int32 int64 iota",
    ),
    (
        Conduct::Pure,
        "",
        "len make max min new nil real rune string true uint uint8 uint16 uint32 uint64 uintptr",
    ),
    (Conduct::Mutates, "strconv fmt", "Append* Sscan*"),
    (Conduct::Mutates, "unicode/utf8 unicode/utf16", "Append* EncodeRune"),
    (Conduct::Mutates, "bytes", "NewBuffer"),
    (Conduct::CallsBack, "strings bytes", "Map ContainsFunc FieldsFunc* IndexFunc LastIndexFunc TrimFunc"),
    (Conduct::CallsBack, "strings bytes", "TrimLeftFunc TrimRightFunc"),
    (Conduct::CallsBack, "fmt", "Errorf Sprint*"),
    (Conduct::CallsBack, "errors github.com/pkg/errors golang.org/x/xerrors", "Errorf Is Wrap*"),
    (Conduct::Pure, "errors github.com/pkg/errors golang.org/x/xerrors", "New Join Err*"),
    (
        Conduct::Pure,
        "bytes cmp math math/bits math/cmplx path regexp strconv strings unicode unicode/utf8",
        "*",
    ),
    (Conduct::Pure, "unicode/utf16 container/list html", "*"),
    (Conduct::Pure, "math/big", "New*"),
    (Conduct::Pure, "unsafe", "Sizeof Alignof Offsetof"),
    (Conduct::Pure, "reflect", "DeepEqual Indirect Kind New Ptr Struct Type* Value ValueOf Zero"),
    (Conduct::Pure, "runtime", "Caller* Compiler FuncForPC GOARCH GOOS NumCPU Version"),
    (Conduct::Pure, "context", "Background TODO WithValue Canceled DeadlineExceeded"),
    (Conduct::Pure, "sync", "Cond Map Mutex Once OnceFunc OnceValue* Pool RWMutex WaitGroup"),
    (Conduct::Pure, "slices maps", "Clone Concat Contains Equal Index Max Min"),
    (Conduct::Pure, "slices maps", "All BinarySearch Compare IsSorted Keys Repeat Values"),
    (
        Conduct::CallsBack,
        "slices maps",
        "BinarySearchFunc Collect CompareFunc ContainsFunc EqualFunc IndexFunc MaxFunc",
    ),
    (Conduct::CallsBack, "slices sort", "IsSortedFunc MinFunc Search* Sorted*"),
    (Conduct::Mutates, "sort slices", "Float64s Ints Reverse Sort Stable Strings"),
    (Conduct::Mutates, "sync/atomic", "Add* Load* Store* Swap* CompareAndSwap*"),
    (
        Conduct::Pure,
        "time",
        "Duration Time Month Weekday Nanosecond Microsecond Millisecond Second Minute Hour",
    ),
    (Conduct::Pure, "time", "UTC RFC* Date* Unix* FixedZone ParseDuration"),
    (Conduct::Reads, "time", "Now Since Until Local Parse LoadLocation"),
    (
        Conduct::Pure,
        "path/filepath",
        "Base Clean Dir Ext FromSlash IsAbs Join Match Rel Separator Split* ToSlash",
    ),
    (Conduct::Reads, "path/filepath", "Abs EvalSymlinks Glob"),
    (Conduct::Pure, "os io io/fs syscall", "EOF Err* FileMode Mode* O_* Path* Errno Signal SIG* Discard"),
    // A call of one of these types is a conversion.
    (
        Conduct::Pure,
        "io",
        "ByteReader ByteWriter Closer ReadCloser ReadSeekCloser ReadSeeker ReadWrite* Reader ReaderAt ReaderFrom",
    ),
    (Conduct::Pure, "io", "Seeker StringWriter WriteCloser WriteSeeker Writer WriterAt WriterTo"),
    (Conduct::Pure, "fmt flag sort io/fs", "Stringer Formatter Value Interface FS FileInfo DirEntry"),
    (Conduct::Pure, "net net/http", "Addr Conn Listener Handler RoundTripper ResponseWriter Flusher"),
    (Conduct::Pure, "encoding encoding/json", "Marshaler Unmarshaler TextMarshaler TextUnmarshaler"),
    (Conduct::Pure, "os.ErrClosed os.ErrExist os.ErrInvalid os.ErrNotExist os.ErrPermission io.EOF", "Error"),
    (Conduct::Pure, "syscall", "AF_* IPPROTO_* SOCK_* SOL_* SO_* S_IF*"),
    (
        Conduct::Reads,
        "os",
        "Environ Executable ExpandEnv Get* Hostname LookupEnv Lstat ReadDir ReadFile Stat",
    ),
    (Conduct::Reads, "os", "TempDir User*"),
    (Conduct::Opens, "os", "Args File Stdin Stdout Stderr"),
    (Conduct::Prints, "fmt log", "Fatal* Fprint* Print*"),
    (Conduct::Reads, "runtime/debug", "ReadBuildInfo"),
    (Conduct::Opens, "log log/slog bufio", "New*"),
    (Conduct::Pure, "log", "Ldate Ltime Lmicroseconds Llongfile Lshortfile LUTC Lmsgprefix LstdFlags"),
    (
        Conduct::Pure,
        "net net/netip net/url",
        "IP* CIDRMask JoinHostPort Parse* MustParse* PathEscape QueryEscape",
    ),
    (Conduct::Pure, "net/http", "CanonicalHeaderKey Err* HandlerFunc Header Method* NewServeMux Status*"),
    (Conduct::Pure, "text/template html/template", "New Must FuncMap HTML"),
    (Conduct::Pure, "encoding/hex", "DecodeString EncodeToString"),
    (Conduct::Pure, "encoding/base32 encoding/base64", "NewEncoding StdEncoding URLEncoding Raw* NoPadding"),
    (Conduct::Pure, "encoding/json", "RawMessage Number"),
    (Conduct::Pure, "hash/crc32 hash/crc64", "MakeTable Checksum* Castagnoli IEEE ECMA ISO"),
    (Conduct::Pure, "crypto/md5 crypto/sha1 crypto/sha256 crypto/sha512 hash/fnv", "New* Sum* Size*"),
    (Conduct::Pure, "google.golang.org/grpc/codes", "*"),
    (Conduct::Pure, "google.golang.org/grpc/status", "New Error"),
    (
        Conduct::Pure,
        "github.com/prometheus/client_golang/prometheus",
        "New* ExponentialBuckets LinearBuckets",
    ),
    (Conduct::Registers, "github.com/prometheus/client_golang/prometheus", "MustRegister Register"),
    (Conduct::Registers, "github.com/prometheus/client_golang/prometheus/promauto expvar", "New* Publish"),
    (Conduct::Registers, "flag github.com/spf13/pflag", "Bool* Duration* Float64* Int* String* Uint* Var"),
    (Conduct::Registers, "github.com/gogo/protobuf/proto github.com/golang/protobuf/proto", "Register*"),
    (Conduct::Opens, "syscall golang.org/x/sys/windows", "NewLazy*"),
    (Conduct::Registers, "database/sql encoding/gob crypto", "Register*"),
    (Conduct::Registers, "net/http", "Handle HandleFunc"),
    (Conduct::Registers, "github.com/caddyserver/caddy/v2", "RegisterModule"),
    (Conduct::Unknown, "github.com/joho/godotenv", "*"),
    (Conduct::Unknown, "github.com/onsi/ginkgo github.com/onsi/ginkgo/v2 gopkg.in/check.v1", "*"),
];

/// Linking one of these registers a handler, a format, a hash, a driver or a flag.
const OFFENDERS: &str = "expvar net/http/pprof time/tzdata image/gif image/jpeg image/png crypto/md5 crypto/sha1 \
    crypto/sha256 crypto/sha512 golang.org/x/net/trace golang.org/x/image github.com/golang/glog \
    github.com/lib/pq github.com/go-sql-driver/mysql github.com/mattn/go-sqlite3 modernc.org/sqlite \
    github.com/jackc/pgx/v4/stdlib github.com/jackc/pgx/v5/stdlib \
    google.golang.org/grpc/encoding/gzip k8s.io/client-go/plugin";

pub fn conduct(path: &str) -> Conduct {
    let fits = |(_, packages, names): &&(_, &str, &str)| {
        let (package, name) = path.rsplit_once('.').unwrap_or(("", path));
        fits_any(packages, package) && fits_any(names, name)
    };
    // Only a path from outside the standard library starts with a host.
    let is_foreign = path.split_once('/').is_some_and(|(host, _)| host.contains('.'));
    let unlisted = if is_foreign { Conduct::Foreign } else { Conduct::Unknown };
    CONDUCTS.iter().find(fits).map_or(unlisted, |(conduct, ..)| *conduct)
}

fn method(name: &str) -> Conduct {
    const PURE: &str = "Cmp Elem Error Err FindAllString* FindString* Hours Kind MatchString Milliseconds Minutes \
        Nanoseconds ReplaceAllString Seconds String UTC Unix*";
    match name {
        _ if fits_any(PURE, name) => Conduct::Pure,
        "Fd" | "Stat" => Conduct::Reads,
        "Lock" | "Unlock" | "RLock" | "RUnlock" | "Longest" | "SetString" | "Lsh" | "Exp" => Conduct::Mutates,
        _ => Conduct::Unknown,
    }
}

fn on_load(package: &str) -> Conduct {
    let is_within = |known: &str| {
        package.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    if ["github.com/joho/godotenv/autoload", "go.uber.org/automaxprocs"].into_iter().any(is_within) {
        Conduct::Unknown
    } else if OFFENDERS.split(' ').any(is_within) {
        Conduct::Registers
    } else {
        Conduct::Pure
    }
}

/// The standard library calls these, to format, compare, encode, sort or copy a value.
fn trigger(item: &Item) -> Option<Trigger> {
    let is_implicit = fits_any(
        "Error Format GoString Is Len Less Marshal* Read String Swap Unmarshal* Unwrap Write WriteString",
        item.word(),
    );
    (item.kind == Kind::Method && is_implicit).then_some(Trigger::Use)
}

#[cfg(test)]
#[test]
fn conduct_goes_by_the_whole_path() {
    assert_eq!(["int64", "path/filepath.Join", "errors.New"].map(conduct), [Conduct::Pure; 3]);
    assert_eq!(["log.SetFlags", "os.Stdout.Close", "generated"].map(conduct), [Conduct::Unknown; 3]);
    assert_eq!(conduct("up.test/errors.New"), Conduct::Foreign);
}
