//! Extracts a block, an expression or a variable from a function, or inlines one: with care, or with one ordinary slip.

mod body;
pub mod dialects;
mod writer;

use body::{Action, CELL, Expression, Name, Statement, all, holder};
use dialects::Dialect;
use fastrand::Rng;
use itertools::Itertools;

use crate::languages::{Files, Language};
use crate::model::Program;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slip {
    /// A variable that the block assigns is not returned.
    LostResult,
    /// A `return`, `break`, `continue` or `defer` is on the other side of the edge.
    Jump,
    /// A closure on one side of the edge shares a variable with the other.
    Capture,
    /// A record is passed by value.
    Copy,
    /// A parameter is narrower or wider than its argument.
    OtherType,
    SwappedArguments,
    /// An expression is evaluated ahead of something else, or whether or not it was.
    Reordered,
    /// A variable is declared a statement too early, or outside its block.
    Hoisted,
    /// One evaluation stands for two.
    Repeated,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Block,
    Function,
    Variable,
}

const SLIPS: [(Form, Slip); 13] = {
    use {Form::*, Slip::*};
    [
        (Block, LostResult),
        (Block, Jump),
        (Block, Capture),
        (Block, Copy),
        (Block, OtherType),
        (Block, SwappedArguments),
        (Block, Reordered),
        (Function, Capture),
        (Function, OtherType),
        (Function, SwappedArguments),
        (Variable, Reordered),
        (Variable, Hoisted),
        (Variable, Repeated),
    ]
};

/// How many places are tried for one that allows the slip, or none.
const TRIES: usize = 40;

/// A body in which something is chosen, and what is done with that.
#[derive(Clone)]
pub struct Extraction {
    dialect: &'static Dialect,
    body: Vec<Statement>,
    form: Form,
    pub slip: Option<Slip>,
    /// The commit goes the other way.
    is_inlined: bool,
}

/// The commits of one body. Every other one has a slip, where the body allows that.
pub fn of_a_body(dialect: &'static Dialect, count: usize, rng: &mut Rng) -> Vec<Extraction> {
    let body = body::generate(dialect, rng);
    let make = |index: usize| {
        let (form, slip) = rng.choice(SLIPS)?;
        let (slip, is_inlined) = ((index % 2 == 1).then_some(slip), rng.u8(..4) == 0);
        (0..TRIES).find_map(|_| {
            let mut extraction = Extraction { dialect, body: body.clone(), form, slip, is_inlined };
            extraction.choose(rng).filter(|()| extraction.is_as_meant()).map(|()| extraction)
        })
    };
    (0..count).filter_map(make).collect()
}

/// Chooses a part of a statement's values. Gives whether nothing is evaluated before it.
fn choose_in(statement: &mut Statement, is_repeated: bool, rng: &mut Rng) -> Option<bool> {
    let index = rng.choice(0..statement.values.len())?;
    let (mut is_first, mut part) = (index == 0 && !statement.is_a_closure(), &mut statement.values[index]);
    while let Some(index) = rng.choice(0..part.operands().len()).filter(|_| rng.bool()) {
        (is_first, part) = (is_first && index == 0, &mut part.operands()[index]);
    }
    let chosen = match is_repeated {
        true => Some(part.operands()).filter(|both| matches!(both, [one, other] if one == other))?,
        false => std::slice::from_mut(part),
    };
    chosen.iter_mut().for_each(|part| *part = Expression::Chosen(vec![part.clone()]));
    Some(is_first)
}

fn leaves(block: &[Statement], is_in_a_loop: bool) -> bool {
    block.iter().any(|statement| match statement.action {
        Action::Return | Action::Defer => true,
        Action::Break | Action::Continue => !is_in_a_loop,
        action => leaves(&statement.inner, is_in_a_loop || matches!(action, Action::Loop(_))),
    })
}

