//! What languages share in making a [`Syntax`] tree of an item's tokens.

use super::writer::name_hash;
use crate::prover::model::{
    Construct, Hazard, Kind, Literal, Origin, Piece, Slot, Syntax, Token, TokenKind, Usage, Written,
};

/// Says what a leaf is, or a node whose children are done.
pub type Describe = fn(Written, &mut Syntax);

fn leaf(code: Written, piece: Piece) -> Syntax {
    let construct = match piece.token.kind {
        TokenKind::Local(id) => match code.file.symbols[id].origin {
            // A type parameter of the class is the same thing in each of its members.
            Origin::Local(at) if !code.item.span.contains(&at) => Construct::Other,
            _ if code.file.symbols[id].kind == Kind::TypeParameter => Construct::Other,
            Origin::Local(at) if at == piece.token.span().start => Construct::Local(id, Usage::Declare),
            _ => Construct::Local(id, Usage::Read),
        },
        TokenKind::Reference(_) => Construct::Reference,
        TokenKind::Open(_) | TokenKind::Close | TokenKind::Text | TokenKind::Prose(_) => Construct::Other,
        _ => Construct::Word,
    };
    Syntax { piece, construct, slot: Slot::None, hazard: None, children: Vec::new() }
}

fn node(kind: TokenKind, construct: Construct, children: Vec<Syntax>) -> Syntax {
    let piece = Piece { token: Token { kind, start: 0, end: 0 }, value: None };
    Syntax { piece, construct, slot: Slot::None, hazard: None, children }
}

/// Comments are left out. A docstring is no comment.
pub fn lower(code: Written, pieces: Vec<Piece>, describe: Describe) -> Syntax {
    let (mut open, mut current) = (Vec::new(), node(TokenKind::Close, Construct::Other, Vec::new()));
    for piece in pieces {
        let mut done = match piece.token.kind {
            TokenKind::Open(_) => {
                open.push(std::mem::replace(&mut current, leaf(code, piece)));
                continue;
            }
            TokenKind::Prose(_) if !is_a_docstring(code.file.text(piece.token.span())) => continue,
            TokenKind::Close if let Some(outer) = open.pop() => std::mem::replace(&mut current, outer),
            _ => leaf(code, piece),
        };
        describe(code, &mut done);
        current.children.push(done);
    }
    while let Some(outer) = open.pop() {
        let unclosed = std::mem::replace(&mut current, outer);
        current.children.push(unclosed);
    }
    describe(code, &mut current);
    current
}

fn is_a_docstring(text: &[u8]) -> bool {
    matches!(text, [b'"' | b'\'', ..] | [b'r' | b'R' | b'u' | b'U', b'"' | b'\'', ..])
}

pub fn literal(of_type: Option<&'static str>, is_number: bool) -> Construct {
    Construct::Literal(Literal { of_type, is_number })
}

impl Syntax {
    /// A node that the grammar does not have at this place.
    pub fn group(kind: &str, construct: Construct, children: Vec<Self>) -> Self {
        node(TokenKind::Open(name_hash(kind)), construct, children)
    }

