//! Why a name is not free to change.

use bstr::ByteSlice;
use itertools::Itertools;

use super::bases::{Base, Descent};
use super::parameters::Callable;
use super::{discovery, errors, mocks};
use crate::prover::front::objects::{
    Access, ClassRef, FunctionRef, Member, Objects, Sight, Target, Type, Value, place,
};
use crate::prover::model::{Handling, ItemRef, Kind, Mention, Origin, Reference, Tie};
use crate::prover::resolve::Likelihood::{Perhaps, Surely};
use crate::prover::resolve::{Declaration, Occurrence, Sort, Standing};
use crate::prover::words::{is_among, word_spans};

const SHOWS_AN_ERROR: &[&str] =
    &["repr(", "!r", "%r", "traceback.", ".exception(", "exc_info", "append(e)", "append(err", "append(exc"];
const SHOWS_A_TYPE: &[&str] = &["print(type(", "str(type(", "repr(type(", "{type(", "% type("];
/// They give the names of the functions that are running.
const SHOWS_THE_STACK: &[&str] = &["inspect.stack(", "extract_stack(", "f_back"];

pub fn of(objects: &Objects, Declaration { at, sort, .. }: &Declaration) -> Option<Tie> {
    let word = at.word();
    // The parser normalises other letters, so one name has several spellings.
    if discovery::is_special(&word) || !word.is_ascii() || word == "super" {
        return Some(Tie::Protocol("Python".to_owned()));
    }
    let own = match sort {
        Sort::Local => of_local(objects, at),
        Sort::Alias | Sort::Definition => of_definition(objects, at),
        Sort::Member => objects.member_at(at).and_then(|(class, member)| of_member(objects, &class, &member)),
    };
    own.or_else(|| by_mangling(objects, at, *sort)).or_else(|| match declared(objects, at)? {
        Type::Function(function) => of_function(objects, &function),
        Type::Class(class) => of_class(objects, &class),
        _ => None,
    })
}

/// The class or function whose name this is.
pub fn declared(objects: &Objects, at: &Occurrence) -> Option<Type> {
    let sketch = objects.sketch(&at.file);
    let value = match at.local.map(|id| at.file.symbols[id].origin) {
        Some(Origin::Local(start)) => sketch
            .variables
            .get(&start)?
            .iter()
            .find(|it| matches!(it, Value::Function(_) | Value::Class(_)))?,
        _ => sketch.declared.get(&at.span.start)?,
    };
    let found = objects.types(&at.file, value).pop();
    found.filter(|it| match it {
        Type::Function(own) => own.word == at.word(),
        Type::Class(own) => own.word == at.word(),
        _ => false,
    })
}

/// In a class `C`, `__x` is `_C__x`, which code may also spell out.
fn by_mangling(objects: &Objects, at: &Occurrence, sort: Sort) -> Option<Tie> {
    let (word, tie) = (at.word(), || Tie::Protocol("name mangling".to_owned()));
    let bare = |class: &str| format!("_{}", class.trim_start_matches('_'));
    let is_spelled_out = |text: String| objects.is_anywhere(&text);
    let is_tied = match objects.member_at(at) {
        Some((class, _)) if discovery::is_mangled(&word) => is_spelled_out(bare(&class.word) + &word),
        _ if discovery::is_mangled(&word) => sort != Sort::Local || Callable::of(objects, at).is_some(),
        _ if word.starts_with('_') && word.contains("__") => true,
        _ => matches!(declared(objects, at), Some(Type::Class(_))) && is_spelled_out(bare(&word) + "__"),
    };
    is_tied.then(tie)
}

