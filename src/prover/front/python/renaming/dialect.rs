//! What is known of the values that Python and its library make.

use ruff_python_stdlib::builtins::is_exception;

use super::messages::LATEST_MINOR;
use super::{output, sketcher};
use crate::prover::front::objects::Dialect;
use crate::prover::model::Family;
use crate::prover::project::python::{first_name, is_among_tests, is_standard};
use crate::prover::words::is_among;

pub const BARE_BASES: &str = "abc.ABC object typing.Generic";

pub static DIALECT: Dialect = Dialect {
    family: Family::Python,
    sketch: sketcher::sketch,
    is_for_tests: is_among_tests,
    scalars: "abs bool bytes chr complex float hash id int isinstance len ord repr round str json.dumps",
    collections: "dict frozenset list set sorted tuple typing.Dict typing.FrozenSet typing.List typing.Set typing.Tuple",
    is_concrete,
    bare_bases: BARE_BASES,
    is_transparent,
    callers: "all any assertEqual assertIn assertIs assertIsInstance assertIsNone assertIsNotNone assertNotEqual \
        assertRaises assertRaisesRegex assertTrue assertFalse bool callable cast filter groupby hash id isinstance issubclass \
        len map max min raises reduce sort sorted sub sum super type",
    keepers: "add append appendleft copy critical debug deepcopy deque dict discard enumerate error exception extend \
        format frozenset get getattr hasattr index info insert iter list log next object param parametrize partial pop print put ref remove repr reversed set \
        setattr setdefault str tuple update warn warning zip",
    standard_members: STANDARD_MEMBERS,
    library_members: include_str!("members.txt"),
    catch_alls: "__getattr__ __getattribute__ __setattr__ __delattr__",
    plain_modules: "__future__ abc collections contextlib copy dataclasses enum functools itertools json math operator \
        re sys time typing unittest pytest",
    loaders: &["import_module", "__import__", "sys.modules", "module_from_spec", "load_module", "run_path"],
    setters: &["setattr(", "__dict__", "vars("],
    frame_readers: &["f_locals", "f_globals"],
    may_catch_output: output::may_catch_output,
};

/// A class of the standard library, other than one that stands for a type or for any object.
fn is_concrete(name: &str) -> bool {
    const STAND_INS: &str = "abc builtins collections contextlib copy ctypes mock multiprocessing numbers types typing \
        unittest weakref xmlrpc";
    let (module, last) = (first_name(name), name.rsplit('.').next().unwrap_or_default());
    name == "open"
        || is_exception(name, LATEST_MINOR)
        || (is_standard(module)
            && !is_among(STAND_INS, module)
            && name.split('.').count() == 2
            && last.starts_with(char::is_uppercase))
}

fn is_transparent(name: &str) -> bool {
    const DECORATORS: &str = "abc.ABCMeta abc.abstractmethod abc.abstractproperty classmethod \
        contextlib.asynccontextmanager contextlib.contextmanager dataclasses.dataclass enum.unique functools.cache \
        functools.cached_property functools.lru_cache functools.total_ordering functools.wraps property staticmethod type \
        typing.final typing.no_type_check typing.overload typing.override typing.runtime_checkable \
        unittest.expectedFailure";
    const FAMILIES: [&str; 4] = ["mock.patch", "pytest.mark.", "unittest.mock.patch", "unittest.skip"];
    is_among(DECORATORS, &name.replace("typing_extensions.", "typing."))
        || FAMILIES.iter().any(|family| name.starts_with(family))
}

/// Those of the built-in types, and those of the library's usual classes that are more than one word.
const STANDARD_MEMBERS: &str = "BOOLEAN_STATES NONSPACECRE OPTCRE OPTCRE_NV SECTCRE _asdict _fields _make _replace add addFilter \
    addHandler add_argument add_argument_group add_done_callback add_header add_mutually_exclusive_group \
    add_note add_section add_subparsers append appendleft args as_bytes as_integer_ratio as_posix as_string \
    as_uri astimezone bit_count bit_length buffer c_contiguous callHandlers call_args call_count capitalize \
    casefold cast center characters_written clear close closed combine conjugate contiguous \
    convert_arg_line_to_args copy count createLock create_task ctime date day days decode del_param \
    denominator detach difference difference_update discard dst elements encode encoding end endpos endswith \
    errno errors expand expandtabs extend extendleft f_contiguous filename filename2 fileno find findCaller \
    findall finditer flags flush fold format format_help format_map format_usage from_bytes fromhex \
    fromisocalendar fromisoformat fromkeys fromordinal fromtimestamp fullmatch get getChild \
    getEffectiveLevel getName get_all get_boundary get_charset get_charsets get_content_charset \
    get_content_disposition get_content_maintype get_content_subtype get_content_type get_coro get_default \
    get_default_type get_filename get_loop get_name get_nowait get_param get_params get_payload get_stack \
    get_unixfrom getbuffer getvalue gi_code gi_frame gi_running gi_suspended gi_yieldfrom group groupdict \
    groupindex groups handleError hardlink_to hasHandlers has_option has_section hex hour imag index indices \
    insert intersection intersection_update isDaemon isEnabledFor isSet is_absolute is_alive is_block_device \
    is_char_device is_dir is_fifo is_file is_integer is_mount is_multipart is_relative_to is_reserved is_set \
    is_socket is_symlink isalnum isalpha isascii isatty isdecimal isdigit isdisjoint isidentifier islower \
    isnumeric isocalendar isoformat isoweekday isprintable isspace issubset issuperset istitle isupper items \
    itemsize iter_content join keys lastgroup lastindex line_buffering link_to ljust lower lstrip makeRecord \
    maketrans match max maxlen microsecond microseconds min minute month most_common move_to_end name \
    native_id nbytes ndim newlines notifyAll notify_all now numerator obj parse_args parse_intermixed_args \
    parse_known_args parse_known_intermixed_args partition pattern pop popitem popleft pos print_help \
    print_stack print_usage put_nowait raise_for_status raw_items re read read1 read_bytes read_dict \
    read_file read_string read_text readable readinto readinto1 readline readlines readonly real reconfigure \
    regs relative_to release remove removeFilter removeHandler remove_done_callback remove_option \
    remove_section removeprefix removesuffix replace replace_header resolution return_value reverse rfind \
    rindex rjust rotate rpartition rsplit rstrip run_until_complete scanner search second seconds seek \
    seekable send send_signal setDaemon setFormatter setLevel setName set_boundary set_charset \
    set_default_type set_defaults set_exception set_name set_param set_payload set_raw set_result set_type \
    set_unixfrom setdefault shape side_effect sort span split splitlines st_mode st_mtime st_size start \
    startswith status_code step stop strerror strftime strides string strip strptime sub subn suboffsets \
    subtract swapcase symlink_to symmetric_difference symmetric_difference_update task_done tell throw time \
    timestamp timetuple timetz title to_bytes tobytes today tolist toordinal toreadonly total total_seconds \
    translate truncate tzinfo tzname union universal_newlines update upper utcfromtimestamp utcnow utcoffset \
    utctimetuple values wait_for weekday with_name with_stem with_suffix with_traceback writable write \
    write_bytes write_text write_through writelines year zfill";
