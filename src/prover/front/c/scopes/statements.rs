//! Finds the declarations in statements, conditions and lists of parameters.

use rustc_hash::FxHashSet;

use super::declarators::{Declarator, Head};
use super::table::{Home, Reader};
use crate::prover::front::c::declaration::closer;
use crate::prover::front::c::lexer::{RESULT_ARROW, Sort, is_capitals};
use crate::prover::front::c::library::{is_built_in_type, is_tag, starts_a_statement};
use crate::prover::model::Kind;

impl Reader<'_, '_> {
    pub fn statements(&mut self, outermost: Home) {
        // A brace with no `;` in it holds values, or nothing that is declared.
        let blocks: FxHashSet<usize> = (0..self.code.len())
            .filter(|at| self.text(*at) == ";")
            .filter_map(|at| self.holder(at))
            .collect();
        for at in 0..self.code.len() {
            let home = match self.holder(at) {
                _ if at > 0 && !matches!(self.before(at), ";" | "{" | "}") => None,
                None => Some(outermost),
                Some(brace) => match self.scopes.classes.get(&brace) {
                    Some(class) if self.text(class.keyword) == "enum" => None,
                    Some(_) => Some(self.merged.get(&brace).copied().unwrap_or(Home::Class(Some(brace)))),
                    None => (self.text(brace) == "{"
                        && (blocks.contains(&brace) || self.text(at + 1) == ":"))
                        .then_some(Home::Local),
                },
            };
            if let Some(home) = home {
                let start = self.after_labels(at, home);
                self.statement(start, home);
            }
            match (self.before(at), self.text(at)) {
                ("for" | "if" | "while" | "switch" | "catch" | "constexpr", "(") => drop(self.condition(at)),
                ("]", "(") if self.starts_a_lambda(at - 1) => self.lambda(at),
                _ => {}
            }
        }
    }

    fn after_labels(&mut self, mut at: usize, home: Home) -> usize {
        loop {
            let is_access = |at: usize| matches!(self.text(at), "public" | "protected" | "private");
            let is_an_access = is_access(at) || (self.is_a_decoration(at) && is_access(at + 1));
            if is_an_access || matches!(self.text(at), "case" | "default" | "signals" | "Q_SIGNALS") {
                let colons = self.onwards(at).take_while(|at| !matches!(self.text(*at), ";" | "?"));
                let Some(colon) = colons.into_iter().find(|at| self.text(*at) == ":") else { return at };
                at = colon + 1;
            } else if home == Home::Local && self.is_name(at) && self.text(at + 1) == ":" {
                self.declare(at, Kind::Label, home, 0..self.code.len());
                at += 2;
            } else {
                return at;
            }
        }
    }

    /// The place after the statement that starts at `at`.
    fn end_of_statement(&self, mut at: usize) -> usize {
        let (mut open_ifs, mut open_dos) = (0_usize, 0_usize);
        loop {
            if self.text(at) == "do" {
                (open_dos, at) = (open_dos + 1, at + 1);
                continue;
            }
            let open = at + 1 + usize::from(self.text(at + 1) == "constexpr");
            let is_a_loop = self.is_a_decoration(at) && self.text(self.after(open)) == "{";
            if self.text(open) == "("
                && (is_a_loop || matches!(self.text(at), "if" | "for" | "while" | "switch" | "catch"))
            {
                open_ifs += usize::from(self.text(at) == "if");
                at = self.after(open);
                continue;
            }
            let is_a_block = matches!(self.text(at), "{" | "try");
            let is_its_end = |last: &usize| match self.text(*last) {
                "{" => is_a_block && self.text(self.after(*last)) != "catch",
                text => text == ";",
            };
            at = self.onwards(at).find(is_its_end).map_or(self.end_of_holder(at), |last| self.after(last));
            match self.text(at) {
                "while" if open_dos > 0 => open_dos -= 1,
                "else" if open_ifs > 0 => (open_ifs, at) = (open_ifs - 1, at + 1),
                _ => return at,
            }
        }
    }

    /// Where the value or the bounds after a declarator end.
    fn end_of_entry(&self, start: usize) -> usize {
        let mut at = start;
        while !matches!(self.text(at), "," | ";" | ")" | "]" | "}") && at < self.code.len() {
            let arguments =
                (self.text(at) == "<" && self.is_name(at.wrapping_sub(1))).then(|| closer(self.code, at));
            at = arguments.flatten().map_or(self.after(at), |close| close + 1);
        }
        at
    }

    fn add(
        &mut self,
        head: &Head,
        own: &Declarator,
        kind: Kind,
        home: Home,
        end: Option<usize>,
    ) -> Option<()> {
        let name = own.path.last.filter(|_| own.path.qualifier.is_none())?;
        let start = if own.is_wrapped { self.holder(name)? } else { name };
        let scope = end.map_or(self.scope(start, home), |end| name..end);
        let declared = self.declare(name, kind, home, scope)?;
        (declared.of_type, declared.pointers) = (head.of_type, own.pointers);
        Some(())
    }

