//! Reads the parts of one declaration.

use std::ops::Range;

use super::table::{Class, Home, Reader, Written};
use crate::prover::front::c::declaration::closer;
use crate::prover::front::c::lexer::{Sort, is_capitals};
use crate::prover::front::c::library::{is_built_in_type, is_tag, starts_a_statement, takes_an_operand};
use crate::prover::model::Kind;
use crate::prover::words::is_among;

const SPECIFIERS: &str = "_Noreturn _Thread_local const consteval constexpr constinit explicit export extern friend inline \
    mutable register restrict static thread_local typedef typename virtual volatile";

/// A name with its qualifiers and type arguments.
#[derive(Clone, Copy)]
pub struct Path {
    /// A destructor and an operator have none.
    pub last: Option<usize>,
    pub qualifier: Option<usize>,
    pub end: usize,
}

/// What comes before the declarators.
#[derive(Default)]
pub struct Head {
    pub of_type: Written,
    /// The type's name. With a bracket after it, it is that of a constructor or a macro.
    pub path: Option<Path>,
    /// More than one lower-case word shows that it is a type.
    pub is_sure: bool,
    pub end: usize,
}

pub struct Declarator {
    pub path: Path,
    pub pointers: usize,
    pub is_a_reference: bool,
    /// It is in brackets, as a pointer to a function is.
    pub is_wrapped: bool,
}

impl Reader<'_, '_> {
    /// Whether it is spelled as a macro or an extension that may stand among the words of a declaration.
    pub fn is_a_decoration(&self, at: usize) -> bool {
        self.is_name(at) && (is_capitals(self.text(at)) || self.text(at).starts_with("__"))
    }

    fn is_a_specifier(&self, at: usize) -> bool {
        let text = self.text(at);
        text.starts_with("__inline") || (text.len() > 4 && is_among(SPECIFIERS, text))
    }

    fn after_attribute(&self, at: usize) -> Option<usize> {
        match (self.text(at), self.text(at + 1)) {
            ("[", "[") => Some(self.after(at)),
            ("__attribute__" | "__declspec" | "alignas" | "_Alignas", "(") => Some(self.after(at + 1)),
            _ => None,
        }
    }

    pub fn path(&self, start: usize) -> Option<Path> {
        let (mut at, mut qualifier) = (start + usize::from(self.text(start) == "::"), None);
        loop {
            at += usize::from(self.text(at) == "template");
            if self.text(at) == "operator" {
                let end = (at + 2..self.code.len()).find(|at| matches!(self.text(*at), "(" | ";"))?;
                return Some(Path { last: None, qualifier, end });
            }
            let is_a_destructor = self.text(at) == "~";
            let name = Some(at + usize::from(is_a_destructor))
                .filter(|at| self.is_name(*at) && !starts_a_statement(self.text(*at)))?;
            let arguments = (self.text(name + 1) == "<").then(|| closer(self.code, name + 1)).flatten();
            at = arguments.unwrap_or(name) + 1;
            if self.text(at) != "::" {
                return Some(Path { last: Some(name).filter(|_| !is_a_destructor), qualifier, end: at });
            }
            (at, qualifier) = (at + 1, Some(name));
        }
    }

    pub fn head(&mut self, start: usize, home: Home) -> Option<Head> {
        let (mut head, mut has_a_type) = (Head { end: start, ..Head::default() }, false);
        loop {
            let (at, text) = (head.end, self.text(head.end));
            let is_an_abi =
                self.before(at) == "extern" && self.code.get(at).is_some_and(|it| it.sort == Sort::Text);
            let is_a_lone_macro = !has_a_type
                && home != Home::Local
                && self.is_a_decoration(at)
                && self.text(at + 1) == "("
                && self.code.get(self.after(at + 1)).is_some_and(|it| it.sort == Sort::Word);
            let may_be_a_macro = head.path.is_some_and(|it| it.end == at && it.qualifier.is_none())
                && self.is_a_decoration(at.wrapping_sub(1));
            if let Some(end) = self.after_attribute(at) {
                head.end = end;
            } else if is_a_lone_macro {
                head.end = self.after(at + 1);
            } else if is_an_abi || self.is_a_specifier(at) {
                (head.end, head.is_sure) = (at + 1, true);
                has_a_type &= !(may_be_a_macro && text != "const");
            } else if !self.is_name(at) && is_built_in_type(text) {
                head.of_type = Written { is_built_in: text != "auto", ..Written::default() };
                (head.end, head.path, head.is_sure, has_a_type) = (at + 1, None, true, true);
            } else if takes_an_operand(text)
                && (text.contains("type") || text == "_Atomic")
                && self.text(at + 1) == "("
            {
                (head.end, head.is_sure, has_a_type) = (self.after(at + 1), true, true);
            } else if is_tag(text) {
                (head.of_type, head.end) = self.tagged(at, home)?;
                (head.path, head.is_sure, has_a_type) = (None, true, true);
            } else if let Some(path) =
                self.path(at).filter(|path| !has_a_type || (may_be_a_macro && self.goes_on(path.end)))
            {
                head.of_type = Written { name: path.last, ..Written::default() };
                head.is_sure |=
                    path.end > at + 1 || text.starts_with(char::is_uppercase) || text.ends_with("_t");
                (head.end, head.path, has_a_type) = (path.end, Some(path), true);
            } else {
                return has_a_type.then_some(head);
            }
        }
    }

