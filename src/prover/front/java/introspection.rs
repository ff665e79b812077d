//! What code asks at run time of a class that it does not write as a literal, and which classes that may be.

use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::complaints::is_no_data;
use super::jdk;
use super::questions::{givers_of_classes, namesakes_in, questions_in};
use super::renaming::JavaRenaming;
use super::world::{Question, Request, World};
use crate::prover::model::{Binding, ItemRef, Resolution, Span, Token, TokenKind, Unknown};
use crate::prover::paths::{self, TreePath};
use crate::prover::words::{is_among, word_spans};
use crate::text;

/// Any class from outside may have these.
const EVERYDAY_INTERFACES: &str =
    "AutoCloseable Cloneable Closeable Comparable Iterable Runnable Serializable";

/// The classes that the variable `name` is declared with in `text`. For a `Class<…>`, that is its bound.
fn declarations<'t>(text: &'t [u8], name: &'t [u8]) -> impl Iterator<Item = &'t [u8]> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?-u)(?:Class<(?:\? extends )?([\w?]+)>|\b([A-Z]\w*|var)(?:<[^;(){}]*?>)?)\s+(\w+)\s*[=;,):]",
        )
    });
    let own = DECLARATION
        .captures_iter(text)
        .filter(move |found| found.get(3).is_some_and(|it| it.as_bytes() == name));
    own.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_bytes()))
}

/// What each type parameter of this name in `file` extends.
fn bound_of_parameter<'t>(file: &'t [u8], name: &[u8]) -> Option<&'t [u8]> {
    static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r"(?-u)(?:\s|\b(?:class|interface)\s+\w+)<(\w+)(?:\s+extends\s+(\w+))?[<>,]")
    });
    let own =
        PARAMETER.captures_iter(file).filter(|found| found.get(1).is_some_and(|it| it.as_bytes() == name));
    own.map(|found| found.get(2).map(|it| it.as_bytes())).dedup().exactly_one().ok()?
}

/// Empty if the variable can be of any class. `file` is the text around `scope`.
fn declared_bounds(scope: &[u8], name: &[u8], file: &[u8]) -> Vec<String> {
    const OF_ANY_KIND: &str = "Class Object var";
    let bound = |declared| {
        let bound = bound_of_parameter(file, declared).unwrap_or(declared).to_str_lossy();
        (bound.len() > 2 && bound.contains(char::is_lowercase) && !is_among(OF_ANY_KIND, &bound))
            .then(|| bound.into_owned())
    };
    let mut uses =
        word_spans(scope, name.to_str().unwrap_or_default()).filter_map(|span| scope.get(span.end..));
    let is_a_lambdas = uses.any(|rest| says!(rest, r"(?-u)^[\w\s,]*\)?\s*->"));
    declarations(scope, name).map(bound).collect::<Option<_>>().filter(|_| !is_a_lambdas).unwrap_or_default()
}

/// Whether the statement at `offset` only makes the message of an exception: as the constructor of one does, or
/// as a local that nothing but other such locals part from a `throw` or from the making of one.
fn prepares_an_exception(path: &str, text: &[u8], offset: usize) -> bool {
    static LOCALS: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?-u)^(\s*(final\s+)?String\s+\w+\s*=[^;{}]*;)+\s*(throw\b|[\w.]+\(new \w*(Exception|Error)\([\w, ]*\)\);\s*\})",
        )
    });
    let start = text.get(..offset).and_then(|before| before.rfind_byteset(b";{}")).map_or(0, |at| at + 1);
    let statement = text.get(start..).unwrap_or_default();
    LOCALS.is_match(statement)
        || (paths::stem(path).ends_with("Exception") && statement.trim_ascii_start().starts_with(b"super("))
}

/// Whether the class in this file is a logger or hands them out, so that a name which it asks for is a logger's.
pub fn makes_loggers(path: &str) -> bool {
    let class = paths::stem(path);
    let bare = ["Factory", "Manager", "s"].iter().find_map(|end| class.strip_suffix(end)).unwrap_or(class);
    bare.ends_with("Logger") || (bare == "Log" && bare != class)
}

