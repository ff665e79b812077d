//! What code asks at run time of a class that it does not write as a literal, and which classes that may be.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::grammar::{field, kind};
use super::jdk;
use super::renaming::{CLASS, JavaRenaming, Type};
use super::world::{Question, Request, World};
use crate::prover::front::trees::Site;
use crate::prover::model::{Binding, ItemRef, Kind, Resolution, Unknown};
use crate::prover::paths::{self, TreePath};
use crate::prover::words::{has_word, is_among};

const QUESTIONS: [(&str, Question); 4] = [
    ("getDeclaredFields getFields", Question::Members(Kind::Field)),
    ("getDeclaredMethods getMethods", Question::Members(Kind::Method)),
    ("getClasses getDeclaredClasses", Question::Members(Kind::Type)),
    ("getDeclaredConstructor getDeclaredField getDeclaredMethod newInstance", Question::Access),
];
/// Any class from outside may have these.
const EVERYDAY_INTERFACES: &str =
    "AutoCloseable Cloneable Closeable Comparable Iterable Runnable Serializable";

/// The last word of a type's name, with one word for all that can be thrown.
fn kind_of_type(name: &str) -> &str {
    match name.rfind(char::is_uppercase).and_then(|start| name.get(start..)).unwrap_or(name) {
        "Error" | "Throwable" => "Exception",
        word => word,
    }
}

/// Whether a type from outside may be, or extend, the one of this simple name.
pub fn may_extend(base: &str, bound: &str) -> bool {
    let is_it = |name: &str| name.rsplit('.').next() == Some(bound);
    match jdk::supertypes(base) {
        _ if is_it(base) || is_among(EVERYDAY_INTERFACES, bound) => true,
        Some(known) => known.into_iter().any(is_it),
        // Such a name ends as those of its kind do.
        None => [base, bound].map(kind_of_type).iter().all_equal(),
    }
}

/// The words by which a file may ask a class something.
fn questions_in(text: &[u8]) -> Vec<(&'static str, Question)> {
    let may_ask = |(_, question): &(&str, Question)| {
        text.contains_str("Class") && (*question != Question::Access || !has_word(text, "setAccessible"))
    };
    let words = QUESTIONS
        .into_iter()
        .filter(may_ask)
        .flat_map(|(all, it)| all.split(' ').map(move |word| (word, it)));
    words.filter(|(word, _)| has_word(text, word)).collect()
}

impl World<'_> {
    /// The simple names of a class and of all that it is known to extend.
    pub fn ancestry(&self, class: &ItemRef) -> Vec<String> {
        let classes = self.hierarchy(class);
        let bases =
            classes.iter().flat_map(|class| self.supertypes(class)).filter_map(|base| match base.target {
                Resolution::Dependency(name) => name.rsplit('.').next().map(str::to_owned),
                _ => None,
            });
        bases.chain(classes.iter().map(|class| class.word().to_owned())).collect()
    }

    /// The full names of the supertypes that the tree does not declare.
    pub fn outside_supertypes(&self, class: &ItemRef) -> Vec<String> {
        let bases = self.hierarchy(class).into_iter().flat_map(|class| self.supertypes(&class));
        let name = |base: Binding| match base.target {
            Resolution::Dependency(name) => Some(name),
            Resolution::Unknown(Unknown::Glob { glob, name }) => Some(format!("{glob}.{name}")),
            _ => None,
        };
        bases.filter_map(name).unique().collect()
    }

    /// Whether a supertype from outside may in its turn extend the type of this simple name.
    fn may_inherit_from_outside(&self, class: &ItemRef, bound: &str) -> bool {
        let is_of_the_tree = || self.project.packages().all_files().any(|path| paths::stem(path) == bound);
        self.outside_supertypes(class).iter().any(|base| may_extend(base, bound)) && !is_of_the_tree()
    }

    fn requests_in(&self, path: &TreePath) -> Vec<Request> {
        let (values, Some(root)) = (JavaRenaming::new(self), self.trees.root(path)) else {
            return Vec::new();
        };
        let request = |name: Site, question: Question| {
            let subject = name
                .parent()?
                .field(field::object)
                .filter(|it| *it != name && !it.is(kind::class_literal))?;
            let is_a_class = |own: Type| own.is(CLASS) && values.as_a_type(subject).is_none();
            values.type_of(subject).map_or(question != Question::Access, is_a_class).then_some(())?;
            let bound = values.bound_of(subject).and_then(|bound| match bound {
                Type::Outside(name, _) => name.rsplit('.').next().map(str::to_owned),
                own => Some(own.site()?.field(field::name)?.text().into_owned()),
            });
            Some(Request { question, asker: path.clone(), bound })
        };
        let names = |(word, question)| root.spelled(word).into_iter().map(move |name| (name, question));
        let asked = questions_in(root.bytes()).into_iter().flat_map(names);
        asked.filter_map(|(name, question)| request(name, question)).collect()
    }

    fn requests(&self) -> &[Request] {
        let find = || {
            let askers =
                self.side.files_where(|path| path.ends_with(".java"), |text| !questions_in(text).is_empty());
            let _kept = self.side.outline_all(askers.iter().copied());
            askers.into_iter().flat_map(|path| self.requests_in(path)).collect()
        };
        self.known.requests.get_or_init(find)
    }

    /// The requests about a type that the class has.
    pub fn requests_about(&self, class: &ItemRef) -> Rc<[Request]> {
        let find = || {
            let ancestry = self.ancestry(class);
            let is_about_it = |it: &&Request| {
                it.bound
                    .iter()
                    .any(|bound| ancestry.contains(bound) || self.may_inherit_from_outside(class, bound))
            };
            self.requests().iter().filter(is_about_it).cloned().collect()
        };
        Rc::clone(self.known.subjects.borrow_mut().entry(class.clone()).or_insert_with(find))
    }

    pub fn is_asked(&self, class: &ItemRef, question: Question) -> bool {
        self.requests_about(class).iter().any(|request| request.question == question)
    }

    /// Those that ask this of any object or class that gets there.
    pub fn open_requests(&self, question: Question) -> impl Iterator<Item = &Request> {
        self.requests().iter().filter(move |it| it.question == question && it.bound.is_none())
    }
}
