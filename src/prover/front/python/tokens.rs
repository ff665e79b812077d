//! Writes code as tokens, leaving out only what formatters add.

use super::grammar::{dotted, field, is_comprehension, is_import, kind, only_part, parts};
use super::outliner::{Outliner, is_docstring, is_first_statement};
use super::scopes::{Level, Scope};
use crate::prover::front::syntax::Node;
use crate::prover::model::{Reference, Timing, TokenKind};

/// Whether brackets around `inner` can only be a formatter's. Where they could change how
/// operators group, this relies on the grammar only for binary ones, and not for `**`, `^` or `&`,
/// which it ranks wrongly.
fn are_brackets_free(brackets: Node, inner: Node) -> bool {
    let is_operation = |node: Node| {
        matches!(node.kind(), kind::binary_operator | kind::boolean_operator | kind::comparison_operator)
    };
    let has_bitwise_operator = |node: Node| node.descendants().any(|inner| matches!(inner.kind(), "^" | "&"));
    let Some(parent) = brackets.parent() else { return false };
    match inner.kind() {
        kind::named_expression => {
            matches!(parent.kind(), kind::if_statement | kind::elif_clause | kind::while_statement)
        }
        kind::yield_expression | kind::list_splat => false,
        // `(x): int` does not declare x, and `(1).real` needs its brackets.
        kind::identifier if brackets.role() == field::left => false,
        kind::identifier
        | kind::attribute
        | kind::call
        | kind::subscript
        | kind::string
        | kind::concatenated_string
        | kind::list
        | kind::dictionary
        | kind::tuple
        | kind::parenthesized_expression => !parent.is(kind::expression_statement),
        kind::lambda | kind::conditional_expression
            if matches!(parent.kind(), kind::if_clause | kind::for_in_clause) =>
        {
            false
        }
        _ if brackets.role() == field::body && (is_comprehension(parent) || parent.is(kind::lambda)) => true,
        _ => {
            matches!(
                parent.kind(),
                kind::assignment
                    | kind::augmented_assignment
                    | kind::return_statement
                    | kind::assert_statement
                    | kind::expression_statement
                    | kind::if_statement
                    | kind::elif_clause
                    | kind::while_statement
                    | kind::for_statement
                    | kind::if_clause
                    | kind::argument_list
                    | kind::keyword_argument
                    | kind::default_parameter
                    | kind::typed_default_parameter
                    | kind::pair
                    | kind::list
                    | kind::set
                    | kind::tuple
                    | kind::expression_list
                    | kind::parenthesized_expression
            ) || (is_operation(inner)
                && is_operation(parent)
                && !parent.is(kind::comparison_operator)
                && !parent.children().any(|child| child.is("**"))
                && !(has_bitwise_operator(inner) && has_bitwise_operator(parent)))
        }
    }
}

/// A lone element's comma makes a tuple.
fn is_trailing_comma_free(list: Node) -> bool {
    match list.kind() {
        kind::argument_list
        | kind::parameters
        | kind::list
        | kind::set
        | kind::dictionary
        | kind::with_clause
        | kind::list_pattern
        | kind::dict_pattern
        | kind::class_pattern => parts(list).count() > 0,
        kind::tuple
        | kind::expression_list
        | kind::tuple_pattern
        | kind::pattern_list
        | kind::type_parameter => parts(list).count() > 1,
        kind::subscript => parts(list).count() > 2,
        _ => false,
    }
}

/// Whether a string outside an annotation is a type all the same, as in `cast("T", x)` or `List["T"]`.
fn names_a_type(string: Node) -> bool {
    let Some(outer) = string.ancestors().find(|outer| {
        !matches!(
            outer.kind(),
            kind::argument_list | kind::keyword_argument | kind::annotation | kind::type_parameter
        )
    }) else {
        return false;
    };
    let Some(head) = parts(outer).next().and_then(dotted).and_then(|names| names.last().copied()) else {
        return false;
    };
    let is_first = outer.descendants().find(|node| node.is(kind::string)) == Some(string);
    match (outer.kind(), head.bytes()) {
        (kind::call, b"cast" | b"ForwardRef") => {
            is_first && string.parent().and_then(|list| parts(list).next()) == Some(string)
        }
        (kind::call, b"TypeVar") => !is_first,
        (kind::subscript | kind::generic_type, b"Annotated") => is_first,
        (kind::subscript, name) => SUBSCRIPTABLE.contains(&name) && name != b"Literal",
        _ => false,
    }
}

/// Types that take parameters at run time, in every Python that has them.
pub const SUBSCRIPTABLE: [&[u8]; 28] = [
    b"list",
    b"dict",
    b"set",
    b"frozenset",
    b"tuple",
    b"type",
    b"List",
    b"Dict",
    b"Set",
    b"FrozenSet",
    b"Tuple",
    b"Type",
    b"Optional",
    b"Union",
    b"Callable",
    b"Iterable",
    b"Iterator",
    b"Sequence",
    b"Mapping",
    b"MutableMapping",
    b"Generator",
    b"AsyncIterator",
    b"Awaitable",
    b"Collection",
    b"Literal",
    b"Annotated",
    b"ClassVar",
    b"Final",
];

