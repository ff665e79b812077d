//! How types pass through the JDK's collections, streams and functions.

use itertools::Itertools;

use super::state::JavaRenaming;
use super::types::{Arguments, Type, names_in};
use super::values::{CLASS, Callee, arguments_of, parameters_of};
use crate::prover::front::java::grammar::{declared_name, field, kind};
use crate::prover::front::trees::Site;
use crate::prover::model::Namespace;
use crate::prover::words::is_among;

/// These give a value of the last type argument.
const TAKERS: &str = "computeIfAbsent element get getFirst getLast getOrDefault getValue next orElse orElseGet \
    orElseThrow peek poll pop removeFirst removeLast";
/// These give a container of such values.
const KEEPERS: &str = "distinct dropWhile filter findAny findFirst iterator limit max min parallelStream skip sorted \
    stream subList takeWhile toList values";
/// These call a function with such values.
const CALLERS: &str = "allMatch anyMatch dropWhile filter flatMap forEach forEachOrdered ifPresent map mapToDouble \
    mapToInt mapToLong max min noneMatch peek removeIf sort sorted takeWhile";
const CONTAINER: &str = "java.util.Collection";
const STREAM: &str = "java.util.stream.Stream";

fn is_a_container(owner: &str) -> bool {
    (owner.starts_with("java.util.") || owner == "java.lang.Iterable") && !owner.ends_with("()")
}

impl JavaRenaming<'_> {
    /// A method from outside can give a value of the tree's types only by way of a type argument.
    pub fn outside_result<'t>(
        &'t self,
        call: Site<'t>,
        owner: &str,
        arguments: &Arguments<'t>,
    ) -> Option<Type<'t>> {
        let word = call.field(field::name)?.text();
        let is_foreign = |known: &Option<Type>| match known {
            Some(Type::Outside(_, arguments)) => arguments.is_empty(),
            other => matches!(other, Some(Type::Primitive)),
        };
        let last = arguments.last().filter(|_| is_a_container(owner));
        match (&*word, last) {
            ("peek", Some(last)) if arguments_of(call).next().is_some() => {
                Some(Type::outside(STREAM, [last.clone()]))
            }
            (_, Some(last)) if is_among(TAKERS, &word) => last.clone(),
            (_, Some(last)) if is_among(KEEPERS, &word) => Some(Type::outside(STREAM, [last.clone()])),
            ("getKey", Some(_)) => arguments.first()?.clone(),
            ("keySet", Some(_)) => Some(Type::outside(CONTAINER, [arguments.first()?.clone()])),
            ("entrySet", Some(_)) => Some(Type::outside(
                CONTAINER,
                [Some(Type::outside("java.util.Map.Entry", arguments.clone()))],
            )),
            _ if owner == CLASS
                || owner == "java.lang.Enum"
                || call.parts().any(|part| part.is(kind::type_arguments)) =>
            {
                None
            }
            _ => (arguments.iter().all(is_foreign)
                && arguments_of(call).all(|it| is_foreign(&self.type_of(it))))
            .then(|| Type::outside(&format!("{}()", owner.trim_end_matches("()")), [])),
        }
    }

    /// For one that is declared with no type.
    pub fn lambda_parameter<'t>(&'t self, name: Site<'t>) -> Option<Type<'t>> {
        let lambda = name.enclosing(&[kind::lambda_expression])?;
        let (outer, place) = (lambda.parent()?, name.position());
        let function = match outer.kind() {
            kind::variable_declarator => self.type_of_declared(outer.field(field::name)?, None)?,
            kind::argument_list => match self.callee(outer.parent()?)? {
                Callee::Outside(owner, arguments) => {
                    let is_known = is_a_container(&owner)
                        && is_among(CALLERS, &outer.parent()?.field(field::name)?.text());
                    return arguments.get(place).or(arguments.first()).filter(|_| is_known)?.clone();
                }
                Callee::Methods(methods) => {
                    let (method, owner) = methods.into_iter().exactly_one().ok()?;
                    self.type_of_parameter(method, lambda.position(), &owner)?
                }
            },
            _ => return None,
        };
        match &function {
            Type::Outside(owner, arguments) => {
                let word = owner.strip_prefix("java.util.function.")?;
                let is_known = is_among(
                    "BiConsumer BiFunction BiPredicate Consumer Function Predicate UnaryOperator",
                    word,
                );
                arguments.get(place).filter(|_| is_known)?.clone()
            }
            _ => {
                let is_abstract =
                    |method: &Site| method.parent().is_some_and(|it| it.field(field::body).is_none());
                let only = names_in(function.site()?, Namespace::Method)
                    .into_iter()
                    .filter(is_abstract)
                    .exactly_one();
                self.type_of_parameter(only.ok()?, place, &function)
            }
        }
    }

    /// Past the last, that of the last.
    pub fn type_of_parameter<'t>(
        &'t self,
        method: Site<'t>,
        place: usize,
        of: &Type<'t>,
    ) -> Option<Type<'t>> {
        let parameters = parameters_of(method);
        let name = declared_name(parameters.get(place).or(parameters.last())?.node)?;
        self.type_of_declared(method.to(name), Some(of))
    }
}
