//! Writes a body with what is chosen in its place, or folded into a helper or a variable.

use itertools::Itertools;

use super::body::{Action, CELL, CLOSURES, Expression, Name, Statement, all};
use super::dialects::Dialect;
use super::{Extraction, Form, Slip};

/// The variable or the parameter that stands for the chosen expression.
const STAND_IN: Name = "kept";

pub fn is_a_number(name: &str) -> bool {
    name != CELL && !CLOSURES.contains(&name)
}

fn fill(template: &str, arguments: &[&str]) -> String {
    let places = arguments.iter().zip(1..);
    places.fold(template.to_owned(), |text, (argument, place)| text.replace(&format!("${place}"), argument))
}

fn indented(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().join("\n").lines().map(|line| format!("    {line}")).join("\n")
}

struct Writer<'a> {
    of: &'a Extraction,
    dialect: &'a Dialect,
    is_folded: bool,
}

pub fn file(of: &Extraction, is_folded: bool) -> String {
    let writer = Writer { of, dialect: of.dialect, is_folded };
    let helper =
        if is_folded && of.form != Form::Variable { writer.helper() + "\n\n" } else { String::new() };
    fill(of.dialect.file, &[&helper, &indented(writer.block(&of.body, true))])
}

impl Writer<'_> {
    fn has(&self, slip: Slip) -> bool {
        self.of.slip == Some(slip)
    }

    fn expression(&self, expression: &Expression) -> String {
        let operand = |operand: &Expression| match self.expression(operand) {
            text if text.ends_with("9973") => format!("({text})"),
            text => text,
        };
        match expression {
            Expression::Literal(value) => value.to_string(),
            Expression::Variable(name) => name.to_string(),
            Expression::Effect(tag) => format!("advance({tag})"),
            Expression::Level => self.dialect.level.to_owned(),
            Expression::Field => format!("{CELL}.value"),
            Expression::Call(name) => fill(self.dialect.call, &[name]),
            Expression::Mix(both) => format!("({} * 3 + {}) % 9973", operand(&both[0]), operand(&both[1])),
            Expression::Scale(one) => format!("{} * 1000000007 % 9973", operand(&one[0])),
            Expression::Chosen(one) if !self.is_folded => self.expression(&one[0]),
            Expression::Chosen(_) if self.of.form == Form::Function => self.call(),
            Expression::Chosen(_) => STAND_IN.to_owned(),
        }
    }

    fn block(&self, block: &[Statement], is_the_body: bool) -> Vec<String> {
        let mut lines: Vec<String> = block.iter().map(|statement| self.statement(statement)).collect();
        let is_hoisted = self.has(Slip::Hoisted);
        let place = match is_hoisted {
            false => block.iter().position(|it| it.chosen().is_some()),
            true => {
                block.iter().enumerate().filter(|_| is_the_body).find_map(|(place, it)| match it.chosen() {
                    Some(_) => Some(place.saturating_sub(1)),
                    None => all(&it.inner).iter().any(|inner| inner.chosen().is_some()).then_some(place),
                })
            }
        };
        if let Some(place) = place.filter(|_| self.is_folded && self.of.form == Form::Variable) {
            lines.insert(place, fill(self.dialect.constant, &[STAND_IN, &self.chosen()]));
        }
        lines
    }

    fn chosen(&self) -> String {
        self.expression(self.of.expression().unwrap())
    }

    fn statement(&self, statement: &Statement) -> String {
        let (dialect, values) =
            (self.dialect, statement.values.iter().map(|it| self.expression(it)).collect_vec());
        let (value, inner) = (values.first().map_or("", String::as_str), self.block(&statement.inner, false));
        match statement.action {
            Action::Declare(name) => fill(dialect.declare, &[name, value]),
            Action::Assign(name) => format!("{name} = {value}{}", dialect.end),
            Action::Store => format!("{CELL}.value = {value}{}", dialect.end),
            Action::Print => format!("show({value}){}", dialect.end),
            Action::If => {
                let condition = values.iter().map(|value| format!("{value} % 2 == 0")).join(dialect.and);
                fill(dialect.branch, &[&condition, &indented(inner)])
            }
            Action::Loop(index) => fill(dialect.repeat, &[index, &indented(inner)]),
            Action::Return => format!("return {value}{}", dialect.end),
            Action::Break => format!("break{}", dialect.end),
            Action::Continue => format!("continue{}", dialect.end),
            Action::Defer => fill(dialect.defer, &[value]),
            Action::Closure(name) => fill(dialect.closure, &[name, value]),
            Action::Setter(name, variable) => fill(dialect.setter, &[name, variable, value]),
            Action::Chosen if !self.is_folded => inner.join("\n"),
            Action::Chosen => match self.result() {
                None => format!("{}{}", self.call(), dialect.end),
                Some(name) if self.of.inputs().contains(&name) => {
                    format!("{name} = {}{}", self.call(), dialect.end)
                }
                Some(name) if is_a_number(name) => fill(dialect.declare, &[name, &self.call()]),
                Some(name) => fill(dialect.constant, &[name, &self.call()]),
            },
        }
    }

    fn result(&self) -> Option<Name> {
        self.of.results().pop().filter(|_| !self.has(Slip::LostResult))
    }

    /// Each parameter with its argument.
    fn parameters(&self) -> Vec<(String, String)> {
        let (dialect, mut inputs) = (self.dialect, self.of.inputs());
        inputs.sort_by_key(|name| !is_a_number(name));
        let is_assigned = |name| all(self.of.block()).iter().any(|it| it.assigned() == Some(name));
        let typed = |name: Name, kind: &str| {
            fill(
                if is_assigned(name) { dialect.assigned_parameter } else { dialect.parameter },
                &[name, kind],
            )
        };
        let of_input = |(place, name): (usize, &Name)| match *name {
            CELL if self.has(Slip::Copy) => (dialect.copied_cell.to_owned(), CELL.to_owned()),
            CELL => (typed(CELL, dialect.cell.0), dialect.cell.1.to_owned()),
            _ if !is_a_number(name) => (typed(name, dialect.closure_type), name.to_string()),
            _ if place == 0 && self.has(Slip::OtherType) => {
                let (kind, conversion) = dialect.other_types[name.len() % dialect.other_types.len()];
                (typed(name, kind), fill(conversion, &[name]))
            }
            _ if place < 2 && self.has(Slip::SwappedArguments) => {
                (typed(name, dialect.number), inputs.get(1 - place).unwrap_or(name).to_string())
            }
            _ => (typed(name, dialect.number), name.to_string()),
        };
        let computed = self.of.expression().filter(|_| self.of.form == Form::Block);
        let computed = computed.map(|_| (typed(STAND_IN, dialect.number), self.chosen()));
        inputs.iter().enumerate().map(of_input).chain(computed).collect()
    }

    fn call(&self) -> String {
        format!("helper({})", self.parameters().into_iter().map(|(_, argument)| argument).join(", "))
    }

    fn helper(&self) -> String {
        let (dialect, mut lines) = (self.dialect, self.block(self.of.block(), false));
        let has_a_return = all(self.of.block()).iter().any(|it| it.action == Action::Return);
        let result = match self.result() {
            _ if self.of.form == Form::Function => Some(self.chosen()),
            _ if self.of.block().last().is_some_and(|last| last.action == Action::Return) => {
                Some(String::new())
            }
            None => has_a_return.then(|| "0".to_owned()),
            Some(name) => Some(name.to_owned()),
        };
        lines.extend(result.iter().filter(|it| !it.is_empty()).map(|value| fill(dialect.result, &[value])));
        let kind = if self.result().is_none_or(is_a_number) { dialect.number } else { dialect.closure_type };
        let template = if result.is_some() { dialect.function } else { dialect.procedure };
        let parameters = self.parameters().into_iter().map(|(parameter, _)| parameter).join(", ");
        fill(template, &[&parameters, &indented(lines), kind])
    }
}
