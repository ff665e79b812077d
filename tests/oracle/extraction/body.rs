//! The body of one function, in no particular language, and how one is made from a seed.

use fastrand::Rng;

use super::dialects::Dialect;

pub type Name = &'static str;

/// The function's parameters. Neither is assigned to.
pub const PARAMETERS: [Name; 2] = ["first", "second"];
/// A record with one field, which the function starts by making.
pub const CELL: Name = "cell";
pub const CLOSURES: [Name; 2] = ["task", "chore"];
const VARIABLES: [Name; 8] = ["total", "width", "depth", "count", "score", "limit", "share", "bonus"];
const INDICES: [Name; 3] = ["row", "column", "layer"];

#[derive(Clone, PartialEq)]
pub enum Expression {
    Literal(usize),
    Variable(Name),
    /// Prints its tag, and changes the level.
    Effect(usize),
    /// A variable of the program.
    Level,
    Field,
    Call(Name),
    /// Of two, of which the order matters.
    Mix(Vec<Expression>),
    /// Of one, which overflows 32 bits on the way.
    Scale(Vec<Expression>),
    /// The one that is extracted.
    Chosen(Vec<Expression>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Declare(Name),
    Assign(Name),
    Store,
    Print,
    /// If each value is even. A second is evaluated only if the first is.
    If,
    Loop(Name),
    Return,
    Break,
    Continue,
    Defer,
    /// A closure that gives its value.
    Closure(Name),
    /// A closure that assigns its value to a variable, and gives that.
    Setter(Name, Name),
    /// The statements that are extracted.
    Chosen,
}

#[derive(Clone)]
pub struct Statement {
    pub action: Action,
    pub values: Vec<Expression>,
    pub inner: Vec<Statement>,
}

impl Expression {
    pub fn operands(&mut self) -> &mut [Self] {
        match self {
            Self::Mix(operands) | Self::Scale(operands) | Self::Chosen(operands) => operands,
            _ => &mut [],
        }
    }

    /// Itself and all that it holds, from left to right.
    pub fn all(&self) -> Vec<&Self> {
        match self {
            Self::Mix(operands) | Self::Scale(operands) | Self::Chosen(operands) => {
                [self].into_iter().chain(operands.iter().flat_map(Self::all)).collect()
            }
            _ => vec![self],
        }
    }

    pub fn names(&self) -> Vec<Name> {
        let name = |part: &Self| match part {
            Self::Variable(name) | Self::Call(name) => Some(*name),
            Self::Field => Some(CELL),
            _ => None,
        };
        self.all().into_iter().filter_map(name).collect()
    }
}

impl Statement {
    pub fn declared(&self) -> Option<Name> {
        match self.action {
            Action::Declare(name) | Action::Loop(name) | Action::Closure(name) | Action::Setter(name, _) => {
                Some(name)
            }
            _ => None,
        }
    }

    pub fn assigned(&self) -> Option<Name> {
        match self.action {
            Action::Assign(name) | Action::Setter(_, name) => Some(name),
            _ => None,
        }
    }

    /// Those that it reads or assigns itself.
    pub fn names(&self) -> Vec<Name> {
        let stored = (self.action == Action::Store).then_some(CELL);
        self.values.iter().flat_map(Expression::names).chain(self.assigned()).chain(stored).collect()
    }

    pub fn is_a_closure(&self) -> bool {
        matches!(self.action, Action::Closure(_) | Action::Setter(..))
    }

    /// The first chosen expression among its own values.
    pub fn chosen(&self) -> Option<&Expression> {
        self.values.iter().flat_map(Expression::all).find_map(|part| match part {
            Expression::Chosen(inner) => inner.first(),
            _ => None,
        })
    }
}

/// The statements at every depth, in order.
pub fn all(block: &[Statement]) -> Vec<&Statement> {
    block.iter().flat_map(|statement| [statement].into_iter().chain(all(&statement.inner))).collect()
}

/// The block that has the statement with this place among [`all`], and its index there.
pub fn holder(block: &mut Vec<Statement>, mut place: usize) -> (&mut Vec<Statement>, usize) {
    for index in 0..block.len() {
        match place.checked_sub(1).map(|rest| (rest, all(&block[index].inner).len())) {
            None => return (block, index),
            Some((rest, inside)) if rest < inside => return holder(&mut block[index].inner, rest),
            Some((rest, inside)) => place = rest - inside,
        }
    }
    unreachable!()
}

struct Author<'a> {
    rng: &'a mut Rng,
    dialect: &'a Dialect,
    unused: [Vec<Name>; 2],
    tags: usize,
}

