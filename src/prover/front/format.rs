//! What languages share in writing an item as every formatter's spelling of it would be written.

use super::writer::name_hash;
use crate::prover::model::{Piece, Token, TokenKind, Written};

/// An item's tokens as the tree that they describe.
pub enum Part {
    Node(Token, Vec<Part>),
    Piece(Piece),
}

impl Part {
    pub fn is(&self, kind: &str) -> bool {
        matches!(self, Self::Node(open, _) if open.kind == TokenKind::Open(name_hash(kind)))
    }

    pub fn is_any(&self, kinds: &[&str]) -> bool {
        kinds.iter().any(|kind| self.is(kind))
    }

    pub fn children(&self) -> &[Self] {
        if let Self::Node(_, children) = self { children } else { &[] }
    }

    pub fn into_children(self) -> Vec<Self> {
        if let Self::Node(_, children) = self { children } else { vec![self] }
    }

    pub fn piece(&self) -> Option<&Piece> {
        if let Self::Piece(piece) = self { Some(piece) } else { None }
    }

    pub fn piece_mut(&mut self) -> Option<&mut Piece> {
        if let Self::Piece(piece) = self { Some(piece) } else { None }
    }

    pub fn kind(&self) -> Option<TokenKind> {
        self.piece().map(|piece| piece.token.kind)
    }

    /// Empty for a node.
    pub fn text<'t>(&self, code: Written<'t>) -> &'t [u8] {
        self.piece().map_or(b"", |piece| code.file.text(piece.token.span()))
    }

    pub fn is_leaf(&self, code: Written, texts: &[&str]) -> bool {
        self.kind() == Some(TokenKind::Leaf) && texts.iter().any(|text| self.text(code) == text.as_bytes())
    }
}

/// `rewrite` is given the children of a node, whose own are done. The node is given with none; at the top it is a piece.
pub fn pieces(code: Written, rewrite: impl Fn(Written, &Part, Vec<Part>) -> Vec<Part>) -> Vec<Piece> {
    let plain = |token: Token| Piece { token, value: None };
    let (mut open, mut current) = (Vec::new(), Vec::new());
    for token in &code.item.tokens {
        match token.kind {
            TokenKind::Open(_) => open.push((*token, std::mem::take(&mut current))),
            TokenKind::Close if let Some((start, outer)) = open.pop() => {
                let children =
                    rewrite(code, &Part::Node(start, Vec::new()), std::mem::replace(&mut current, outer));
                current.push(Part::Node(start, children));
            }
            _ => current.push(Part::Piece(plain(*token))),
        }
    }
    // A container's head may leave nodes open.
    while let Some((start, outer)) = open.pop() {
        let children = std::mem::replace(&mut current, outer);
        current.push(Part::Node(start, children));
    }
    let close = || Part::Piece(plain(Token { kind: TokenKind::Close, start: 0, end: 0 }));
    let (mut pending, mut written) = (rewrite(code, &close(), current), Vec::new());
    pending.reverse();
    while let Some(part) = pending.pop() {
        match part {
            Part::Piece(piece) => written.push(piece),
            Part::Node(start, children) => {
                written.push(plain(start));
                pending.push(close());
                pending.extend(children.into_iter().rev());
            }
        }
    }
    written
}

/// Puts the children of some of the parts in their place.
pub fn dissolve(parts: Vec<Part>, is_dissolved: impl Fn(&Part) -> bool) -> Vec<Part> {
    parts
        .into_iter()
        .flat_map(|part| if is_dissolved(&part) { part.into_children() } else { vec![part] })
        .collect()
}

/// Gives each number among the parts its value. One with a point or an exponent stays apart from an integer.
pub fn respell_numbers(code: Written, parts: &mut [Part]) {
    for piece in
        parts.iter_mut().filter_map(Part::piece_mut).filter(|piece| piece.token.kind == TokenKind::Leaf)
    {
        if let [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] = code.file.text(piece.token.span()) {
            piece.value =
                Some(number(&String::from_utf8_lossy(code.file.text(piece.token.span()))).into_bytes());
        }
    }
}

fn number(text: &str) -> String {
    let text = text.to_ascii_lowercase();
    if text.starts_with("0x") {
        return text;
    }
    let digits = |text: &str| text.find(|c: char| !c.is_ascii_digit() && c != '_').unwrap_or(text.len());
    let (whole, rest) = text.split_at(digits(&text));
    let after_point = rest.strip_prefix('.');
    let (fraction, rest) = after_point.map_or(("", rest), |rest| rest.split_at(digits(rest)));
    let whole = if whole.is_empty() { "0" } else { whole };
    let (fraction, rest) = (fraction.trim_end_matches('0'), rest.replace("e+", "e"));
    let has_a_point = after_point.is_some() && !(fraction.is_empty() && rest.starts_with('e'));
    format!("{whole}{}{fraction}{rest}", if has_a_point { "." } else { "" })
}

/// What is between the quotes of a string, with a quote the same whether it is escaped or not. Each other escape
/// is fenced in, so that to join two strings cannot make a longer one.
pub fn content(text: &[u8]) -> Vec<u8> {
    let (mut value, mut rest) = (Vec::new(), text);
    while let Some((&first, after)) = rest.split_first() {
        let (length, is_hexadecimal) = match (first, after.first()) {
            (b'\\', Some(b'\'' | b'"')) => {
                rest = after;
                continue;
            }
            (b'\\', Some(b'x' | b'u' | b'U')) => {
                (2 + after.iter().skip(1).take_while(|byte| byte.is_ascii_hexdigit()).count(), true)
            }
            (b'\\', Some(b'0'..=b'9')) => {
                (1 + after.iter().take_while(|byte| byte.is_ascii_digit()).count(), false)
            }
            (b'\\', Some(_)) | (FENCE, _) => (if first == FENCE { 1 } else { 2 }, false),
            _ => {
                value.push(first);
                rest = after;
                continue;
            }
        };
        let (escape, after) = rest.split_at(length);
        // Digits past those that an escape takes are text, whose case matters.
        let folded = if is_hexadecimal { 4 } else { 0 };
        let fold = |(at, byte): (usize, &u8)| {
            if (2..folded).contains(&at) { byte.to_ascii_lowercase() } else { *byte }
        };
        value.extend([FENCE].into_iter().chain(escape.iter().enumerate().map(fold)).chain([FENCE]));
        rest = after;
    }
    value
}

const FENCE: u8 = 0;

/// Makes one piece of each run of strings that have a value.
pub fn join_strings(parts: Vec<Part>) -> Vec<Part> {
    let mut joined: Vec<Part> = Vec::new();
    for part in parts {
        let is_a_string = |piece: &Piece| piece.token.kind == TokenKind::Text;
        let last = joined.last_mut().and_then(Part::piece_mut).filter(|last| is_a_string(last));
        let more = part.piece().filter(|next| is_a_string(next)).and_then(|next| next.value.as_ref());
        match last.and_then(|last| last.value.as_mut()).zip(more) {
            Some((value, more)) => value.extend(more),
            None => joined.push(part),
        }
    }
    joined
}

/// Gives a value to each string in plain double quotes.
pub fn respell_strings(code: Written, parts: &mut [Part]) {
    for piece in
        parts.iter_mut().filter_map(Part::piece_mut).filter(|piece| piece.token.kind == TokenKind::Text)
    {
        if let [b'"', inside @ .., b'"'] = code.file.text(piece.token.span()) {
            piece.value =
                piece.value.take().or_else(|| (!inside.starts_with(b"\"")).then(|| content(inside)));
        }
    }
}