    /// `auto [key, value]`
    fn parts(&mut self, head: &Head, end: usize) -> Option<()> {
        let open = head.end + usize::from(matches!(self.text(head.end), "&" | "&&"));
        (self.text(open) == "[" && matches!(self.before(head.end), "auto" | "const") && head.path.is_none())
            .then_some(())?;
        for name in self.onwards(open + 1).filter(|at| self.is_name(*at)).collect::<Vec<_>>() {
            self.declare(name, Kind::Variable, Home::Local, name..end);
        }
        Some(())
    }

    fn condition(&mut self, open: usize) -> Option<()> {
        let head = self.head(open + 1, Home::Local)?;
        let keyword = open - 1 - usize::from(self.before(open) == "constexpr" && open > 1);
        if self.text(head.end) == "[" || self.text(head.end + 1) == "[" {
            self.parts(&head, self.end_of_statement(keyword));
        }
        let mut at = head.end;
        loop {
            let own = self.declarator(at).filter(|own| !own.is_wrapped)?;
            match (self.text(keyword), self.text(own.path.end)) {
                (_, "=" | "{") | ("for", ":" | ";" | "," | "(") | ("catch", ")") => {}
                _ => return None,
            }
            self.add(&head, &own, Kind::Variable, Home::Local, Some(self.end_of_statement(keyword)))?;
            // A range is evaluated before the variable that goes through it is there.
            let body = self.after(open);
            let is_of_a_range = self.text(own.path.end) == ":";
            self.scopes
                .declared
                .last_mut()
                .filter(|_| is_of_a_range)
                .into_iter()
                .for_each(|it| it.scope.start = body);
            at = Some(self.end_of_entry(own.path.end)).filter(|at| self.text(*at) == ",")? + 1;
        }
    }

    fn starts_a_lambda(&self, close: usize) -> bool {
        let open = self.scopes.partners.get(close).copied().flatten().unwrap_or(close);
        let follows_a_word = self.code.get(open.wrapping_sub(1)).is_some_and(|it| it.sort == Sort::Word);
        (!follows_a_word || starts_a_statement(self.before(open))) && !matches!(self.before(open), ")" | "]")
    }

    fn lambda(&mut self, open: usize) {
        let body = self.onwards(self.after(open)).find(|at| matches!(self.text(*at), "{" | ";"));
        if let Some(brace) = body.filter(|at| self.text(*at) == "{") {
            self.parameters(open, self.after(brace));
        }
    }

    fn parameters(&mut self, open: usize, end: usize) {
        let (mut at, has_a_body) = (open + 1, end > self.after(open));
        while at < self.after(open) - 1 {
            let head = self.head(at, Home::Local);
            let own = head.as_ref().and_then(|head| self.declarator(head.end));
            at = own.as_ref().map(|own| own.path.end).or(head.as_ref().map(|head| head.end)).unwrap_or(at);
            // With no body, `(COUNT * SIZE)` is a value.
            let is_a_value = |own: &Declarator| {
                !has_a_body && own.path.last.is_some_and(|name| is_capitals(self.text(name)))
            };
            if let Some((head, own)) = head.zip(own.filter(|own| !is_a_value(own)))
                && (matches!(self.text(at), "," | ")" | "=" | "[" | "__attribute__")
                    || own.is_wrapped
                    || self.is_a_decoration(at))
            {
                self.add(&head, &own, Kind::Parameter, Home::Local, Some(end));
                if own.is_wrapped && self.text(at) == "(" {
                    self.parameters(at, self.after(at));
                }
            }
            at = self.end_of_entry(at) + 1;
        }
    }

    /// Declares the parameters at `open`. Returns where the function ends, and whether a body ends it.
    fn function(&mut self, open: usize) -> (usize, bool) {
        let (mut at, mut is_initialising) = (self.after(open), false);
        while at < self.code.len() && !matches!(self.text(at), ";" | "=" | "}" | ")") {
            let follows_a_member = is_initialising && (self.is_name(at - 1) || self.before(at) == ">");
            match self.text(at) {
                "{" if !follows_a_member && self.text(self.after(at)) != "catch" => {
                    self.parameters(open, self.after(at));
                    return (self.after(at), true);
                }
                "," if !is_initialising
                    && !self
                        .onwards(open)
                        .take_while(|it| *it < at)
                        .any(|it| self.text(it) == RESULT_ARROW) =>
                {
                    break;
                }
                ":" | "," => {
                    is_initialising |= self.text(at) == ":";
                    self.initialised.extend(matches!(self.text(at + 2), "(" | "{").then_some(at + 1));
                }
                _ => {}
            }
            at = self.after(at);
        }
        self.parameters(open, self.after(open));
        (at, false)
    }

    /// Whether the brackets after a name hold parameters, and no values.
    fn holds_parameters(&self, open: usize, home: Home) -> bool {
        let first = self.text(open + 1);
        let is_a_keyword = first == "const"
            || is_tag(first)
            || (is_built_in_type(first) && !matches!(self.text(open + 2), "(" | "{"));
        let is_a_value = |at: usize| {
            self.code.get(at).is_some_and(|it| matches!(it.sort, Sort::Number | Sort::Text))
                || matches!(self.text(at), "." | "->" | "+" | "new" | "true" | "false" | "nullptr")
        };
        match home {
            _ if first == ")" || is_a_keyword => true,
            Home::Local => false,
            Home::Class(_) => true,
            Home::File => {
                !self.onwards(open + 1).take_while(|at| !matches!(self.text(*at), "=" | "<")).any(is_a_value)
            }
        }
    }