impl<'a> Outliner<'a> {
    pub fn node(&mut self, node: Node<'a>) {
        match node.kind() {
            kind::comment if self.take_as_trimming(node) => {}
            kind::comment => self.comment(node),
            kind::line_continuation => self.writer.skip(node.span()),
            kind::identifier | kind::attribute | kind::dotted_name | kind::member_type => {
                match dotted(node) {
                    Some(names) => self.name(node, &names),
                    None => self.member_access(node),
                }
            }
            kind::string => self.string(node),
            kind::block => self.block(node),
            kind::function_definition | kind::lambda => self.function(node, false),
            kind::class_definition => self.inner_class(node),
            kind::annotation => self.annotation(node),
            kind::call if self.lowered_call(node) => {}
            kind::parenthesized_expression
                if !self.in_annotation
                    && only_part(node).is_some_and(|inner| are_brackets_free(node, inner)) =>
            {
                self.children(node, true);
            }
            // `a, b` and `(a, b)` are one tuple.
            kind::tuple | kind::expression_list | kind::tuple_pattern | kind::pattern_list
                if !self.in_annotation =>
            {
                self.wrapped("tuple", |this| this.children(node, true));
            }
            kind::with_clause => self.wrapped(node.kind(), |this| this.children(node, true)),
            _ if is_import(node) => self.import(node),
            _ if is_comprehension(node) => self.comprehension(node),
            _ if node.is_leaf() => self.leaf(node, TokenKind::Leaf),
            _ => self.wrapped(node.kind(), |this| this.children(node, false)),
        }
    }

    /// The grammar gives `List[x]` and `typing.List[x]` different trees, so annotations are
    /// written flat, with all their brackets.
    pub fn wrapped(&mut self, kind: &str, write: impl FnOnce(&mut Self)) {
        if self.in_annotation {
            return write(self);
        }
        self.writer.open(kind);
        write(self);
        self.writer.close();
    }

    fn children(&mut self, node: Node<'a>, omit_brackets: bool) {
        let last_part = parts(node).last().map_or(0, Node::end);
        for child in node.children() {
            let is_omitted = match child.kind() {
                "," => child.start() >= last_part && is_trailing_comma_free(node),
                "(" | ")" => omit_brackets,
                _ => false,
            };
            if is_omitted { self.omit(child) } else { self.node(child) }
        }
    }

    pub fn omit(&mut self, punctuation: Node) {
        self.before_token(punctuation);
        self.writer.skip(punctuation.span());
    }

    pub fn leaf(&mut self, node: Node, kind: TokenKind) {
        self.before_token(node);
        self.writer.token(kind, node.span());
    }

    /// The grammar takes any line break for white space. Python does so only inside brackets.
    pub fn before_token(&mut self, node: Node) {
        // Before a string, the grammar hides a line continuation.
        let gap = self.writer.gap_before(node.start());
        if matches!(gap.trim_ascii(), b"\\") && gap.iter().filter(|byte| **byte == b'\n').count() == 1 {
            self.writer.skip(node.start() - gap.len()..node.start());
        }
        if !std::mem::take(&mut self.at_statement_start)
            && self.open_brackets == 0
            && self.writer.gap_before(node.start()).contains(&b'\n')
        {
            self.writer.mark("line break");
        }
        match node.kind() {
            "(" | "[" | "{" => self.open_brackets += 1,
            ")" | "]" | "}" => self.open_brackets = self.open_brackets.saturating_sub(1),
            _ => {}
        }
    }

    pub fn comment(&mut self, comment: Node) {
        self.writer.comment(comment.span());
        if let Some(rest) = comment
            .bytes()
            .strip_prefix(b"# type:")
            .filter(|rest| !rest.trim_ascii_start().starts_with(b"ignore"))
        {
            self.mention_words(comment.end() - rest.len()..comment.end());
        }
    }

    fn member_access(&mut self, node: Node<'a>) {
        let member = parts(node).last();
        self.wrapped(kind::attribute, |this| {
            node.children().for_each(|child| {
                if Some(child) == member { this.leaf(child, TokenKind::Member) } else { this.node(child) }
            });
        });
    }

    fn block(&mut self, block: Node<'a>) {
        self.writer.open(kind::block);
        self.statements(&block.children().collect::<Vec<_>>());
        self.writer.close();
    }

