//! Works out the paths that code puts together, from its file's own place or from strings.
//!
//! Languages write these alike, as calls, members and sums, so one reader serves them all. It stops at
//! the first part that it does not know, and what it has by then stands for all that may follow.

use std::rc::Rc;
use std::sync::LazyLock;

use regex::bytes::Regex;
use rustc_hash::FxHashMap;

use super::lexemes::{Lexeme, lexemes_of};
use super::media::Medium;
use super::phrases::{Base, Passage, Phrase};
use crate::prover::model::{Family, File, ItemId, ItemRef, Span};
use crate::prover::paths;
use crate::prover::words::is_among;
use crate::text;

/// Stands for the file's own name, which no path can spell.
const OWN_NAME: &str = "\0";
const MOST_DEPTH: usize = 16;
const MOST_BYTES: usize = 1024;

/// Each is given a module's name, and reads files or modules beside it.
const READ_BESIDE_A_MODULE: [&str; 10] = [
    "get_data",
    "files",
    "read_text",
    "resource_filename",
    "resource_string",
    "resource_stream",
    "import_module",
    "PackageLoader",
    "Flask",
    "Blueprint",
];

const MAKERS_OF_WHOLE_PATHS: &str = "__dirname join new path pathToFileURL process require resolve url";

#[derive(Clone)]
pub struct Built {
    pub span: Span,
    base: Base,
    text: String,
    /// The variable that it is the whole value of. Each use of that in the file is worked out too.
    pub variable: Option<String>,
}

impl Built {
    pub fn is_from_its_own_place(&self) -> bool {
        self.base == Base::OwnFolder
    }

    /// Whether code gets the file's own path, and may do anything with it.
    pub fn is_the_file_itself(&self) -> bool {
        self.text.contains(OWN_NAME)
    }

    pub fn phrase<'t>(&self, file: &'t File) -> Phrase<'t> {
        let at = Passage::whole(&file.path, &file.source, Medium::Code).part(self.span.clone());
        let name = paths::name(&file.path);
        let word = self.text.trim_start_matches('/').replace(OWN_NAME, name);
        Phrase { at, word: word.into(), base: self.base, is_built: true }
    }
}

/// A quick way to rule out reading a file.
pub fn may_build_paths(source: &[u8]) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r#"(?-u)__(file|package|path|spec|name)__|__(dir|file)name|import\.meta|(require|import)\(\s*\w|currentframe|Caller\(0|[jJ]oin\(|Paths?\b|resolve\(|File\(|/ *["']"#,
        )
    });
    SIGN.is_match(source)
}

/// The paths that the items of one file build, in order.
#[derive(Default)]
pub struct Paths(FxHashMap<ItemId, Vec<Built>>);

impl Paths {
    pub fn in_file(file: &Rc<File>) -> Self {
        let (mut found, mut variables) = (FxHashMap::default(), FxHashMap::default());
        let items = || file.all_items().filter(|item| item.role.is_code());
        let is_a_variable = |item: &ItemRef| item.parent.is_none() && !item.binds.is_empty();
        if may_build_paths(&file.source) {
            // A function can use a variable that is defined below it.
            for item in items().filter(is_a_variable) {
                let own = Reader::read(&item, &variables);
                let named =
                    own.into_iter().filter_map(|built| Some((built.variable?, (item.id, built.text))));
                variables.extend(named.filter(|(name, _)| item.has_word(name)));
            }
            found.extend(items().map(|item| (item.id, Reader::read(&item, &variables))));
        }
        Self(found)
    }

    pub fn of(&self, item: ItemId) -> &[Built] {
        self.0.get(&item).map_or(&[], Vec::as_slice)
    }
}

#[derive(Clone)]
struct Value {
    base: Base,
    text: String,
    /// Something unknown follows, so nothing around it is read.
    is_open: bool,
    /// Where the known arguments start, if that is in a call.
    start: Option<usize>,
    /// It is a string and no more.
    is_literal: bool,
}

impl Value {
    fn own(text: &str) -> Self {
        Self { base: Base::OwnFolder, text: text.to_owned(), is_open: false, start: None, is_literal: false }
    }

    fn parent(mut self) -> Self {
        self.text = match self.text.strip_suffix(OWN_NAME) {
            Some(folder) => format!("{folder}."),
            None => format!("{}/..", self.text),
        };
        self
    }

    fn join(self, part: &str) -> Self {
        let from = match part.strip_prefix("..") {
            Some(rest) if self.text.ends_with(OWN_NAME) => return self.parent().append(rest),
            _ => self,
        };
        from.append("/").append(part)
    }