fn of_local(objects: &Objects, at: &Occurrence) -> Option<Tie> {
    let (file, sketch) = (&at.file, objects.sketch(&at.file));
    let scope = &file.scopes[file.symbols[at.local?].scope];
    let mut around =
        sketch.functions.values().filter(|it| it.span.start <= scope.start && scope.end <= it.span.end);
    let by_source = |start: usize| {
        let can_be = [
            "getsource",
            "__code__",
            "signature",
            "argspec",
            "annotations_",
            "get_annotations",
            "type_hints",
            "kwdefaults",
        ]
        .iter()
        .any(|it| objects.is_anywhere(it));
        let target = Target::Function(objects.function(file, start).filter(|_| can_be)?);
        objects.probed(&target, &[Sight::Source], Surely)
    };
    let by_callers = || {
        let callable = Callable::of(objects, at)?;
        discovery::is_called_by_name(file, &callable.function.word)
            .then(|| Tie::Discovered("pytest as a fixture".to_owned()))
            .or_else(|| callable.tie())
            .or_else(|| errors::shown_near(objects, callable.name()).map(Tie::Shown))
            .or_else(|| {
                callable.mocked_with(&at.word()).map(|it| Tie::Spread(format!("a call of the mock at {it}")))
            })
    };
    let seen = objects.scope_is_seen(file, scope).or_else(|| around.find_map(|it| by_source(it.span.start)));
    seen.map(Tie::Reflected).or_else(by_callers)
}

/// A module that is asked for one name, which is written out, shows no others.
fn may_list(item: &ItemRef, used: &Reference) -> bool {
    let after = item.file.text_from(used.offset + used.to_string().len());
    let name = after.strip_prefix(b",").map(<[u8]>::trim_ascii_start).and_then(|rest| {
        let (quote, rest) = rest.split_first().filter(|(quote, _)| b"\"'".contains(quote))?;
        let (name, rest) = rest.split_once_str(&[*quote])?;
        matches!(rest.first(), Some(b',' | b')')).then_some(name)
    });
    let asks_for_one = name.is_some_and(|name| !name.starts_with(b"__")) && used.mention == Mention::Name;
    !asks_for_one && !matches!(used.handling, Handling::Annotates | Handling::Inspected | Handling::Called)
}

fn of_definition(objects: &Objects, at: &Occurrence) -> Option<Tie> {
    let (file, word, sketch) = (&at.file, at.word(), objects.sketch(&at.file));
    // Only something outside can have a use for it.
    let is_unread = || {
        sketch.definitions.get(&at.span.start) == Some(&Kind::Variable)
            && !word.starts_with('_')
            && word.contains(char::is_alphabetic)
            && at.item().is_some_and(|item| item.binds.len() == 1 && item.kind != Kind::Statement)
            && objects.spelling(&word).iter().flat_map(|it| word_spans(&it.source, &word)).nth(1).is_none()
    };
    discovery::tie_of_definition(file, &word)
        .or_else(|| {
            objects
                .scope_is_seen(file, &(0..file.source.len()))
                .filter(|_| sees_globals(at))
                .map(Tie::Reflected)
        })
        .or_else(|| objects.listed(at, may_list).map(Tie::Reflected))
        .or_else(|| {
            is_unread().then(|| Tie::Discovered("whatever reads this module, since no code does".to_owned()))
        })
}

/// `locals()` in a function does not.
fn sees_globals(at: &Occurrence) -> bool {
    let evaluates = at
        .file
        .all_items()
        .any(|item| item.references.iter().any(|it| is_among("eval exec execfile", it.first())));
    evaluates || at.file.source.contains_str("f_globals") || at.standing == Standing::Import
}

/// Where code may get the function of a property. To ask an object for one gives only its result.
fn taken_from_a_class(objects: &Objects, word: &str) -> Option<String> {
    objects.spelling(word).iter().find_map(|file| {
        let is_a_class = |found: &Type| matches!(found, Type::Class(_) | Type::AnyClass);
        let takes_it = |it: &Access| {
            (it.word == word && objects.types(file, &it.receiver).iter().any(is_a_class))
                || (it.receiver.word() == word && is_among("fdel fget fset", &it.word))
        };
        objects.sketch(file).accesses.iter().find(|(_, it)| takes_it(it)).map(|(at, _)| place(file, *at))
    })
}