    pub fn statements(&mut self, mut rest: &[Node<'a>]) {
        while let Some(&statement) = rest.first() {
            self.at_statement_start = true;
            let has_docstring = statement.ancestors().nth(1).is_some_and(|owner| {
                matches!(owner.kind(), kind::function_definition | kind::class_definition)
            });
            let taken = self.extraction_site(rest).unwrap_or_else(|| {
                if has_docstring && is_docstring(statement) && is_first_statement(statement) {
                    self.writer.prose(statement.span());
                } else {
                    self.node(statement);
                }
                1
            });
            rest = &rest[taken..];
        }
    }

    fn string(&mut self, string: Node<'a>) {
        let is_a_type = self.in_annotation
            && !string.ancestors().take_while(|outer| !outer.is(kind::block)).any(|outer| {
                let head = parts(outer).next().and_then(dotted).and_then(|names| names.last().copied());
                outer.is(kind::call)
                    || head.is_some_and(|name| matches!(name.bytes(), b"Literal" | b"Annotated"))
            });
        self.before_token(string);
        if is_a_type && matches!(string.bytes().first(), Some(b'"' | b'\'')) {
            return self.quoted_annotation(string.span());
        }
        if names_a_type(string) {
            self.mention_words(string.span());
        }
        // Every byte outside the expressions is text, white space included.
        let is_field = |node: &Node| matches!(node.kind(), kind::interpolation | kind::format_expression);
        let mut written = string.start();
        for placeholder in string.descendants().filter(is_field) {
            let Some(expression) =
                placeholder.field(field::expression).filter(|expression| expression.start() >= written)
            else {
                continue;
            };
            self.writer.token(TokenKind::Text, written..expression.start());
            // `{x = }` prints its own source.
            if placeholder.children().any(|child| child.is("=")) {
                self.writer.mark(&expression.text());
            }
            self.open_brackets += 1;
            self.wrapped(kind::interpolation, |this| this.node(expression));
            self.open_brackets = self.open_brackets.saturating_sub(1);
            written = expression.end();
        }
        self.writer.token(TokenKind::Text, written..string.end());
    }

    fn annotation(&mut self, annotation: Node<'a>) {
        let owner = annotation.parent().map_or("", Node::kind);
        let is_of_a_local = owner == kind::assignment
            && self.scopes.last().is_some_and(|scope| scope.level == Level::Function);
        let timing = if self.has_lazy_annotations || is_of_a_local || owner == kind::type_alias_statement {
            Timing::Never
        } else {
            self.timing
        };
        let outer =
            (std::mem::replace(&mut self.timing, timing), std::mem::replace(&mut self.in_annotation, true));
        let has = |kind: &str| annotation.descendants().any(|node| node.is(kind));
        if !outer.1 && has(kind::string) && has("|") {
            self.writer.mention(Reference {
                path: vec!["|".to_owned()],
                offset: annotation.start(),
                timing,
                may_raise: true,
                ..Reference::default()
            });
        }
        match only_part(annotation).filter(|inner| !outer.1 && inner.is(kind::parenthesized_expression)) {
            Some(brackets) => self.children(brackets, true),
            None => self.children(annotation, false),
        }
        (self.timing, self.in_annotation) = outer;
    }

    /// Defaults and annotations belong to the scope around a function; only its body is inside.
    pub fn function(&mut self, function: Node<'a>, is_method: bool) {
        self.wrapped(function.kind(), |this| {
            for child in function.children() {
                if child.role() == field::parameters && this.lowered_parameters(function, child) {
                } else if child.role() != field::body {
                    this.node(child);
                } else {
                    let first = function
                        .field(field::parameters)
                        .and_then(|list| list.descendants().find(|node| node.is(kind::identifier)));
                    let receiver = first
                        .filter(|_| is_method)
                        .map(|name| (name.text().into_owned(), this.scopes.len()))
                        .or(this.receiver.clone());
                    let timing = if this.timing == Timing::Never { Timing::Never } else { Timing::Call };
                    let outer = (
                        std::mem::replace(&mut this.timing, timing),
                        std::mem::replace(&mut this.receiver, receiver),
                    );
                    this.within(Scope::of_function(function), |this| this.node(child));
                    (this.timing, this.receiver) = outer;
                }
            }
        });
    }

    fn inner_class(&mut self, class: Node<'a>) {
        self.wrapped(class.kind(), |this| {
            for child in class.children() {
                if child.role() == field::body {
                    this.within(Scope::of(Level::Class, [child]), |this| this.node(child))
                } else {
                    this.node(child)
                }
            }
        });
    }

    /// Only the first iterable is evaluated outside the comprehension's scope.
    fn comprehension(&mut self, node: Node<'a>) {
        let first_clause = parts(node).find(|part| part.is(kind::for_in_clause));
        self.wrapped(node.kind(), |this| {
            this.within(Scope::of_comprehension(node), |this| {
                for child in node.children() {
                    if Some(child) != first_clause {
                        this.node(child);
                        continue;
                    }
                    for part in child.children() {
                        let own = if part.role() == field::right { this.scopes.pop() } else { None };
                        this.node(part);
                        this.scopes.extend(own);
                    }
                }
            });
        });
    }

    pub fn within(&mut self, scope: Scope<'a>, write: impl FnOnce(&mut Self)) {
        self.scopes.push(scope);
        write(self);
        self.scopes.pop();
    }
}