    fn append(self, text: &str) -> Self {
        Self { text: self.text + text, is_literal: false, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Same,
    Parent,
    Join,
    /// A relative path, then the file that it starts beside.
    Beside,
}

fn operation(names: &[&str]) -> Option<Operation> {
    let (name, qualifiers) = names.split_last()?;
    let is_of_paths = qualifiers.last().is_none_or(|last| {
        matches!(*last, "path" | "osp" | "posix" | "posixpath" | "pathlib" | "filepath" | "os" | "url" | "fs")
    });
    match (qualifiers.last().copied(), *name) {
        (Some("Paths"), "get") | (Some("Path"), "of") => Some(Operation::Join),
        _ if !is_of_paths => None,
        (_, "join" | "Join" | "resolve" | "Path" | "PurePath" | "File") => Some(Operation::Join),
        (_, "dirname" | "Dir") => Some(Operation::Parent),
        (_, "abspath" | "realpath" | "normpath" | "normalize" | "fspath" | "str" | "fileURLToPath") => {
            Some(Operation::Same)
        }
        (_, "URL") => Some(Operation::Beside),
        _ => None,
    }
}

struct Reader<'t> {
    item: &'t ItemRef,
    lexemes: Vec<(Lexeme<'t>, Span)>,
    at: usize,
    globals: &'t FxHashMap<String, (ItemId, String)>,
    locals: FxHashMap<&'t str, String>,
    /// For each open bracket, the names of what it calls.
    callees: Vec<Vec<&'t str>>,
}

impl<'t> Reader<'t> {
    fn read(item: &'t ItemRef, globals: &'t FxHashMap<String, (ItemId, String)>) -> Vec<Built> {
        let (locals, callees) = Default::default();
        let mut reader = Self { item, lexemes: lexemes_of(item), at: 0, globals, locals, callees };
        let (mut found, mut called) = (Vec::new(), Vec::new());
        while let Some(lexeme) = reader.peek(0) {
            let start = reader.at;
            match reader.path().and_then(|value| reader.built(start, value)) {
                Some(built) => found.push(built),
                None => reader.at = start + 1,
            }
            for at in start..reader.at {
                match reader.get(at).unwrap_or(lexeme) {
                    Lexeme::Word(word) if reader.get(at.wrapping_sub(1)) == Some(Lexeme::Sign(b'.')) => {
                        called.push(word)
                    }
                    Lexeme::Word(word) => called = vec![word],
                    Lexeme::Sign(b'.') => {}
                    Lexeme::Sign(b'(' | b'[' | b'{') => reader.callees.push(std::mem::take(&mut called)),
                    Lexeme::Sign(b')' | b']' | b'}') => {
                        called = reader.callees.pop().map_or(Vec::new(), |_| vec![""])
                    }
                    _ => called.clear(),
                }
            }
        }
        found
    }

    fn get(&self, at: usize) -> Option<Lexeme<'t>> {
        self.lexemes.get(at).map(|(lexeme, _)| *lexeme)
    }

    fn peek(&self, ahead: isize) -> Option<Lexeme<'t>> {
        self.get(self.at.checked_add_signed(ahead)?)
    }

    fn eat(&mut self, sign: u8) -> bool {
        let is_there = self.peek(0) == Some(Lexeme::Sign(sign));
        self.at += usize::from(is_there);
        is_there
    }

