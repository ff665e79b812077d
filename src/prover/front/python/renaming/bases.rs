//! What the outside bases and the decorators of a class do with its names.

use super::dialect::BARE_BASES;
use crate::prover::front::objects::{ClassRef, Objects, Type};
use crate::prover::front::python::library::is_built_in;
use crate::prover::model::Tie;
use crate::prover::project::python::{first_name, is_standard};
use crate::prover::words::{fits_any, is_among, is_listed, joints};

/// What an outside class is to its heirs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    /// It has no members but the language's own.
    Bare,
    /// A built-in collection or scalar.
    Standard,
    /// Its text has the name of its class.
    Error,
    /// Its text has the names of its class and fields.
    Record,
    /// The same, by a decorator that adds no members.
    Dataclass,
    TestCase,
    /// A framework's kind of that, which may have any member but a test.
    OtherTestCase,

    /// Any other class of the standard library. Its text may have the name of its class.
    Library,
    Other,
}

const TEST_CASE_MEMBERS: [&str; 17] = [
    "_", "add", "assert", "async", "count", "debug", "default", "do", "enter", "fail", "id", "long", "max",
    "run", "short", "skip", "sub",
];

impl Base {
    pub fn of(name: &str) -> Self {
        match &*name.replace("typing_extensions.", "typing.") {
            name if is_among(BARE_BASES, name) => Self::Bare,
            "enum.Enum" | "enum.IntEnum" | "enum.StrEnum" | "enum.Flag" | "enum.IntFlag" => Self::Record,
            "typing.NamedTuple" | "typing.TypedDict" => Self::Record,
            "unittest.TestCase" | "unittest.IsolatedAsyncioTestCase" => Self::TestCase,
            "dict" | "list" | "tuple" | "str" | "int" => Self::Standard,
            name if is_built_in(name)
                && ["Error", "Exception", "Warning"].iter().any(|it| name.ends_with(it)) =>
            {
                Self::Error
            }
            name if name.ends_with("TestCase") => Self::OtherTestCase,
            name if is_standard(first_name(name)) && !is_among("ast ctypes enum", first_name(name)) => {
                Self::Library
            }
            _ => Self::Other,
        }
    }

    fn may_have(self, word: &str, standard_members: &str) -> bool {
        match self {
            Self::Bare | Self::Dataclass => false,
            Self::Standard => is_among(standard_members, word),
            Self::Error => {
                is_among(standard_members, word)
                    || is_among("code lineno message msg name obj path value", word)
            }
            Self::Record => {
                word.starts_with('_') || is_among("name value", word) || is_among(standard_members, word)
            }
            Self::TestCase => TEST_CASE_MEMBERS.iter().any(|start| word.starts_with(start)),
            Self::OtherTestCase => !word.starts_with("test"),
            Self::Library | Self::Other => true,
        }
    }
}

/// Whether the table has all that a class of the library has or asks for, and not this. Code elsewhere may ask such
/// an object for any plain word.
fn is_known_to_lack(base: &str, word: &str) -> bool {
    const TABLED: &str = "asyncio.Protocol collections.* contextlib.* http.client.* io.* json.* logging.* queue.* \
        socketserver.* subprocess.Popen threading.Thread unittest.IsolatedAsyncioTestCase unittest.TestCase";
    fits_any(TABLED, base)
        && base != "logging.LogRecord"
        && (word.starts_with('_') || (joints(word).next().is_some() && !base.starts_with("unittest.")))
        && !is_listed(include_str!("plain_bases.txt"), word)
        && !is_listed(include_str!("members.txt"), word)
}

/// What the classes that share objects with one have from outside.
pub struct Descent {
    pub kin: Vec<ClassRef>,
    bases: Vec<(Base, String)>,
    /// A decorator or a metaclass that may go by names.
    decorator: Option<String>,
}

impl Descent {
    /// With its heirs, since their bases meet its members.
    pub fn of_members(objects: &Objects, class: &ClassRef) -> Self {
        let kin = objects.kin(class);
        Self::new(objects, &kin.classes, &kin.outside, kin.is_open)
    }

    pub fn of_class(objects: &Objects, class: &ClassRef) -> Self {
        let lineage = objects.lineage(class);
        Self::new(objects, &lineage.classes, &lineage.outside, lineage.is_open)
    }

    fn new(objects: &Objects, kin: &[ClassRef], outside: &[String], is_open: bool) -> Self {
        let mut bases: Vec<_> = outside.iter().map(|name| (Base::of(name), format!("`{name}`"))).collect();
        bases.extend(is_open.then(|| (Base::Other, "a computed base".to_owned())));
        let dataclass = Type::Outside("dataclasses.dataclass".to_owned());
        let is_one = |class: &ClassRef| {
            class.decorators.iter().any(|it| objects.types(&class.file, it).contains(&dataclass))
        };
        bases.extend(kin.iter().any(is_one).then(|| (Base::Dataclass, "`dataclass`".to_owned())));
        let decorator = kin.iter().find_map(|class| objects.opaque_decorator(&class.file, &class.decorators));
        Self { kin: kin.to_vec(), bases, decorator }
    }

    pub fn base(&self, kind: Base) -> Option<String> {
        self.bases.iter().find(|(own, _)| *own == kind).map(|(_, name)| name.clone())
    }

    pub fn record(&self) -> Option<String> {
        self.base(Base::Record).or_else(|| self.base(Base::Dataclass))
    }

    /// Why outside code may go by any of its names.
    pub fn tie(&self) -> Option<Tie> {
        self.decorator.clone().or_else(|| self.base(Base::Other)).map(Tie::Registered)
    }

    pub fn tie_of_member(&self, objects: &Objects, word: &str) -> Option<Tie> {
        let may_have_it = |(base, name): &&(Base, String)| {
            base.may_have(word, objects.dialect.standard_members)
                && !is_known_to_lack(name.trim_matches('`'), word)
        };
        let owner = self.bases.iter().find(may_have_it);
        owner.map(|(_, name)| Tie::Inherited(name.clone())).or_else(|| self.tie())
    }
}
