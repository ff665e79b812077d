//! What code asks at run time of a class that it does not write as a literal, and which classes that may be.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::classes::direct_members;
use super::world::{Question, Request, Source, World};
use crate::prover::model::{ItemRef, Kind, Resolution};
use crate::prover::paths::{self, TreePath};
use crate::prover::words::{has_word, words};
use crate::text;

/// How the names of the JDK's serialisable types end.
const SERIALISABLE: &str =
    "Date Enum Error Exception Externalizable List Map Number Serializable Set Throwable";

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

/// `None` if the variable can be of any class, as one of a type parameter can.
fn declared_bound(text: &[u8], name: &[u8]) -> Option<String> {
    let bound = declarations(text, name).dedup().exactly_one().ok()?;
    (bound.len() > 2 && !matches!(bound, b"Object" | b"Class" | b"var"))
        .then(|| bound.to_str_lossy().into_owned())
}

/// Whether the name goes into an exception or a log, or finds a bundle, which must go with its class.
fn is_no_data(before: &[u8]) -> bool {
    let statement = before.rsplit(|byte| matches!(byte, b';' | b'{' | b'}')).next().unwrap_or_default();
    let is_one = |word: &[u8]| {
        matches!(
            &*word.to_ascii_lowercase(),
            b"throw" | b"log" | b"logger" | b"getlog" | b"getlogger" | b"fail" | b"getbundle"
        ) || word.ends_with(b"Exception")
    };
    words(statement).any(is_one)
}

/// Each with the variable that is asked, which is empty for a result, and its offset.
fn questions_in(text: &[u8]) -> Vec<(Question, &[u8], usize)> {
    static ASKING: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?x-u) (?: (?<subject>\w+) | \) ) (?<of_a_value> \s*\.\s* getClass\(\) )? \s*\.\s*
                (?: (?<name> get(?:Canonical|Type|Package)?Name | getPackage ) | get(?:Declared)?(?<members>Fields|Methods|Classes)
                  | newInstance | getDeclared(?:Constructor|Field|Method) ) \(",
        )
    });
    let may_ask = [".getClass()", "Class<", "Class "].iter().any(|sign| text.contains_str(sign));
    let classes = OnceCell::new();
    let is_a_class = |name| classes.get_or_init(|| class_variables(text)).contains(&name);
    let questions = ASKING.captures_iter(if may_ask { text } else { &[] }).filter_map(|found| {
        let (subject, start) =
            (found.name("subject").map_or(&b""[..], |it| it.as_bytes()), found.get(0)?.start());
        let before = text.get(..start)?;
        let question = match found.name("members").map(|it| it.as_bytes()) {
            _ if matches!(subject, b"class" | b"this") => return None,
            _ if found.name("of_a_value").is_none() && !is_a_class(subject) => return None,
            Some(b"Fields") => Question::Members(Kind::Field),
            Some(b"Methods") => Question::Members(Kind::Method),
            Some(_) => Question::Members(Kind::Type),
            None if found.name("name").is_some() => (!is_no_data(before)).then_some(Question::Name)?,
            None => (!has_word(text, "setAccessible")).then_some(Question::Access)?,
        };
        Some((question, subject, start))
    });
    questions.collect()
}

/// Whether a statement of `text` calls `method` with the class, with a variable of it, or with `this` in its file.
fn hands_over(text: &[u8], class: &str, method: &str, is_its_file: bool) -> bool {
    let call = format!("{method}(");
    let is_of_it = |word: &[u8]| {
        word == class.as_bytes()
            || (is_its_file && matches!(word, b"this" | b"getClass"))
            || text.contains_str([class.as_bytes(), b" ", word].concat())
    };
    let statements = text.split(|byte| matches!(byte, b';' | b'{' | b'}'));
    let calls = statements.filter_map(|statement| statement.split_once_str(&call));
    text.contains_str(&call) && calls.flat_map(|(_, arguments)| words(arguments)).unique().any(is_of_it)
}

