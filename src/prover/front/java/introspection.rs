//! What code asks at run time of a class that it does not write as a literal, and which classes that may be.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::world::{Question, Request, Source, Taker, World};
use crate::prover::model::{ItemRef, Kind, Resolution};
use crate::prover::paths::{self, TreePath};
use crate::prover::words::{has_word, is_among, word_spans, words};
use crate::text;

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
    const OF_ANY_KIND: &str = "Class Object var";
    let bound = declarations(text, name).dedup().exactly_one().ok()?.to_str_lossy();
    (bound.len() > 2 && !is_among(OF_ANY_KIND, &bound)).then(|| bound.into_owned())
}

/// Whether the statement that `before` starts makes a complaint or a log, or finds a bundle, which must go with its class.
pub fn is_no_data(before: &[u8]) -> bool {
    static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?x-u) \b ( (?i: throw | log | logger | getlog | getlogger | fail | getbundle ) | \w*Exception ) \b
                | \b ( new \s+ \w*Error | warn(ing)? ) \(",
        )
    });
    COMPLAINT.is_match(before.rsplit(|byte| matches!(byte, b';' | b'{' | b'}')).next().unwrap_or_default())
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

/// Whether a statement of `text` calls `taker` with the class, with a variable of it, or with `this` in its file.
fn hands_over(text: &[u8], class: &str, taker: &Taker, is_its_file: bool) -> bool {
    let is_of_it = |word: &[u8]| {
        word == class.as_bytes()
            || (is_its_file && matches!(word, b"this" | b"getClass"))
            || declarations(text, word).any(|declared| declared == class.as_bytes())
    };
    let holds_its_class = |word: &[u8]| {
        ["Class<", "extends "]
            .iter()
            .any(|start| text.contains_str([format!("{start}{class}> ").as_bytes(), word].concat()))
    };
    let gives_it = |arguments: &[u8]| match taker.takes_a_class {
        true => {
            let mut pairs = words(arguments).tuple_windows();
            pairs.any(|(owner, member)| matches!(member, b"class" | b"getClass") && is_of_it(owner))
                || (is_its_file && has_word(arguments, "getClass"))
                || words(arguments).any(holds_its_class)
        }
        false => words(arguments).unique().any(is_of_it),
    };
    let rests = word_spans(text, &taker.name).filter_map(|name| text.get(name.end..)?.strip_prefix(b"("));
    let statements = rests.filter_map(|rest| rest.split(|byte| matches!(byte, b';' | b'{' | b'}')).next());
    statements.map(arguments_in).any(gives_it)
}

/// What follows the opening bracket of a call, up to the one that closes it. A string may hold either.
fn arguments_in(rest: &[u8]) -> &[u8] {
    let mut depth = 1;
    let end = rest.iter().take_while(|byte| !matches!(byte, b'"' | b'\'')).position(|byte| {
        depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
        depth == 0
    });
    end.and_then(|end| rest.get(..end)).unwrap_or(rest)
}

/// Whether the class in this file is a logger or hands them out, so that a name which it asks for is a logger's.
pub fn makes_loggers(path: &str) -> bool {
    let class = paths::stem(path);
    let bare = ["Factory", "Manager", "s"].iter().find_map(|end| class.strip_suffix(end)).unwrap_or(class);
    bare.ends_with("Logger") || (bare == "Log" && bare != class)
}

fn class_variables(text: &[u8]) -> Vec<&[u8]> {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)\bClass(?:<[^;(){}=]*?>)?\s+(\w+)"));
    VARIABLE.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_bytes())).collect()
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

    fn requests_in(&self, path: &TreePath) -> Vec<Request> {
        let text = self.side.bytes(path).unwrap_or_default();
        let request = |(question, variable, offset): (Question, &[u8], usize)| {
            let file = self.side.file(path).ok()?;
            let asker = file.all_items().filter(|item| item.span.contains(&offset)).last()?;
            let is_its_own = asker.bytes().contains_str([variable, b" = getClass()"].concat());
            let own = asker.container().filter(|_| is_its_own).map(|class| class.word().to_owned());
            let is_local = declarations(asker.bytes(), variable).next().is_some();
            let scope = if is_local { asker.bytes() } else { &text };
            // A field has what a constructor was given.
            let is_a_field = !is_local && declarations(&text, variable).next().is_some();
            let taker = asker.container().filter(|_| is_a_field).unwrap_or_else(|| asker.clone());
            let taker = Taker {
                name: taker.word().to_owned(),
                takes_a_class: class_variables(scope).contains(&variable),
            };
            let subject = own
                .or_else(|| declared_bound(scope, variable))
                .map_or_else(|| Source::ArgumentOf(taker), Source::Bound);
            let is_data = asker.word() != "toString" && !(question == Question::Name && makes_loggers(path));
            is_data.then(|| Request { question, asker: path.clone(), subject })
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
                Source::ArgumentOf(taker) => {
                    users.get_or_init(|| self.users_of(class.word())).iter().any(|path| {
                        let text = self.side.bytes(path).unwrap_or_default();
                        has_word(&text, paths::stem(&request.asker))
                            && hands_over(&text, class.word(), taker, **path == class.file.path)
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
}