    /// Whether a declarator starts there, and no attribute.
    fn goes_on(&self, at: usize) -> bool {
        matches!(self.text(at), "*" | "&" | "&&" | "const" | "operator")
            || (self.is_name(at) && !self.is_a_decoration(at))
    }

    /// Declares the type that a tag starts, if that is defined or stands alone, and returns where it ends.
    fn tagged(&mut self, keyword: usize, home: Home) -> Option<(Written, usize)> {
        let is_scoped = self.text(keyword) == "enum" && is_tag(self.text(keyword + 1));
        let mut at = keyword + 1 + usize::from(is_scoped);
        let is_defined = |at: usize| self.is_name(at) && matches!(self.text(at + 1), "{" | ":" | "final");
        loop {
            at = match self.after_attribute(at) {
                Some(end) => end,
                None if self.is_a_decoration(at)
                    && self.text(at + 1) == "("
                    && is_defined(self.after(at + 1)) =>
                {
                    self.after(at + 1)
                }
                None if self.is_a_decoration(at) && is_defined(at + 1) => at + 1,
                None => break,
            };
        }
        let path = self.path(at);
        let (name, end) = path.map_or((None, at), |path| (path.last, path.end));
        let colon = end + usize::from(self.text(end) == "final");
        let brace =
            self.onwards(colon).find(|at| self.text(colon) != ":" || matches!(self.text(*at), "{" | ";"));
        let body = brace.filter(|brace| self.text(*brace) == "{");
        let of_type = Written { name, body, is_built_in: false };
        let is_alone = brace.is_some_and(|end| self.text(end) == ";") && self.before(keyword) != "friend";
        let is_its_own = path.is_some_and(|path| path.qualifier.is_none()) && (body.is_some() || is_alone);
        if let Some(name) = name.filter(|_| is_its_own) {
            let scope = self.scope(name, home);
            self.declare(name, Kind::Type, home, scope)?.of_type = of_type;
        }
        let Some(brace) = body else { return Some((of_type, end)) };
        let close = self.after(brace);
        self.scopes.qualified.extend(path.and_then(|path| path.qualifier).map(|outer| (brace..close, outer)));
        let is_an_enum = self.text(keyword) == "enum";
        let bases = if is_an_enum { Vec::new() } else { self.bases(colon, brace) };
        self.scopes.classes.insert(brace, Class { keyword, name, bases });
        if is_an_enum {
            let entries: Vec<usize> =
                self.onwards(brace + 1).filter(|at| matches!(self.before(*at), "{" | ",")).collect();
            for entry in entries {
                if self.is_name(entry) && !matches!(self.text(entry + 1), "(" | ">") {
                    let (home, scope) = if is_scoped {
                        (Home::Class(body), brace..close)
                    } else {
                        (home, self.scope_around(entry, brace, home))
                    };
                    self.declare(entry, Kind::EnumConstant, home, scope);
                }
            }
        } else if name.is_none()
            && self.text(close) == ";"
            && home != Home::File
            && self.before(keyword) != "typedef"
        {
            self.merged.insert(brace, home);
        }
        Some((of_type, close))
    }

    fn bases(&self, mut at: usize, brace: usize) -> Vec<usize> {
        let mut found = Vec::new();
        while at < brace {
            at += 1;
            if at < brace && !matches!(self.text(at), "private" | "protected" | "public" | "virtual") {
                let path = self.path(at);
                found.push(path.and_then(|path| path.last).unwrap_or(at));
                at = path.map_or(at, |path| path.end);
            }
        }
        found
    }

    /// Of a name that a statement declares.
    pub fn scope(&self, name: usize, home: Home) -> Range<usize> {
        let anonymous = self.holder(name).filter(|brace| self.merged.contains_key(brace));
        self.scope_around(name, anonymous.unwrap_or(name), home)
    }

    /// Of a name that belongs to what holds the place `inner`.
    fn scope_around(&self, name: usize, inner: usize, home: Home) -> Range<usize> {
        match home {
            Home::Class(Some(brace)) => brace..self.after(brace),
            _ => name..self.end_of_holder(inner),
        }
    }

    pub fn declarator(&self, mut at: usize) -> Option<Declarator> {
        let (mut pointers, mut is_a_reference, mut wrapper) = (0, false, None);
        loop {
            match self.text(at) {
                _ if let Some(end) = self.after_attribute(at) => at = end - 1,
                "*" => pointers += 1,
                "&" | "&&" => is_a_reference = true,
                "const" | "volatile" | "restrict" | "..." => {}
                "(" if wrapper.is_none() && matches!(self.text(self.after(at)), "(" | "[") => {
                    wrapper = Some(at)
                }
                _ if self.is_a_decoration(at) && self.goes_on(at + 1) => {}
                _ => break,
            }
            at += 1;
        }
        let mut path = self.path(at)?;
        if let Some(open) = wrapper {
            (pointers > 0 || is_a_reference).then_some(())?;
            path.end = self.after(open);
        }
        pointers += self.onwards(path.end).take_while(|at| self.text(*at) == "[").count();
        Some(Declarator { path, pointers, is_a_reference, is_wrapped: wrapper.is_some() })
    }
}
