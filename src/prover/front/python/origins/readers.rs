//! The code that may see which module defined a value: by `__module__`, or in the text of a class.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;
use rustc_hash::FxHashMap;

use super::classes::{Guard, Sort, Source};
use super::keepers::Keepers;
use super::travels::Cargo;
use crate::prover::front::objects::{
    Access, ClassRef, Make, Objects, Probe, Sight, Target, Type, Value, place,
};
use crate::prover::model::facts::NameTest;
use crate::prover::model::{File, ItemRef};
use crate::prover::paths::TreePath;
use crate::prover::project::is_vendored;
use crate::prover::project::python::is_among_tests;
use crate::prover::words::has_word;
use crate::text;

/// What a reader may get.
#[derive(Clone, PartialEq)]
pub enum Subject {
    Anything,
    AnyClass,
    /// An exception, or its class.
    AnyException,
    /// It, an heir, or an object of one.
    Heirs(ClassRef),
    /// An object of it or of an heir, whose text has its module unless its class gives it another.
    TextOf(ClassRef),
    /// A class that it names as the type of a field.
    NamedIn(ClassRef),
    /// A class that a call has made.
    MadeClass,
    /// Anything that is made text, which shows the module of a class.
    UnknownText,
    /// The function that starts there.
    Function(TreePath, usize),
}

impl Subject {
    /// Whether its reader does not show which values it gets.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Anything | Self::AnyClass | Self::AnyException | Self::MadeClass)
    }
}

pub struct Reader {
    pub place: String,
    pub offset: usize,
    pub subjects: Vec<Subject>,
    /// `None` if the name itself is kept.
    pub test: Option<NameTest>,
}

#[derive(Default)]
pub struct Readers {
    by_file: RefCell<FxHashMap<TreePath, Rc<[Reader]>>>,
}

fn own_files_with(objects: &Objects, words: &[&str]) -> Vec<TreePath> {
    let paths = words.iter().flat_map(|word| objects.containing(word).to_vec());
    paths.unique().filter(|path| !is_vendored(path) && !path.ends_with(".pyi")).collect()
}

pub fn files_that_ask(objects: &Objects) -> Vec<TreePath> {
    own_files_with(
        objects,
        &[
            "__module__",
            "getfile",
            "getmodule",
            "getsourcefile",
            "__globals__",
            ".co_filename",
            "self.id(",
            "help(",
            "ickle.dump",
            "ickle import",
        ],
    )
}