    /// Which of `kinds` it is, or the empty string.
    pub fn kind_among(&self, kinds: &'static str) -> &'static str {
        let TokenKind::Open(own) = self.piece.token.kind else { return "" };
        kinds.split_whitespace().find(|kind| name_hash(kind) == own).unwrap_or_default()
    }

    pub fn is(&self, kind: &str) -> bool {
        self.piece.token.kind == TokenKind::Open(name_hash(kind))
    }

    pub fn is_root(&self) -> bool {
        self.piece.token.kind == TokenKind::Close
    }

    pub fn is_leaf(&self) -> bool {
        !matches!(self.piece.token.kind, TokenKind::Open(_) | TokenKind::Close)
    }

    /// Empty for a node.
    pub fn text<'t>(&self, code: Written<'t>) -> &'t str {
        str::from_utf8(code.file.text(self.piece.token.span())).unwrap_or_default()
    }

    /// The text of a keyword or a punctuation mark.
    pub fn keyword<'t>(&self, code: Written<'t>) -> &'t str {
        if self.piece.token.kind == TokenKind::Leaf { self.text(code) } else { "" }
    }

    pub fn has(&self, code: Written, keywords: &[&str]) -> bool {
        self.children.iter().any(|child| keywords.contains(&child.keyword(code)))
    }

    /// The last name of a reference, or of a member.
    pub fn last_name<'t>(&self, code: Written<'t>) -> &'t str {
        match (self.piece.token.kind, self.children.last()) {
            (TokenKind::Reference(index), _) => {
                code.item.references.get(index as usize).map_or("", |used| used.last())
            }
            (TokenKind::Member, _) => self.text(code),
            (_, Some(last)) if self.construct == Construct::Member => last.last_name(code),
            _ => "",
        }
    }

    /// The children that are more than words.
    pub fn parts(&mut self) -> impl DoubleEndedIterator<Item = &mut Self> {
        self.children.iter_mut().filter(|child| child.construct != Construct::Word || child.is_a_receiver())
    }

    fn is_a_receiver(&self) -> bool {
        self.hazard == Some(Hazard::Receiver)
    }

    pub fn after(&mut self, code: Written, keyword: &str) -> Option<&mut Self> {
        self.children.iter_mut().skip_while(|child| child.keyword(code) != keyword).nth(1)
    }

    /// Gives the parts these slots in order, and the last slot to any more.
    pub fn fill(&mut self, slots: &[Slot]) {
        let slots = slots.iter().chain(slots.last().into_iter().cycle());
        self.parts().zip(slots).for_each(|(part, slot)| part.slot = *slot);
    }

    pub fn describe_as(&mut self, construct: Construct, slots: &[Slot]) {
        self.construct = construct;
        self.fill(slots);
    }

    pub fn fill_after(&mut self, code: Written, keyword: &str, slot: Slot) {
        self.after(code, keyword).into_iter().for_each(|part| part.slot = slot);
    }

    pub fn fill_last(&mut self, slot: Slot) {
        self.parts().next_back().into_iter().for_each(|part| part.slot = slot);
    }

    /// Puts the children of some of its children in their place.
    pub fn dissolve(&mut self, is_dissolved: impl Fn(&Self) -> bool) {
        let children = std::mem::take(&mut self.children).into_iter();
        self.children = children
            .flat_map(|child| if is_dissolved(&child) { child.children } else { vec![child] })
            .collect();
    }

    /// Becomes its one part, if all else in it is one of these keywords.
    pub fn unwrap(&mut self, code: Written, keywords: &[&str]) {
        let is_kept =
            |child: &Self| child.keyword(code).is_empty() || !keywords.contains(&child.keyword(code));
        if self.children.iter().filter(|child| is_kept(child)).count() == 1
            && let Some(only) = std::mem::take(&mut self.children).into_iter().find(is_kept)
        {
            *self = only;
        }
    }

    /// An expression statement. One that assigns or jumps is just that.
    pub fn make_a_statement(&mut self, code: Written) {
        self.describe_as(Construct::Statement, &[Slot::Value]);
        let is_whole = |part: &mut Self| {
            matches!(
                part.construct,
                Construct::Binding | Construct::Return | Construct::Break | Construct::Continue
            )
        };
        if self.parts().all(is_whole) {
            self.unwrap(code, &[";"]);
            self.slot = Slot::None;
        }
    }

    /// For a call whose arguments are among its own children.
    pub fn make_a_call(&mut self, is_plain: bool) {
        let construct = if is_plain { Construct::Call } else { Construct::Other };
        self.describe_as(construct, &[Slot::Callee, Slot::Argument]);
    }

    /// Makes one callee of all that comes before the list of arguments.
    pub fn group_the_method(&mut self) {
        if self.children.len() > 2
            && let Some(arguments) = self.children.pop()
        {
            let callee = Self::group("method", Construct::Member, std::mem::take(&mut self.children));
            self.children = vec![callee, arguments];
        }
    }

    /// For `target = value`.
    pub fn make_an_assignment(&mut self) {
        self.describe_as(Construct::Binding, &[Slot::Target, Slot::Value]);
        self.assign_first(Usage::Write);
    }

    pub fn assign_first(&mut self, usage: Usage) {
        self.parts().next().into_iter().for_each(|target| target.assign(usage));
    }

    /// Says that it is assigned to. In a pattern, any local may be.
    pub fn assign(&mut self, usage: Usage) {
        match &mut self.construct {
            Construct::Local(_, own) if !own.declares() => *own = usage,
            Construct::Member => {}
            Construct::List => self.children.iter_mut().for_each(|child| child.assign(usage)),
            _ => {
                let usage = if usage == Usage::Write { Usage::Update } else { usage };
                self.children.iter_mut().for_each(|child| child.assign(usage));
            }
        }
    }

    /// Changes the usage of each local that it declares.
    pub fn redeclare(&mut self, usage: Usage) {
        match &mut self.construct {
            Construct::Local(_, own @ Usage::Declare) => *own = usage,
            Construct::Function => {}
            _ => self.children.iter_mut().for_each(|child| child.redeclare(usage)),
        }
    }

    /// A member, in a language where to reach one may change the variable that has it.
    pub fn make_a_part(&mut self) {
        self.construct = Construct::Member;
        if let Some(Self { construct: Construct::Local(_, usage @ Usage::Read), .. }) = self.parts().next() {
            *usage = Usage::Part;
        }
    }

    /// Whether it is `-` and a number, which is then one literal.
    pub fn make_a_negative(&mut self, code: Written) -> bool {
        match self.children.as_slice() {
            [sign, Self { construct: number @ Construct::Literal(Literal { is_number: true, .. }), .. }]
                if sign.keyword(code) == "-" =>
            {
                self.construct = *number;
                true
            }
            _ => false,
        }
    }

    /// For `if`, its condition, a branch, and perhaps `else` and another.
    pub fn make_an_if(&mut self, code: Written) {
        let is_total = self.has(code, &["else"]);
        self.describe_as(Construct::If { is_total }, &[Slot::Condition, Slot::Branch]);
    }

    /// A jump to a label may go anywhere.
    pub fn make_a_jump(&mut self, construct: Construct) {
        self.construct = construct;
        let has_more = self.parts().next().is_some();
        self.hazard = has_more.then_some(Hazard::Barrier);
    }

    /// Makes a body of an expression that a function returns.
    pub fn make_it_returned(&mut self) {
        let mut value = std::mem::replace(self, Self::group("result", Construct::Return, Vec::new()));
        value.slot = Slot::Value;
        self.children.push(value);
    }
}