fn class_variables(text: &[u8]) -> Vec<&[u8]> {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)\bClass(?:<[^;(){}=]*?>)?\s+(\w+)"));
    VARIABLE.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_bytes())).collect()
}

impl World<'_> {
    /// The simple names of a class and of all that it is known to extend.
    fn ancestry(&self, class: &ItemRef) -> Vec<String> {
        let classes = self.hierarchy(class);
        let bases =
            classes.iter().flat_map(|class| self.supertypes(class)).filter_map(|base| match base.target {
                Resolution::Dependency(name) => name.rsplit('.').next().map(str::to_owned),
                _ => None,
            });
        bases.chain(classes.iter().map(|class| class.word().to_owned())).collect()
    }

    fn requests_in(&self, path: &TreePath) -> Vec<Request> {
        let text = self.side.bytes(path).unwrap_or_default();
        let request = |(question, variable, offset): (Question, &[u8], usize)| {
            let file = self.side.file(path).ok()?;
            let asker = file.all_items().filter(|item| item.span.contains(&offset)).last()?;
            let is_its_own = asker.bytes().contains_str([variable, b" = getClass()"].concat());
            let own = asker.container().filter(|_| is_its_own).map(|class| class.word().to_owned());
            let scope =
                if declarations(asker.bytes(), variable).next().is_some() { asker.bytes() } else { &text };
            let subject = own
                .or_else(|| declared_bound(scope, variable))
                .map_or_else(|| Source::ArgumentOf(asker.word().to_owned()), Source::Bound);
            (asker.word() != "toString").then(|| Request { question, asker: path.clone(), subject })
        };
        questions_in(&text).into_iter().filter_map(request).collect()
    }

    /// The requests that the class may be the subject of.
    pub fn requests_about(&self, class: &ItemRef) -> Rc<[Request]> {
        let find_all =
            || self.project.packages().all_files().flat_map(|path| self.requests_in(path)).collect();
        let find = || {
            let (all, ancestry) = (self.known.requests.get_or_init(find_all), self.ancestry(class));
            let users = OnceCell::new();
            let may_be_it = |request: &&Request| match &request.subject {
                Source::Bound(bound) => ancestry.contains(bound),
                Source::ArgumentOf(method) => {
                    users.get_or_init(|| self.users_of(class.word())).iter().any(|path| {
                        let text = self.side.bytes(path).unwrap_or_default();
                        has_word(&text, paths::stem(&request.asker))
                            && hands_over(&text, class.word(), method, **path == class.file.path)
                    })
                }
            };
            all.iter().filter(may_be_it).cloned().collect()
        };
        Rc::clone(self.known.subjects.borrow_mut().entry(class.clone()).or_insert_with(find))
    }

    pub fn is_asked(&self, class: &ItemRef, question: Question) -> bool {
        self.requests_about(class).iter().any(|request| request.question == question)
    }

    fn users_of(&self, word: &str) -> Vec<&TreePath> {
        self.project.packages().all_files().filter(|path| self.side.spells(path, word)).collect()
    }

    /// Whether the class ships, can be serialised, and code that ships opens an object stream. That has its name.
    pub fn is_serialised(&self, class: &ItemRef) -> bool {
        let ships = |path: &TreePath| !self.project.is_among_tests(path);
        let opens_one = |path: &&TreePath| {
            let text = self.side.bytes(path).unwrap_or_default();
            ["ObjectOutputStream(", "ObjectInputStream("].iter().any(|call| text.contains_str(call))
        };
        let find = || self.project.packages().all_files().filter(opens_one).any(ships);
        let is_a_sign = |base: &String| SERIALISABLE.split(' ').any(|name| base.ends_with(name));
        let has_an_id = || {
            self.hierarchy(class)
                .iter()
                .flat_map(direct_members)
                .any(|member| member.has_word("serialVersionUID"))
        };
        ships(&class.file.path)
            && *self.known.has_object_streams.get_or_init(find)
            && (self.ancestry(class).iter().any(is_a_sign) || has_an_id())
    }
}