    /// Declares the parameters of a template, and returns the place after them.
    fn template(&mut self, keyword: usize) -> Option<usize> {
        let close = closer(self.code, keyword + 1)?;
        let is_its_end = |at: &usize| {
            self.text(*at) == ";"
                || (self.text(*at) == "{" && !matches!(self.text(self.after(*at)), "," | "{" | ";"))
        };
        let end =
            self.onwards(close).find(is_its_end).map_or(self.end_of_holder(keyword), |last| self.after(last));
        let mut at = keyword + 2;
        while at < close {
            let next = self.end_of_entry(at).min(close);
            let name = (at..next).take_while(|at| self.text(*at) != "=").last().filter(|name| *name > at);
            if let Some(name) = name.filter(|name| self.is_name(*name) && self.before(*name) != "::") {
                self.declare(name, Kind::TypeParameter, Home::Local, name..end);
            }
            at = next + 1;
        }
        Some(close + 1)
    }

    fn statement(&mut self, mut start: usize, home: Home) -> Option<()> {
        while (self.text(start), self.text(start + 1)) == ("template", "<") {
            start = self.template(start)?;
        }
        if self.text(start) == "using" && self.is_name(start + 1) && self.text(start + 2) == "=" {
            let head = self.head(start + 3, home).unwrap_or_default();
            let pointers = self.onwards(head.end).take_while(|at| self.text(*at) == "*").count();
            let declared = self.declare(start + 1, Kind::TypeAlias, home, self.scope(start + 1, home))?;
            (declared.of_type, declared.pointers) = (head.of_type, pointers);
            return Some(());
        }
        let head = self.head(start, home)?;
        let has =
            |word: &str| self.onwards(start).take_while(|at| *at < head.end).any(|at| self.text(at) == word);
        let (is_an_alias, is_elsewhere) = (has("typedef"), has("extern") || has("friend"));
        let is_a_constructor = home != Home::Local
            && self.text(head.end) == "("
            && !self.declarator(head.end).is_some_and(|own| own.is_wrapped);
        if let Some(path) = head.path.filter(|_| is_a_constructor) {
            let (end, _) = self.function(head.end);
            self.scopes.qualified.extend(path.qualifier.map(|outer| (head.end..end, outer)));
            return Some(());
        }
        if self.parts(&head, self.end_of_holder(start)).is_some() {
            return Some(());
        }
        let mut at = head.end;
        loop {
            let own = self.declarator(at)?;
            let (next, is_plain) = (self.text(own.path.end), own.pointers == 0 && !own.is_a_reference);
            let is_an_expression = home == Home::Local
                && !is_elsewhere
                && !is_an_alias
                && (own.path.qualifier.is_some()
                    || (own.is_a_reference && !matches!(next, "=" | "(" | "{"))
                    || (own.is_wrapped && next == "[" && !head.of_type.is_built_in)
                    || (next == "(" && !is_plain && !head.is_sure));
            let is_ended =
                matches!(next, "=" | ";" | "," | "[" | "{" | "(" | "__attribute__" | "asm" | "__asm__")
                    || (home != Home::Local && (own.path.end == self.code.len() || next == ":"))
                    || self.is_a_decoration(own.path.end);
            (is_ended && !is_an_expression).then_some(())?;
            let is_callable = next == "(" && (own.is_wrapped || self.holds_parameters(own.path.end, home));
            let is_a_function = is_callable && !own.is_wrapped && !is_an_alias;
            let (kind, own_home) = match home {
                _ if is_an_alias => (Kind::TypeAlias, home),
                Home::Class(_) if !is_elsewhere => {
                    (if is_a_function { Kind::Method } else { Kind::Field }, home)
                }
                _ if is_a_function => (Kind::Function, Home::File),
                _ => (Kind::Variable, if is_elsewhere { Home::File } else { home }),
            };
            self.add(&head, &own, kind, own_home, None);
            let (end, has_a_body) =
                if is_callable { self.function(own.path.end) } else { (own.path.end, false) };
            let end = if has_a_body { end } else { self.end_of_entry(end) };
            self.scopes.qualified.extend(own.path.qualifier.map(|outer| (own.path.end..end, outer)));
            at = Some(end + 1).filter(|_| !has_a_body && self.text(end) == ",")?;
        }
    }

    pub fn macro_parameters(&mut self) {
        let has_some = matches!(self.code, [name, open, ..] if (open.text, open.start) == ("(", name.end));
        for name in self.onwards(2).filter(|at| has_some && self.is_name(*at)).collect::<Vec<_>>() {
            self.declare(name, Kind::Parameter, Home::Local, name..self.code.len());
        }
        self.is_a_macro = true;
    }
}
