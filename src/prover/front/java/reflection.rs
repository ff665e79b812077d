//! What reflection makes of the class that code is in: as a caller, and as a member that is listed.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::{Captures, Regex};

use super::classes::{direct_members, home, is_class_literal, package_of, qualified_name};
use super::complaints::{is_no_data, makes_loggers};
use super::world::{Question, World};
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{
    Access, Anchor, Binding, ItemRef, Kind, Meaning, Mention, Reference, Resolution, Role,
};
use crate::prover::paths::{self, TreePath};
use crate::text;

/// These check at run time that their caller has access.
const REFLECTIVE: [&str; 6] = [
    "getDeclaredConstructor",
    "getDeclaredField",
    "getDeclaredMethod",
    "getMethod",
    "newInstance",
    "newUpdater",
];

fn asks_for_its_caller(used: &Reference) -> bool {
    let spells = |word: &str| used.path.iter().any(|part| part == word);
    (spells("MethodHandles") && spells("lookup")) || spells("StackWalker")
}

/// The class whose name, or whose package's, some code asks for.
#[derive(PartialEq, Eq)]
enum Subject<'t> {
    Itself,
    Literal(&'t [u8]),
    Value,
}

fn name_requests(code: &[u8]) -> impl Iterator<Item = Subject<'_>> {
    static ASKING: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?x-u) (?<logger> (?: getLog(?:ger)? | Log\w*\.get\w* ) \(\s* )?
                (?: (?<literal>[\w.]+)\.class | (?: \bthis\s*\.\s* | (?<other>[\w)\]]\s*\.\s*) )? \b(?<own>getClass)\(\) | \w+ )
                \s*\.\s* (?: getPackage\(\) | get(?:Canonical|Type|Package)?Name\(\) | getEnclosing(?:Class|Method)\(\)
                  | isMemberClass\(\) | (?<of_any_member> getModifiers | getDeclaringClass ) \(\) )",
        )
    });
    let may_ask =
        ["Name()", "getEnclosing", "Class()", "getModifiers"].iter().any(|sign| code.contains_str(sign));
    let requests = ASKING.captures_iter(if may_ask { code } else { &[] });
    let is_data = move |found: &Captures| {
        found.name("logger").or(found.name("other")).is_none()
            && (found.name("of_any_member").is_none()
                || found.name("literal").or(found.name("own")).is_some())
            && !is_no_data(code.get(..found.get_match().start()).unwrap_or_default())
    };
    requests.filter(is_data).map(|found| match (found.name("literal"), found.name("own")) {
        (Some(class), _) => Subject::Literal(class.as_bytes()),
        (_, Some(_)) => Subject::Itself,
        _ => Subject::Value,
    })
}

/// Each class whose members some code lists, and their kind. `None` is the code's own class.
fn listings_in(code: &[u8]) -> Vec<(Option<String>, Kind)> {
    static LISTING: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?-u)(?:(\w+)\.class|[^.]getClass\(\)|this\.getClass\(\))\s*\.get(?:Declared)?(Fields|Methods|Classes)\(",
        )
    });
    let listing = |found: Captures| {
        let kind = match found.get(2).map(|what| what.as_bytes()) {
            Some(b"Fields") => Kind::Field,
            Some(b"Methods") => Kind::Method,
            _ => Kind::Type,
        };
        (found.get(1).map(|name| name.as_bytes().to_str_lossy().into_owned()), kind)
    };
    LISTING.captures_iter(code).map(listing).collect()
}