fn of_function(objects: &Objects, function: &FunctionRef) -> Option<Tie> {
    let (target, file) = (Target::Function(function.clone()), &function.file);
    let by_its_frame = || {
        let sketch = objects.sketch(file);
        let mut probes =
            sketch.probes.iter().filter(|it| it.sight == Sight::Name && function.span.contains(&it.at));
        probes.find(|it| file.line_text(it.at).contains_str("co_name")).map(|it| place(file, it.at))
    };
    let by_the_stack = || {
        let is_logged =
            file.text(function.span.clone()).contains_str("log") && objects.is_anywhere("funcName");
        let offset = SHOWS_THE_STACK.iter().find_map(|sign| file.source.find(sign));
        offset.map(|offset| place(file, offset)).or_else(|| is_logged.then(|| "`%(funcName)s`".to_owned()))
    };
    let by_its_value = || match function.decorators.iter().any(|it| it.word() == "property") {
        true => taken_from_a_class(objects, &function.word),
        false => objects.probed_itself(&target, &[Sight::Name]),
    };
    let is_a_test = discovery::is_called_by_name(file, &function.word);
    (objects.opaque_decorator(file, &function.decorators).map(Tie::Registered))
        .or_else(|| is_a_test.then(|| discovery::tie_of_test(objects.spellers.side, file))?)
        .or_else(|| by_its_frame().or_else(by_the_stack).or_else(by_its_value).map(Tie::Reflected))
        .or_else(|| objects.probed(&target, &[Sight::Printed], Surely).map(Tie::Shown))
        .or_else(|| errors::shown_near(objects, &function.word).map(Tie::Shown))
        .or_else(|| {
            objects.loose(&target).and_then(|_| objects.handed_out(&target, Surely)).map(Tie::Registered)
        })
}

fn of_class(objects: &Objects, class: &ClassRef) -> Option<Tie> {
    let descent = Descent::of_class(objects, class);
    let (itself, instances) = (Target::Classes(descent.kin.clone()), Target::Objects(descent.kin.clone()));
    let shown = || {
        let by_its_text =
            descent.record().and_then(|_| objects.probed(&instances, &[Sight::Printed], Perhaps));
        let near = |signs| objects.text_near(&class.file, class.span.start, signs);
        let by_its_repr = || {
            descent.base(Base::Error)?;
            near(SHOWS_AN_ERROR).or_else(|| objects.printed_in_a_collection(&instances, Perhaps))
        };
        let has_its_own_text = descent.base(Base::Library).is_none()
            && (descent.base(Base::Error).is_some()
                || objects.lineage(class).declares_one_of("__repr__ __str__"));
        by_its_text
            .or_else(by_its_repr)
            .or_else(|| near(SHOWS_A_TYPE))
            .or_else(|| objects.printed_in_a_collection(&instances, Surely))
            .or_else(|| (!has_its_own_text).then(|| objects.probed(&instances, &[Sight::Printed], Surely))?)
            .or_else(|| descent.record().and_then(|_| objects.handed_out(&instances, Surely)))
            .or_else(|| objects.probed(&itself, &[Sight::Printed, Sight::Stored], Surely))
            .or_else(|| objects.probed(&instances, &[Sight::Stored], Perhaps))
            .or_else(|| errors::shown_near(objects, &class.word))
    };
    (descent.tie())
        .or_else(|| objects.probed(&itself, &[Sight::Name], Perhaps).map(Tie::Reflected))
        .or_else(|| shown().map(Tie::Shown))
        .or_else(|| objects.handed_out(&Target::Classes(vec![class.clone()]), Surely).map(Tie::Registered))
}

