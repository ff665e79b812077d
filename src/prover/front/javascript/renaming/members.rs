//! Why the name of a member, a class or a function is not free to change.

use std::rc::Rc;

use bstr::ByteSlice;

use crate::prover::front::objects::{
    ClassRef, FunctionRef, Loose, Make, Member, Objects, Sight, Target, Value, place,
};
use crate::prover::model::{File, Kind, Tie};
use crate::prover::resolve::Likelihood::{Perhaps, Surely};
use crate::prover::words::{is_among, word_spans, words};

/// The language, or its hosts, ask any object for these.
const PROTOCOLS: &str = "asymmetricMatch catch constructor done finally handleEvent hasOwnProperty inspect length message \
    name next prototype return stack then throw toJSON toLocaleString toString valueOf";
/// Frameworks ask a class for these, whatever it extends.
const LIFECYCLE: &str = "adoptedCallback attributeChangedCallback connectedCallback contextType defaultProps \
    disconnectedCallback displayName forceUpdate getDerivedStateFromError getDerivedStateFromProps getInitialProps \
    getSnapshotBeforeUpdate observedAttributes propTypes props render setState shouldComponentUpdate state";
/// Nest asks any provider for these.
const PROVIDER_HOOKS: &str =
    "beforeApplicationShutdown onApplicationBootstrap onApplicationShutdown onModuleDestroy onModuleInit";
const LIFECYCLE_PREFIXES: [&str; 5] = ["__", "$", "component", "UNSAFE_", "ng"];
const PRINTS_ANYTHING: &[&str] = &["(console.log)", "(console.error)", "= console.", "= console;"];
const PRINTS_AN_ERROR: &[&str] =
    &["log(e)", "log(err)", "log(error)", "error(e)", "error(err)", "error(error)"];

/// Whether an outside base has only the standard members and those of a lifecycle, and ignores its heirs' names.
fn is_plain(base: &str) -> bool {
    const BASES: &str = "Array Error EventTarget Map RangeError Set TypeError events events.EventEmitter events.default \
        react.Component react.PureComponent react.default.Component react.default.PureComponent";
    is_among(BASES, base.trim_start_matches("node:"))
}

fn is_for_a_framework(word: &str) -> bool {
    let has = |prefix: &&str| {
        word.strip_prefix(prefix)
            .is_some_and(|rest| !prefix.starts_with(['n', 'c']) || rest.starts_with(char::is_uppercase))
    };
    LIFECYCLE_PREFIXES.iter().any(has) || is_among(PROVIDER_HOOKS, word)
}

fn by_decorators(objects: &Objects, classes: &[ClassRef]) -> Option<Tie> {
    classes
        .iter()
        .find_map(|class| objects.opaque_decorator(&class.file, &class.decorators))
        .map(Tie::Registered)
}