/// Those that have the class of some value, and do more than ask it for a member, call it or compare it.
pub fn files_that_may_print_a_class(objects: &Objects) -> Vec<TreePath> {
    static CLASS: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?x-u) \b (?: type\([^()]*\) | __class__ ) \s* (?<used> \.(?:[a-ln-z]|__(?:name|qualname)__) | \( | [=!]= | is\s | in\s )
                | \b (?: type\( | __class__ | map\(type | key=type | __(?:bases?|mro|subclasses)__ | (?:get)?mro\(
                    | exc_info\( | (?:Key|Lookup)Error[^:\n]*\sas\s | __a?exit__ | fields\( | signature\( | get_type_hints\( )",
        )
    });
    let has_one = |text: &[u8]| CLASS.captures_iter(text).any(|found| found.name("used").is_none());
    let signs = "type( (type, =type __class__ __base mro __subclasses__ exc_info( KeyError LookupError exit__ fields( signature( get_type_hints(";
    let mut paths = own_files_with(objects, &signs.split(' ').collect_vec());
    paths.retain(|path| objects.spellers.side.bytes(path).is_none_or(|it| has_one(&it)));
    paths
}

/// Each comparison of a module's name with a literal.
pub fn tests_of_origins(objects: &Objects) -> Vec<NameTest> {
    static COMPARED: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r#"(?-u)__module__[^=!.]*([=!]=|\.\s*startswith)|Equals?\(.*__module__|["'][\s)]*[=!]=[^=]*__module__"#,
        )
    });
    let side = objects.spellers.side;
    let may_compare = |path: &TreePath| side.bytes(path).is_some_and(|it| COMPARED.is_match(&it));
    let files =
        files_that_ask(objects).into_iter().filter(may_compare).filter_map(|path| side.file(&path).ok());
    files
        .flat_map(|file| objects.sketch(&file).probes.iter().filter_map(|it| it.test.clone()).collect_vec())
        .unique()
        .collect()
}

/// Whether code may call the method with an object that is not of its class.
fn may_be_borrowed(objects: &Objects, class: &ClassRef, method: &str) -> bool {
    let is_heir = |other: &ClassRef| objects.lineage(other).classes.contains(class);
    let is_loose = || objects.loose(&Target::Classes(objects.kin(class).classes)).is_some();
    objects.spelling(method).iter().any(|file| {
        let takes_it = |(at, access): (&usize, &Access)| {
            let rest = file.text_from(at + method.len());
            let is_from_an_heir = || {
                let around = objects.classes_in(file).into_iter().rfind(|it| it.span.contains(at));
                (rest.starts_with(b"(self,") || rest.starts_with(b"(self)"))
                    && around.is_some_and(|it| is_heir(&it))
            };
            let is_its_class = |receiver: &Type| match receiver {
                Type::Class(other) => is_heir(other) && !is_from_an_heir(),
                receiver => *receiver == Type::AnyClass || (receiver.is_unknown() && is_loose()),
            };
            access.word == method
                && !rest.starts_with(b"()")
                && (rest.starts_with(b".__func__")
                    || objects.evident_types(file, &access.receiver).iter().any(is_its_class))
        };
        objects.sketch(file).accesses.iter().any(takes_it)
    })
}

fn skips_special_names(file: &Rc<File>, probe: &Probe) -> bool {
    let filters = |item: ItemRef| {
        ["\"_", "'_", "isupper", "callable"].iter().any(|sign| item.bytes().contains_str(sign))
    };
    file.all_items().filter(|item| item.span.contains(&probe.at)).last().is_some_and(filters)
}

/// A wrapper may take the module of what it wraps.
fn may_wrap(file: &File) -> bool {
    has_word(&file.source, "update_wrapper") || file.source.contains_str(")(self)")
}

fn subjects_of(objects: &Objects, file: &Rc<File>, probe: &Probe, found: &Type) -> Vec<Subject> {
    let is_printed = matches!(probe.sight, Sight::Printed | Sight::Tagged);
    let is_borrowed = |class: &ClassRef| {
        let sketch = objects.sketch(file);
        let mut methods = sketch.functions.values().filter(|it| it.owner == Some(class.span.start));
        class.file.path == file.path
            && methods.any(|it| it.span.contains(&probe.at) && may_be_borrowed(objects, class, &it.word))
    };
    let is_a_metaclass = |class: &ClassRef| {
        let lineage = objects.lineage(class);
        lineage.is_open
            || lineage
                .outside
                .iter()
                .any(|base| ["type", "Meta", "Type", "Base"].iter().any(|it| base.ends_with(it)))
    };
    let subject = match found {
        // The members of a class include its module, which code leaves out by its underscores.
        Type::Class(class) if probe.sight == Sight::Fields && !skips_special_names(file, probe) => {
            Subject::Heirs(class.clone())
        }
        _ if probe.sight == Sight::Fields => return Vec::new(),
        Type::Collection(held) if is_printed => {
            let seen = held.iter().flat_map(|it| subjects_of(objects, file, probe, it));
            return seen.chain([Subject::UnknownText]).collect();
        }
        Type::AnyClass => Subject::AnyClass,
        Type::Instance(class) if probe.sight == Sight::Tagged => Subject::Heirs(class.clone()),
        Type::Instance(class) if is_printed => {
            return vec![Subject::TextOf(class.clone()), Subject::UnknownText];
        }
        // The text of a bound method has that of its object.
        Type::Function(own) if is_printed => {
            return Vec::from_iter(
                own.owner.and_then(|start| objects.class(&own.file, start)).map(Subject::TextOf),
            );
        }
        Type::Class(class)
            if !is_printed && objects.opaque_decorator(&class.file, &class.decorators).is_some() =>
        {
            Subject::Anything
        }
        Type::Instance(class)
            if is_borrowed(class) || objects.lineage(class).classes.iter().any(|it| may_wrap(&it.file)) =>
        {
            Subject::Anything
        }
        Type::Instance(class) if is_a_metaclass(class) => Subject::AnyClass,
        Type::Class(class) if is_borrowed(class) || is_a_metaclass(class) => Subject::AnyClass,
        Type::Class(class) | Type::Instance(class) => Subject::Heirs(class.clone()),
        found if is_printed && (found.is_unknown() || *found == Type::Foreign) => Subject::UnknownText,
        _ if is_printed => return Vec::new(),
        // Code may have put anything in place of what is no class.
        Type::Outside(name) if !name.rsplit('.').take(1).all(|last| last.starts_with(char::is_uppercase)) => {
            Subject::Anything
        }
        Type::Foreign => Subject::MadeClass,
        Type::Function(own) if own.decorators.is_empty() && !may_wrap(&own.file) => {
            Subject::Function(own.file.path.clone(), own.span.start)
        }
        Type::Function(_) | Type::Unknown | Type::Given | Type::FromOutside => Subject::Anything,
        Type::Scalar | Type::Collection(_) | Type::Outside(_) | Type::AnyModule | Type::Module(_) => {
            return Vec::new();
        }
    };
    vec![subject]
}

/// What a test of the reader's variable has narrowed it down to.
fn guarded_subject(objects: &Objects, file: &Rc<File>, guards: &[Guard], probe: &Probe) -> Option<Subject> {
    let object = if let Value::ClassOf(object) = &probe.subject { &**object } else { &probe.subject };
    let Value::Variable(local) = object else { return None };
    // A class can answer for objects that do not inherit from it.
    let has_only_heirs = |class: &ClassRef| {
        let lineage = objects.lineage(class);
        let is_plain = lineage.outside.iter().all(|base| base == "object")
            && lineage.classes.iter().all(|it| it.decorators.is_empty());
        class.make == Make::Class
            && !lineage.is_open
            && (is_plain
                || ![".register", "__subclass", "__instancecheck__"].iter().any(|it| objects.is_anywhere(it)))
    };
    guards.iter().filter(|it| it.local == *local && it.span.contains(&probe.at)).find_map(|guard| {
        let Some(base) = &guard.base else { return Some(Subject::AnyException) };
        match objects.evident_types(file, base).as_slice() {
            [Type::Class(class)]
                if has_only_heirs(class)
                    && !objects.kin(class).classes.iter().any(|it| may_wrap(&it.file)) =>
            {
                Some(Subject::Heirs(class.clone()))
            }
            [Type::Outside(name)] if name.ends_with("Exception") => Some(Subject::AnyException),
            _ => None,
        }
    })
}

fn readers_in(objects: &Objects, keepers: &Keepers, path: &TreePath) -> Vec<Reader> {
    let file = objects.spellers.side.file(path).ok();
    let traffic = file.as_ref().map(|file| keepers.traffic(file)).unwrap_or_default();
    let Some((file, traffic)) = file.zip(traffic.as_ref().as_ref()) else {
        return vec![Reader {
            place: path.to_string(),
            offset: 0,
            subjects: vec![Subject::Anything],
            test: None,
        }];
    };
    let reader = |probe: &Probe| {
        let mut types = objects.evident_types(&file, &probe.subject);
        // Text of an unknown value counts only near a class that is a value, so what it is likely to be adds to that.
        if matches!(probe.sight, Sight::Printed | Sight::Tagged) && types.iter().any(Type::is_unknown) {
            types.extend(objects.types(&file, &probe.subject));
        }
        let mut subjects = types.iter().flat_map(|it| subjects_of(objects, &file, probe, it)).collect_vec();
        match guarded_subject(objects, &file, &traffic.guards, probe) {
            Some(subject) if subjects.iter().any(Subject::is_open) => subjects = vec![subject],
            // The text of an exception does not have its module.
            Some(Subject::AnyException) => subjects.retain(|it| *it != Subject::UnknownText),
            _ => {}
        }
        (!subjects.is_empty() && objects.makes_data(&file, probe)).then(|| Reader {
            place: place(&file, probe.at),
            offset: probe.at,
            subjects,
            test: probe.test.clone(),
        })
    };
    let asks = |item: &ItemRef| item.is_unparsed && item.bytes().contains_str("__module__");
    let unread = file.all_items().filter(asks).map(|item| Reader {
        place: place(&file, item.span.start),
        offset: item.span.start,
        subjects: vec![Subject::Anything],
        test: None,
    });
    let sketch = objects.sketch(&file);
    let probes = sketch
        .probes
        .iter()
        .filter(|it| matches!(it.sight, Sight::Fields | Sight::Origin | Sight::Printed | Sight::Tagged));
    let of_a_source = |source: &Source| {
        let subject = match &source.sort {
            Sort::OfAnError => Subject::AnyException,
            Sort::OfAField(owner) => match objects.evident_types(&file, owner).as_slice() {
                [Type::Class(class)] if objects.heirs(class).is_empty() => Subject::NamedIn(class.clone()),
                _ => Subject::AnyClass,
            },
            Sort::Of(class) => {
                return reader(&Probe {
                    at: source.at,
                    sight: Sight::Origin,
                    subject: class.clone(),
                    is_for_a_message: false,
                    is_test_output: source.is_printed_by_a_test && is_among_tests(path),
                    test: None,
                });
            }
        };
        Some(Reader {
            place: place(&file, source.at),
            offset: source.at,
            subjects: vec![subject],
            test: None,
        })
    };
    let lost = traffic.sources.iter().filter(|it| !keepers.confine(objects, &file, &it.ways, Cargo::Class));
    probes
        .filter(|it| !it.is_for_a_message)
        .filter_map(reader)
        .chain(lost.filter_map(of_a_source))
        .chain(unread)
        .collect()
}

impl Readers {
    pub fn of(&self, objects: &Objects, keepers: &Keepers, path: &TreePath) -> Rc<[Reader]> {
        let mut known = self.by_file.borrow_mut();
        Rc::clone(known.entry(path.clone()).or_insert_with(|| readers_in(objects, keepers, path).into()))
    }
}