    /// Keeps the reader where it was unless `read` succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        read(self).or_else(|| {
            self.at = start;
            None
        })
    }

    /// A path that starts here, which may be the part of one that follows an unknown folder.
    fn path(&mut self) -> Option<Value> {
        let follows = self.peek(-1);
        let is_assigned =
            self.peek(1) == Some(Lexeme::Sign(b'=')) && self.peek(2) != Some(Lexeme::Sign(b'='));
        if follows == Some(Lexeme::Sign(b'.')) || is_assigned {
            return None;
        }
        let value = self.sum(0)?;
        let is_joined = self.callees.last().is_some_and(|callee| operation(callee) == Some(Operation::Join));
        match follows {
            _ if value.base == Base::OwnFolder => Some(value),
            Some(Lexeme::Sign(b',')) if is_joined => {
                Some(Value { base: Base::Variable, ..self.more_parts(value) })
            }
            Some(Lexeme::Sign(b'/')) => Some(Value { base: Base::Variable, ..value }),
            _ => (!value.is_literal).then_some(value),
        }
    }

    fn built(&mut self, start: usize, value: Value) -> Option<Built> {
        let span = self.lexemes.get(value.start.unwrap_or(start))?.1.start
            ..self.lexemes.get(self.at.checked_sub(1)?)?.1.end;
        let is_only_compared = [start.wrapping_sub(2), self.at + 1].iter().any(|at| {
            self.get(*at) == Some(Lexeme::Sign(b'='))
                && self.get(if *at < start { at + 1 } else { at - 1 }) == self.get(*at)
        });
        let is_for_itself = self
            .callees
            .iter()
            .rev()
            .take(2)
            .flat_map(|callee| callee.last())
            .any(|name| matches!(*name, "main" | "createRequire" | "getLogger"));
        if value.text == OWN_NAME && (is_only_compared || is_for_itself) {
            return None;
        }
        let variable =
            self.variable_before(start).filter(|_| value.base == Base::OwnFolder && !value.is_open);
        self.locals.extend(variable.map(|name| (name, value.text.clone())));
        Some(Built { span, base: value.base, text: value.text, variable: variable.map(str::to_owned) })
    }

    /// The new variable that is given all that was read from `start`.
    fn variable_before(&self, start: usize) -> Option<&'t str> {
        let [(Lexeme::Word(name), _), (Lexeme::Sign(b'='), _)] =
            self.lexemes.get(start.checked_sub(2)?..start)?
        else {
            return None;
        };
        let (last, next) = (self.lexemes.get(self.at - 1)?, self.lexemes.get(self.at));
        let ends = next.is_none_or(|(lexeme, span)| {
            let is_on_a_new_line = self.item.file.text(last.1.end..span.start).contains(&b'\n');
            *lexeme == Lexeme::Sign(b';') || (is_on_a_new_line && matches!(lexeme, Lexeme::Word(_)))
        });
        let is_a_member = self.get(start.wrapping_sub(3)) == Some(Lexeme::Sign(b'.'))
            || (self.item.parent.is_some() && self.item.has_word(name));
        (ends && !is_a_member && self.variable(name).is_none()).then_some(name)
    }

    fn variable(&self, name: &str) -> Option<&String> {
        let global =
            || self.globals.get(name).filter(|(item, _)| *item != self.item.id).map(|(_, text)| text);
        self.locals.get(name).or_else(global)
    }

    fn string(&mut self) -> Option<&'t str> {
        let Lexeme::String(text) = self.peek(0)? else { return None };
        self.at += 1;
        Some(text)
    }

    /// A string that is all of an argument.
    fn argument(&mut self) -> Option<&'t str> {
        let text = self.string()?;
        matches!(self.peek(0)?, Lexeme::Sign(b',' | b')')).then_some(text)
    }

    fn more_parts(&mut self, mut value: Value) -> Value {
        while value.text.len() < MOST_BYTES
            && let Some(part) = self.attempt(|this| this.eat(b',').then(|| this.argument())?)
        {
            value = value.join(part);
        }
        value
    }

    fn close(&mut self, value: Value) -> Value {
        let closes = |this: &mut Self| {
            this.eat(b',');
            this.eat(b')').then_some(())
        };
        Value { is_open: value.is_open || self.attempt(closes).is_none(), ..value }
    }

    fn sum(&mut self, depth: usize) -> Option<Value> {
        let mut value = self.term(depth)?;
        while !value.is_open && value.text.len() < MOST_BYTES {
            let next = self.attempt(|this| {
                if this.eat(b'/') {
                    Some(value.clone().join(this.string()?))
                } else if !this.eat(b'+') {
                    None
                } else if value.is_literal && value.text.is_empty() {
                    this.term(depth + 1)
                } else {
                    Some(Value { is_literal: value.is_literal, ..value.clone().append(this.string()?) })
                }
            });
            let Some(next) = next else { break };
            value = next;
        }
        Some(value)
    }

    fn term(&mut self, depth: usize) -> Option<Value> {
        let mut value = self.atom(depth).filter(|_| depth < MOST_DEPTH)?;
        while !value.is_open
            && !value.is_literal
            && value.text.len() < MOST_BYTES
            && let Some(next) = self.attempt(|this| this.member(value.clone()))
        {
            value = next;
        }
        Some(value)
    }

    fn member(&mut self, value: Value) -> Option<Value> {
        let (true, Some(Lexeme::Word(name))) = (self.eat(b'.'), self.peek(0)) else { return None };
        self.at += 1;
        match name {
            "parent" => Some(value.parent()),
            "href" | "pathname" => Some(value),
            "parents" => {
                let (true, Some(Lexeme::Word(number))) = (self.eat(b'['), self.peek(0)) else { return None };
                self.at += 1;
                let number = number.parse::<u8>().ok().filter(|_| self.eat(b']'))?;
                Some((0..=number).fold(value, |value, _| value.parent()))
            }
            "resolve" | "absolute" | "as_posix" | "toString" => {
                (self.eat(b'(') && self.eat(b')')).then_some(value)
            }
            "joinpath" | "with_name" if self.eat(b'(') => {
                let value = if name == "with_name" { value.parent() } else { value }.join(self.argument()?);
                let value = self.more_parts(value);
                Some(self.close(value))
            }
            _ => None,
        }
    }

    fn atom(&mut self, depth: usize) -> Option<Value> {
        if depth >= MOST_DEPTH {
            return None;
        } else if let Some(text) = self.string() {
            let base = if text.starts_with('/') { Base::Slash } else { Base::Unsaid };
            return Some(Value {
                base,
                text: text.to_owned(),
                is_open: false,
                start: None,
                is_literal: true,
            });
        } else if self.eat(b'(') {
            // These are the brackets of a call that is unknown.
            let is_a_call = matches!(self.peek(-2), Some(Lexeme::Word(_) | Lexeme::Sign(b')' | b']')));
            let value = (!is_a_call).then(|| self.sum(depth + 1))??;
            return Some(self.close(value));
        }
        self.at += usize::from(self.peek(0) == Some(Lexeme::Word("new")));
        let mut names = Vec::new();
        while let Some(Lexeme::Word(name)) = self.peek(0).filter(|_| names.len() < MOST_DEPTH) {
            self.at += 1;
            names.push(name);
            if let Some(value) = self.place(&names) {
                return Some(value);
            } else if !self.eat(b'.') {
                break;
            }
        }
        let operation = operation(&names).filter(|_| self.eat(b'('))?;
        let (start, first) = (Some(self.at), self.sum(depth + 1)?);
        let value = match operation {
            _ if first.is_open => return Some(first),
            Operation::Join => Value { is_literal: false, ..self.more_parts(first) },
            Operation::Beside if first.is_literal && self.eat(b',') => {
                self.sum(depth + 1).filter(|file| file.text == OWN_NAME)?.parent().join(&first.text)
            }
            Operation::Beside => return None,
            _ if self.peek(0) != Some(Lexeme::Sign(b')')) && self.peek(1) != Some(Lexeme::Sign(b')')) => {
                first
            }
            Operation::Same => first,
            Operation::Parent => first.parent(),
        };
        let value = self.close(value);
        Some(Value { start: start.filter(|_| value.is_open), ..value })
    }

    /// What names that tell a file's own place are worth.
    fn place(&self, names: &[&str]) -> Option<Value> {
        let reads_beside = || {
            let callees = self.callees.iter().rev().take(2).flat_map(|callee| callee.last());
            self.peek(0) == Some(Lexeme::Sign(b'.'))
                || callees.into_iter().any(|name| READ_BESIDE_A_MODULE.contains(name))
        };
        let is_given_to = |takers: &str| {
            self.callees.last().and_then(|callee| callee.last()).is_some_and(|name| is_among(takers, name))
        };
        // A relative specifier starts from the file of the call, wherever it was written.
        let loads_what_it_is_given = || {
            let is_computed =
                matches!(self.peek(1), Some(Lexeme::Word(name)) if !is_among(MAKERS_OF_WHOLE_PATHS, name));
            self.item.file.profile.family == Family::JavaScript
                && self.peek(0) == Some(Lexeme::Sign(b'('))
                && is_computed
        };
        match names {
            ["require" | "import"] if loads_what_it_is_given() => Some(Value::own(".")),
            ["file"] if self.peek(0) == Some(Lexeme::Sign(b'!')) && is_given_to("from new") => {
                Some(Value::own(OWN_NAME))
            }
            [.., "currentframe"] if is_given_to("getabsfile getfile getframeinfo getsourcefile") => {
                Some(Value::own(OWN_NAME))
            }
            [name] if let Some(text) = self.variable(name) => Some(Value::own(text)),
            ["__file__" | "__filename"] | ["import", "meta", "url" | "filename"] => {
                Some(Value::own(OWN_NAME))
            }
            ["runtime", "Caller"] if self.peek(1) == Some(Lexeme::Word("0")) => Some(Value::own(OWN_NAME)),
            ["__dirname" | "__package__" | "__path__" | "__spec__"] | ["import", "meta", "dirname"] => {
                Some(Value::own("."))
            }
            ["__name__"] if reads_beside() => Some(Value::own(".")),
            _ => None,
        }
    }
}