pub fn generate(dialect: &Dialect, rng: &mut Rng) -> Vec<Statement> {
    // Most bodies have no closure, since a doubt about one would hide the other rules.
    let closures = if rng.u8(..5) < 2 { CLOSURES.to_vec() } else { Vec::new() };
    let mut author = Author { rng, dialect, unused: [VARIABLES.to_vec(), closures], tags: 10 };
    let (mut body, last) = (author.block(PARAMETERS.to_vec(), 0, 0), author.expression(&PARAMETERS, 1));
    body.push(plain(Action::Print, vec![Expression::Field]));
    body.push(plain(Action::Return, vec![last]));
    body
}

fn plain(action: Action, values: Vec<Expression>) -> Statement {
    Statement { action, values, inner: Vec::new() }
}

fn use_of(name: Name) -> Expression {
    if CLOSURES.contains(&name) { Expression::Call(name) } else { Expression::Variable(name) }
}

impl Author<'_> {
    fn expression(&mut self, scope: &[Name], depth: usize) -> Expression {
        self.tags += 1;
        match self.rng.u8(..if depth == 0 { 10 } else { 20 }) {
            0 => Expression::Literal(self.tags),
            1 | 2 => Expression::Effect(self.tags),
            3 => Expression::Level,
            4 => Expression::Field,
            5..10 => use_of(self.rng.choice(scope).unwrap()),
            10 => Expression::Scale(vec![Expression::Effect(self.tags)]),
            11 => Expression::Scale(vec![use_of(self.rng.choice(scope).unwrap())]),
            12 | 13 => Expression::Mix(vec![self.expression(scope, depth - 1); 2]),
            _ => Expression::Mix(vec![self.expression(scope, depth - 1), self.expression(scope, depth - 1)]),
        }
    }

    fn block(&mut self, mut scope: Vec<Name>, depth: usize, loops: usize) -> Vec<Statement> {
        let (mut block, outer) = (Vec::new(), scope.len());
        for _ in 0..if depth == 0 { self.rng.usize(6..10) } else { self.rng.usize(1..4) } {
            let statement = self.statement(&scope, depth, loops);
            scope.extend(statement.declared().filter(|_| statement.inner.is_empty()));
            block.push(statement);
        }
        // Go wants each one read, and a later read shows what became of it.
        for name in &scope[outer..] {
            let reads = |statement: &&Statement| statement.values.iter().any(|it| it.names().contains(name));
            if self.rng.bool() || !all(&block).iter().any(reads) {
                block.push(plain(Action::Print, vec![use_of(name)]));
            }
        }
        block
    }

    fn statement(&mut self, scope: &[Name], depth: usize, loops: usize) -> Statement {
        let values = vec![self.expression(scope, 2)];
        let variable = self.rng.choice(scope.iter().filter(|it| VARIABLES.contains(it)).collect::<Vec<_>>());
        match (self.rng.u8(..16), variable) {
            (0..4, _) if let Some(name) = self.unused[0].pop() => plain(Action::Declare(name), values),
            (4..7, Some(name)) => plain(Action::Assign(name), values),
            (7, _) => plain(Action::Store, values),
            (8 | 9, _) if depth < 2 => {
                let second = self.rng.bool().then(|| self.expression(scope, 0));
                let mut inner = self.block(scope.to_vec(), depth + 1, loops);
                inner.extend(match self.rng.u8(..6) {
                    0 | 1 => Some(plain(Action::Return, vec![self.expression(scope, 1)])),
                    2 if loops > 0 => Some(plain(Action::Break, Vec::new())),
                    3 if loops > 0 => Some(plain(Action::Continue, Vec::new())),
                    _ => None,
                });
                Statement { action: Action::If, values: values.into_iter().chain(second).collect(), inner }
            }
            (10 | 11, _) if depth < 2 => {
                let inner = self.block([scope, &[INDICES[depth]]].concat(), depth + 1, loops + 1);
                Statement { action: Action::Loop(INDICES[depth]), values: Vec::new(), inner }
            }
            (12..15, _) if let Some(name) = self.unused[1].pop() => match variable {
                _ if self.dialect.setter.is_empty() => {
                    let parts = vec![Expression::Variable(PARAMETERS[0]), Expression::Effect(self.tags)];
                    plain(Action::Closure(name), vec![Expression::Mix(parts)])
                }
                Some(variable) if self.rng.bool() => plain(Action::Setter(name, variable), values),
                _ => plain(Action::Closure(name), values),
            },
            (15, _) if !self.dialect.defer.is_empty() => plain(Action::Defer, values),
            _ => plain(Action::Print, values),
        }
    }
}