pub fn tie_of_member(objects: &Objects, class: &ClassRef, member: &Member) -> Option<Tie> {
    let (word, kin) = (&member.word, objects.kin(class));
    let decorated = objects.opaque_decorator(&class.file, &member.decorators).map(Tie::Registered);
    // A method that is not called at once loses its receiver.
    let borrowed = || objects.borrowed(class, word, |_, rest| !rest.starts_with(b"("));
    if word.starts_with('#') {
        return decorated.or_else(borrowed);
    }
    if is_among(PROTOCOLS, word) || is_for_a_framework(word) {
        return Some(Tie::Protocol("JavaScript or a framework".to_owned()));
    }
    let is_standard = is_among(objects.dialect.standard_members, word) || is_among(LIFECYCLE, word);
    let base = kin
        .outside
        .iter()
        .find(|base| is_standard || word.starts_with('_') && base.contains("events") || !is_plain(base));
    let base = base.map(|it| format!("`{it}`")).or_else(|| kin.is_open.then(|| "a computed base".to_owned()));
    let (itself, instances) = (Target::Classes(kin.classes.clone()), Target::Objects(kin.classes.clone()));
    let both = || [&instances, &itself].into_iter();
    let by_make = || match (class.make, member.kind) {
        (Make::Enum, _) => objects.loose(&itself).map(Tie::Reflected),
        (Make::Literal | Make::Interface, Kind::Field) => {
            Some(Tie::Shown("whatever gets its object".to_owned()))
        }
        (Make::Literal, _)
            if !kin.classes.iter().any(|it| it != class && it.members.iter().any(|it| it.word == *word)) =>
        {
            Some(Tie::Shown("whatever gets its object".to_owned()))
        }
        (Make::Literal, _) => {
            objects.probed(&instances, &[Sight::Fields, Sight::Enumerated], Perhaps).map(Tie::Reflected)
        }
        (Make::Interface, _) => {
            (!is_implemented(objects, word)).then(|| Tie::Inherited("what implements it".to_owned()))
        }
        (Make::Class, Kind::Field) => {
            let probed =
                objects.probed(&instances, &[Sight::Fields, Sight::Enumerated, Sight::Stored], Perhaps);
            probed
                .or_else(|| objects.leaves_sight(&instances))
                .or_else(|| objects.text_near(&class.file, class.span.start, PRINTS_ANYTHING))
                .or_else(|| objects.loose(&itself))
                .map(Tie::Shown)
        }
        (Make::Class, _) => {
            let is_it = |it: &Loose| it.value.word() == word && !is_among(objects.dialect.callers, &it.taker);
            let is_loose =
                objects.spelling(word).iter().any(|file| objects.sketch(file).loose.iter().any(is_it));
            let by_a_name = || is_loose.then(|| objects.probed(&instances, &[Sight::Name], Perhaps))?;
            objects
                .spelling(word)
                .iter()
                .find_map(|file| looked_at(objects, file, word))
                .or_else(by_a_name)
                .map(Tie::Reflected)
        }
    };
    // A method is not its object's own, so code must have the prototype or the class to list it.
    let may_be_listed = || match (class.make, member.kind) {
        (Make::Class, Kind::Method) => {
            let has_the_class = objects.probed_itself(&itself, &[Sight::Members]).is_some();
            let is_decorated =
                kin.classes.iter().flat_map(|it| &it.members).any(|it| !it.decorators.is_empty());
            has_the_class
                || is_decorated
                || objects.probed(&instances, &[Sight::Prototype], Perhaps).is_some()
        }
        (make, _) => make != Make::Enum,
    };
    let reflected = || {
        (both().find_map(|it| objects.probed(it, &[Sight::Lookup], Surely)))
            .or_else(|| objects.probed_where_given(&instances, Sight::Lookup))
            .or_else(|| objects.looked_up(&instances, word, false))
            .or_else(|| objects.probed(&instances, &[Sight::Members], Perhaps).filter(|_| may_be_listed()))
    };
    (base.map(Tie::Inherited).or(decorated))
        .or_else(|| by_decorators(objects, &kin.classes))
        .or_else(by_make)
        .or_else(|| reflected().map(Tie::Reflected))
        .or_else(|| objects.outside_user_of(&kin.classes, word, is_standard).map(Tie::Registered))
        .or_else(borrowed)
}

/// Where a file asks a method for its name or its text, prints it, or gives it another name in a pattern.
fn looked_at(objects: &Objects, file: &Rc<File>, word: &str) -> Option<String> {
    let is_it = |value: &Value| match value {
        Value::Either(values) => values.iter().any(|it| it.word() == word),
        value => value.word() == word,
    };
    let sketch = objects.sketch(file);
    let probes = sketch
        .probes
        .iter()
        .filter(|it| matches!(it.sight, Sight::Name | Sight::Printed) && is_it(&it.subject));
    let keys = sketch
        .accesses
        .iter()
        .filter(|(at, it)| it.word == word && file.text_from(*at + word.len()).starts_with(b":"));
    probes.map(|it| it.at).chain(keys.map(|(at, _)| *at)).next().map(|at| place(file, at))
}

/// A type only describes a value, which may be made elsewhere.
fn is_implemented(objects: &Objects, word: &str) -> bool {
    let mut classes = objects.spelling(word).into_iter().flat_map(|file| objects.classes_in(&file));
    classes.any(|class| class.make != Make::Interface && class.members.iter().any(|it| it.word == word))
}