impl World<'_> {
    /// A member may not enter or leave a class whose members of that kind some code lists.
    pub fn as_a_listed_member(&self, item: &ItemRef) -> Meaning {
        let is_movable = item.role == Role::Standalone && self.changed.contains(&item.file.path);
        let Some(class) = item.container().filter(|_| is_movable) else { return Vec::new() };
        let find = || {
            let found = self.side.scan(|path| path.ends_with(".java"), listings_in);
            let listings = found.iter().flat_map(|(path, all)| all.iter().map(move |one| (path, one)));
            listings
                .map(|(path, (class, kind))| {
                    (class.as_deref().unwrap_or(paths::stem(path)).to_owned(), *kind)
                })
                .collect()
        };
        let is_listed = self
            .known
            .listed
            .get_or_init(find)
            .iter()
            .any(|(name, kind)| name == class.word() && *kind == item.kind)
            || self.is_asked(&class, Question::Members(item.kind));
        // Without an id of its own, a serialisable class gets one from its members.
        let is_hashed = item.access() != Access::Private
            && item.kind != Kind::Type
            && class.references.iter().any(|base| base.last() == "Serializable")
            && !class.mentions("serialVersionUID");
        vec![home(&class, Anchor::Listed, is_listed || is_hashed)]
    }

    /// The names of classes that the item makes data of, other than for a logger. They follow the package.
    pub fn class_names(&self, item: &ItemRef, meanings: &[Meaning]) -> Meaning {
        let asks_for_its_own =
            |code: &ItemRef| name_requests(code.bytes()).any(|subject| subject == Subject::Itself);
        let is_a_class = item.kind == Kind::Type;
        let inherits_a_request = || {
            let mut members = self
                .hierarchy(item)
                .into_iter()
                .filter(|base| base != item)
                .flat_map(|base| direct_members(&base).collect_vec());
            members.any(|member| {
                member.word() != "toString"
                    && !member.has_token("throw")
                    && !["log", "logger", "LOG", "LOGGER"].iter().any(|name| member.mentions(name))
                    && asks_for_its_own(&member)
            })
        };
        // A test can tell what is made of its classes' names only by spelling them.
        let is_given_away = || !self.project.is_among_tests(&item.file.path) && self.is_serialised(item);
        let mut classes = Vec::from_iter(
            (is_a_class
                && self.changed.contains(&item.file.path)
                && (inherits_a_request() || is_given_away()))
            .then(|| item.clone()),
        );
        let code = if is_a_class { &[] } else { item.bytes() };
        let subjects = name_requests(code).collect_vec();
        classes.extend(item.container().filter(|_| subjects.contains(&Subject::Itself)));
        // A method of its file may ask for the name of the class that it is handed.
        let is_handed_on = |used: &Reference| {
            let asks = |helper: ItemRef| {
                helper.bytes().contains_str("Class<")
                    && !makes_loggers(&helper.file.path)
                    && name_requests(helper.bytes()).any(|it| it == Subject::Value)
            };
            let callees = meanings
                .iter()
                .flatten()
                .filter_map(Binding::item)
                .filter(|callee| callee.kind == Kind::Method);
            is_class_literal(item, used) && callees.cloned().any(asks)
        };
        let is_asked = |used: &Reference| {
            subjects.contains(&Subject::Literal(used.to_string().as_bytes())) || is_handed_on(used)
        };
        let named = item.references.iter().zip(meanings).filter(|(used, _)| is_asked(used));
        classes.extend(named.flat_map(|(_, meaning)| meaning).filter_map(Binding::item).cloned());
        let needs = classes
            .into_iter()
            .map(|class| Binding::within_reach(JavaFact::KnownAs(qualified_name(&class)), true));
        // A class has its name whether or not anything asks for it on this side.
        needs
            .chain(is_a_class.then(|| Binding::within_reach(JavaFact::KnownAs(qualified_name(item)), false)))
            .collect()
    }

    /// Reflection from the class's own package may use what is package-private in it.
    pub fn as_a_subject(&self, class: &ItemRef) -> Meaning {
        if class.kind != Kind::Type || !self.changed.contains(&class.file.path) {
            return Meaning::new();
        }
        let is_beside = |asker: &TreePath| {
            self.side.summary(asker).is_some_and(|it| it.package == package_of(&class.file))
        };
        let requests = self.requests_about(class);
        let askers = requests
            .iter()
            .filter(|request| request.question == Question::Access)
            .map(|request| &request.asker);
        let need = |asker: &TreePath| {
            Binding::within_reach(JavaFact::ReflectedBy(paths::stem(asker).to_owned()), true)
        };
        askers.unique().filter(|asker| is_beside(asker)).map(need).collect()
    }

    /// `meanings` are those of the item's references.
    pub fn as_a_caller(&self, item: &ItemRef, meanings: &[Meaning]) -> Meaning {
        let own = item.container().filter(|_| item.references.iter().any(asks_for_its_caller));
        let mut needs = Vec::from_iter(own.map(|class| Binding::to(Resolution::Definition(class), &[])));
        let called = item.references.iter().filter(|used| matches!(used.mention, Mention::Called(_)));
        let called = called.map(Reference::first).collect_vec();
        if called.contains(&"setAccessible") || !called.iter().any(|word| REFLECTIVE.contains(word)) {
            return needs;
        }
        // A class that is no literal may be any of the caller's package.
        let is_checked = |used: &Reference| match (used.mention, used.first()) {
            (Mention::Called(count), "newInstance") => {
                count == Some(0) || called.contains(&"getDeclaredConstructor")
            }
            (Mention::Called(_), "get" | "set") => called.contains(&"getDeclaredField"),
            (Mention::Called(_), word) => word == "invoke",
            _ => false,
        };
        let is_open = item.references.iter().any(is_checked)
            && !item.references.iter().any(|used| is_class_literal(item, used));
        needs.extend(
            is_open
                .then(|| Binding::within_reach(JavaFact::Package(package_of(&item.file).to_owned()), true)),
        );
        let literals = item.references.iter().zip(meanings).filter(|(used, _)| is_class_literal(item, used));
        for class in literals.flat_map(|(_, meaning)| meaning).filter_map(Binding::item) {
            let is_a_nestmate = class.file.path == item.file.path
                && class.file.outermost(class.id) == item.file.outermost(item.id);
            let levels = [
                (package_of(&class.file) == package_of(&item.file), "package-private"),
                (is_a_nestmate, "private"),
            ];
            needs.extend(levels.into_iter().filter(|(has_it, _)| *has_it).map(|(_, level)| {
                Binding::within_reach(JavaFact::Reflection { class: class.word().to_owned(), level }, true)
            }));
        }
        needs
    }
}