impl Extraction {
    fn choose(&mut self, rng: &mut Rng) -> Option<()> {
        // The last statement is the function's own `return`.
        let (place, is_reordered) =
            (rng.usize(..all(&self.body).len() - 1), self.slip == Some(Slip::Reordered));
        let is_at_the_top = self.body.iter().any(|it| std::ptr::eq(it, all(&self.body)[place]));
        let (block, start) = holder(&mut self.body, place);
        if self.form != Form::Block {
            let is_first = choose_in(&mut block[start], self.slip == Some(Slip::Repeated), rng)?;
            return (self.form == Form::Function || is_first != is_reordered).then_some(());
        }
        let end = (start + rng.usize(1..4)).min(block.len() - usize::from(is_at_the_top));
        let mut inner: Vec<Statement> = block.drain(start..end).collect();
        if is_reordered {
            let place = rng.usize(..all(&inner).len());
            let (block, index) = holder(&mut inner, place);
            choose_in(&mut block[index], false, rng).filter(|is_first| place > 0 || !is_first)?;
        }
        block.insert(start, Statement { action: Action::Chosen, values: Vec::new(), inner });
        Some(())
    }

    /// Whether it has its slip, and no other.
    fn is_as_meant(&self) -> bool {
        let has = |slip| self.slip == Some(slip);
        let (inputs, results) = (self.inputs(), self.results());
        let numbers = inputs.iter().filter(|name| writer::is_a_number(name)).count();
        let closures = all(&self.body).into_iter().filter(|statement| statement.is_a_closure());
        let assigned = all(&self.body).into_iter().filter_map(Statement::assigned).collect_vec();
        let mut shared = closures.flat_map(Statement::names).filter(|name| assigned.contains(name));
        results.len() < 2
            && leaves(self.block(), false) == has(Slip::Jump)
            && shared.any(|name| inputs.contains(&name) || results.contains(&name)) == has(Slip::Capture)
            && match self.slip {
                Some(Slip::LostResult) => results.iter().any(|name| inputs.contains(name)),
                Some(Slip::Copy) => {
                    !self.dialect.copied_cell.is_empty()
                        && all(self.block()).iter().any(|it| it.action == Action::Store)
                }
                Some(Slip::OtherType) => numbers > 0 && !self.dialect.other_types.is_empty(),
                Some(Slip::SwappedArguments) => numbers > 1,
                _ => true,
            }
    }

    /// The chosen statements, if there are any.
    fn block(&self) -> &[Statement] {
        all(&self.body).into_iter().find(|it| it.action == Action::Chosen).map_or(&[], |it| &it.inner)
    }

    fn expression(&self) -> Option<&Expression> {
        all(&self.body).into_iter().find_map(Statement::chosen)
    }

    /// The helper's parameters.
    fn inputs(&self) -> Vec<Name> {
        let inside = all(self.block());
        let names = match self.form {
            Form::Block => inside.iter().flat_map(|statement| statement.names()).collect(),
            Form::Function => self.expression().map(Expression::names).unwrap_or_default(),
            Form::Variable => Vec::new(),
        };
        names
            .into_iter()
            .unique()
            .filter(|name| inside.iter().all(|it| it.declared() != Some(name)))
            .collect()
    }

    /// The variables that the block assigns, or declares for later code.
    fn results(&self) -> Vec<Name> {
        let uses = |block, name| all(block).iter().filter(|it| it.names().contains(&name)).count();
        let declared = self.block().iter().filter(|it| it.inner.is_empty()).filter_map(Statement::declared);
        let assigned = all(self.block()).into_iter().filter_map(Statement::assigned);
        let outlives = |name: &Name| *name != CELL && uses(&self.body, *name) > uses(self.block(), *name);
        let assigned = assigned.filter(|name| self.inputs().contains(name));
        declared.filter(outlives).chain(assigned).unique().collect()
    }

    /// Before and after.
    pub fn trees(&self, language: &dyn Language) -> [Files; 2] {
        let nothing = Program { features: language.features(), modules: Vec::new(), style: 0 };
        [self.is_inlined, !self.is_inlined].map(|is_folded| {
            let mut files = language.render(&nothing);
            files.insert(self.dialect.path.to_owned(), writer::file(self, is_folded));
            files
        })
    }

    /// Each that has one statement less.
    pub fn smaller(&self) -> Vec<Self> {
        let without = |place: usize| {
            let mut smaller = self.clone();
            let (block, index) = holder(&mut smaller.body, place);
            block.remove(index);
            let has_its_subject = if self.form == Form::Block {
                !smaller.block().is_empty()
            } else {
                smaller.expression().is_some()
            };
            has_its_subject.then_some(smaller)
        };
        (0..all(&self.body).len() - 1).filter_map(without).collect()
    }
}