fn of_member(objects: &Objects, class: &ClassRef, member: &Member) -> Option<Tie> {
    let (descent, word, is_a_field) =
        (Descent::of_members(objects, class), &member.word, member.kind == Kind::Field);
    let (itself, instances) = (Target::Classes(descent.kin.clone()), Target::Objects(descent.kin.clone()));
    let is_in_the_body = !member.is_assigned;
    let as_a_field = || {
        let hook = objects.kin(class).declares_one_of(objects.dialect.catch_alls);
        let mut sights = vec![Sight::Fields, Sight::Stored];
        sights.extend(objects.kin(class).declares("__slots__").then_some(Sight::Slots));
        sights.extend(objects.may_have_a_namesake(class, word).then_some(Sight::EqualFields));
        (descent.record().or_else(|| objects.probed(&instances, &sights, Perhaps)).map(Tie::Shown))
            .or_else(|| objects.returned_to_a_decorator(&instances).map(Tie::Shown))
            .or_else(|| hook.then(|| Tie::Registered("`__getattr__` or `__setattr__`".to_owned())))
            .or_else(|| {
                objects
                    .kin(class)
                    .declares("__setstate__")
                    .then(|| Tie::Registered("`__setstate__`".to_owned()))
            })
            .or_else(|| is_in_the_body.then(|| by_a_descriptor(objects, class, member))?)
            .or_else(|| is_in_the_body.then(|| as_settings(objects, &descent.kin))?)
    };
    let reflected = || {
        let listed =
            || objects.probed_itself(&itself, &[Sight::Fields, Sight::Members]).filter(|_| is_in_the_body);
        let in_the_body = || {
            let sketch = objects.sketch(&class.file);
            let probe = sketch.probe_in(&class.span, Sight::Scope).filter(|_| is_in_the_body)?;
            Some(place(&class.file, probe.at))
        };
        (objects.probed(&instances, &[Sight::Members], Perhaps))
            .or_else(|| {
                [&instances, &itself].into_iter().find_map(|it| objects.probed(it, &[Sight::Lookup], Surely))
            })
            .or_else(|| objects.probed_where_given(&instances, Sight::Lookup))
            .or_else(|| objects.looked_up(&instances, word, true))
            .or_else(listed)
            .or_else(in_the_body)
    };
    let handed_out =
        || objects.outside_user_of(&descent.kin, word, is_among(objects.dialect.standard_members, word));
    discovery::tie_of_member(word)
        .or_else(|| descent.tie_of_member(objects, word))
        .or_else(|| mocks::expected_call(objects, word).map(Tie::Reflected))
        .or_else(|| objects.opaque_decorator(&class.file, &member.decorators).map(Tie::Registered))
        .or_else(|| is_a_field.then(as_a_field)?)
        .or_else(|| reflected().map(Tie::Reflected))
        .or_else(|| (!word.starts_with('_')).then(handed_out)?.map(Tie::Registered))
        .or_else(|| {
            objects.borrowed(class, word, |owner, rest| {
                matches!(owner, Type::Class(_) | Type::AnyClass) || rest.starts_with(b".__func__")
            })
        })
}

/// A framework may be given a class by its name, and take each field for a setting.
fn as_settings(objects: &Objects, kin: &[ClassRef]) -> Option<Tie> {
    let is_named = |class: &ClassRef| {
        [".", ":"]
            .iter()
            .cartesian_product(["\"", "'"])
            .any(|(dot, end)| objects.is_anywhere(&format!("{dot}{}{end}", class.word)))
    };
    (objects.is_anywhere("from_object(") && kin.iter().any(is_named))
        .then(|| Tie::Discovered("`from_object`".to_owned()))
}

/// An object in the body of a class is told its name there.
fn by_a_descriptor(objects: &Objects, class: &ClassRef, member: &Member) -> Option<Tie> {
    let may_ask = |value: &Type| match value {
        Type::Instance(own) => {
            objects.lineage(own).declares("__set_name__") || Descent::of_class(objects, own).tie().is_some()
        }
        value => value.is_unknown(),
    };
    let values = class.members.iter().filter(|it| it.at == member.at && matches!(it.value, Value::Result(_)));
    let mut types = values.flat_map(|it| objects.types(&class.file, &it.value));
    types.any(|it| may_ask(&it)).then(|| Tie::Registered("its value's `__set_name__`".to_owned()))
}