pub fn tie_of_class(objects: &Objects, class: &ClassRef) -> Option<Tie> {
    if class.make != Make::Class {
        return None;
    }
    let lineage = objects.lineage(class);
    let base = lineage.outside.iter().find(|base| !is_plain(base)).map(|base| format!("`{base}`"));
    let (itself, own) = (Target::Classes(lineage.classes.clone()), vec![class.clone()]);
    (base.or_else(|| lineage.is_open.then(|| "a computed base".to_owned())).map(Tie::Registered))
        .or_else(|| by_decorators(objects, &lineage.classes))
        .or_else(|| objects.probed_itself(&itself, &[Sight::Name, Sight::ClassName]).map(Tie::Reflected))
        .or_else(|| objects.probed(&itself, &[Sight::Source], Surely).map(Tie::Stringified))
        .or_else(|| objects.handed_out(&Target::Classes(own.clone()), Surely).map(Tie::Registered))
        .or_else(|| {
            let instances = Target::Objects(own);
            let is_an_error = lineage.outside.iter().any(|base| base.ends_with("Error"));
            let near = |signs| objects.text_near(&class.file, class.span.start, signs);
            // A base may print `this`.
            (objects.probed(&Target::Objects(lineage.classes.clone()), &[Sight::Printed], Surely))
                .or_else(|| objects.probed_where_given(&instances, Sight::Printed))
                .or_else(|| objects.printed_nearby(&instances))
                .or_else(|| printed_when_made(objects, &class.file, class.span.start, &class.word))
                .or_else(|| is_an_error.then(|| near(PRINTS_AN_ERROR))?)
                .or_else(|| objects.is_anywhere(".default.name").then(|| "`.default.name`".to_owned()))
                .map(Tie::Shown)
        })
}

/// Where a line that prints has `new` for this constructor, or the console is handed anything.
fn printed_when_made(objects: &Objects, home: &Rc<File>, start: usize, word: &str) -> Option<String> {
    let made = format!("new {word}(");
    let holders = objects.holders(home, start);
    let on_a_line = holders.files.iter().find_map(|file| {
        let sketch = objects.sketch(file);
        let mut probes = sketch.probes.iter().filter(|it| it.sight == Sight::Printed);
        let is_whole = |line: &[u8]| {
            line.split_once_str(&made)
                .is_some_and(|(_, rest)| !rest.contains_str(").") && !line.contains_str("JSON."))
        };
        probes.find(|it| is_whole(file.line_text(it.at))).map(|it| place(file, it.at))
    });
    on_a_line.or_else(|| objects.text_near(home, start, PRINTS_ANYTHING))
}

pub fn tie_of_function(objects: &Objects, function: &FunctionRef) -> Option<Tie> {
    let target = Target::Function(function.clone());
    let is_loose = objects.loose(&target).is_some();
    // Each object that it constructs has it.
    let is_a_constructor = function.word.starts_with(char::is_uppercase)
        && (objects.holders(&function.file, function.span.start).files.iter()).any(|file| {
            word_spans(&file.source, &function.word).any(|at| file.text(0..at.start).ends_with(b"new "))
        })
        && objects.is_anywhere("constructor.name");
    (objects
        .probed_itself(&target, &[Sight::Name])
        .or_else(|| is_a_constructor.then(|| "`constructor.name`".to_owned()))
        .map(Tie::Reflected))
    .or_else(|| objects.probed(&target, &[Sight::Source], Surely).map(Tie::Stringified))
    .or_else(|| objects.probed(&target, &[Sight::Printed], Surely).map(Tie::Shown))
    .or_else(|| {
        let (file, sketch) = (&function.file, objects.sketch(&function.file));
        let printers = || sketch.probes.iter().filter(|it| it.sight == Sight::Printed);
        let is_printed = |at: usize| printers().any(|it| file.line_of(it.at) == file.line_of(at));
        let is_named_at = |it: &Loose| {
            it.value.word() == function.word
                || words(file.text_from(it.at)).next() == Some(function.word.as_bytes())
        };
        let mut kept = sketch.loose.iter().filter(|it| it.taker.is_empty() && is_named_at(it));
        kept.find(|it| is_printed(it.at)).map(|it| Tie::Shown(place(file, it.at)))
    })
    .or_else(|| {
        let may_construct = function.word.starts_with(char::is_uppercase);
        may_construct
            .then(|| printed_when_made(objects, &function.file, function.span.start, &function.word))?
            .map(Tie::Shown)
    })
    .or_else(|| is_loose.then(|| objects.handed_out(&target, Surely))?.map(Tie::Registered))
}