/// The last word of a type's name, with one word for all that can be thrown.
fn kind_of_type(name: &str) -> &str {
    match name.rfind(char::is_uppercase).and_then(|start| name.get(start..)).unwrap_or(name) {
        "Error" | "Throwable" => "Exception",
        word => word,
    }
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
        let may_extend_it = |base: &String| match jdk::supertypes(base) {
            _ if is_among(EVERYDAY_INTERFACES, bound) => true,
            Some(known) => known.iter().any(|name| name.rsplit('.').next() == Some(bound)),
            // Such a name ends as those of its kind do.
            None => [base.as_str(), bound].map(kind_of_type).iter().all_equal(),
        };
        self.outside_supertypes(class).iter().any(may_extend_it) && !is_of_the_tree()
    }

    fn requests_in(&self, path: &TreePath, namesakes: &[Span]) -> Vec<Request> {
        let text = self.side.bytes(path).unwrap_or_default();
        let request = |(question, variable, span): (Question, &[u8], Span)| {
            let (file, offset) = (self.side.file(path).ok()?, span.start);
            let asker = file.all_items().filter(|item| item.span.contains(&offset)).last()?;
            let is_its_own =
                !variable.is_empty() && asker.bytes().contains_str([variable, b" = getClass()"].concat());
            let own = asker.container().filter(|_| is_its_own).map(|class| class.word().to_owned());
            let is_local = declarations(asker.bytes(), variable).next().is_some();
            let scope = if is_local { asker.bytes() } else { &text };
            let mut bounds = own.map_or_else(|| declared_bounds(scope, variable, &text), |class| vec![class]);
            let is_code =
                |token: &Token| token.kind != TokenKind::Text && !matches!(token.kind, TokenKind::Prose(_));
            let around = asker.tokens.iter().find(|token| token.span().contains(&offset));
            around.is_none_or(is_code).then_some(())?;
            if bounds.is_empty() {
                bounds.extend(JavaRenaming::new(self).class_asked_at(path, offset + variable.len()));
            }
            let is_a_message = makes_loggers(path) || prepares_an_exception(path, &text, offset);
            let is_data = asker.word() != "toString" && !(question == Question::Name && is_a_message);
            is_data.then(|| Request {
                question,
                asker: path.clone(),
                line: file.line_of(offset),
                offset: span.end - "e(".len(),
                bounds,
            })
        };
        let mut questions = questions_in(&text);
        let is_a_request = |span: &&Span| {
            !questions.iter().any(|(.., known)| known.end == span.end)
                && !is_no_data(text.get(..span.start).unwrap_or_default())
                && JavaRenaming::new(self).asks_a_class(path, span.end - "e(".len())
        };
        let typed = namesakes.iter().filter(is_a_request).cloned().collect_vec();
        questions.extend(typed.into_iter().map(|span| (Question::Name, &b""[..], span)));
        questions.into_iter().filter_map(request).collect()
    }

    /// The calls for a name that types must tell apart, in each file that can have a `Class` to call them on.
    fn namesakes(&self) -> FxHashMap<&TreePath, Vec<Span>> {
        let is_java = |path: &str| path.ends_with(".java");
        let givers = self.side.scan(is_java, givers_of_classes);
        let givers: FxHashSet<&Vec<u8>> = givers.iter().flat_map(|(_, words)| words.iter()).collect();
        let mut found = FxHashMap::default();
        for (path, calls) in self.side.scan(is_java, namesakes_in) {
            let has_classes = self.side.spells(path, "Class");
            let likely =
                calls.iter().filter(|(word, _)| has_classes || word == b"loadClass" || givers.contains(word));
            likely.for_each(|(_, span)| found.entry(path).or_insert_with(Vec::new).push(span.clone()));
        }
        found
    }

    fn requests(&self) -> &[Request] {
        let find = || {
            let askers =
                self.side.files_where(|path| path.ends_with(".java"), |text| !questions_in(text).is_empty());
            let mut namesakes = self.namesakes();
            for path in askers {
                namesakes.entry(path).or_default();
            }
            let _kept = self.side.outline_all(namesakes.keys());
            let files = self.project.packages().all_files();
            files.filter_map(|path| Some(self.requests_in(path, namesakes.get(path)?))).flatten().collect()
        };
        self.known.requests.get_or_init(find)
    }

    /// The requests about a type that the class has.
    pub fn requests_about(&self, class: &ItemRef) -> Rc<[Request]> {
        let find = || {
            let ancestry = self.ancestry(class);
            let is_about_it = |it: &&Request| {
                it.bounds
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
        self.requests().iter().filter(move |it| it.question == question && it.bounds.is_empty())
    }
}
