//! The values of a file that are a `Class` or hold one, and which of them may show its name.

use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::class_uses::{TELLERS, Usage, has_a_class, is_a_complaint};
use super::fates::{is_a_value, is_printed};
use super::state::JavaRenaming;
use super::types::{Type, declaration_of, is_private, kind_declared_by};
use super::values::{Callee, called_name};
use crate::prover::front::java::complaints::makes_loggers;
use crate::prover::front::java::grammar::{declared_name, field, kind};
use crate::prover::front::java::world::{Exhibits, Part};
use crate::prover::front::trees::Site;
use crate::prover::limits;
use crate::prover::model::{Kind, Namespace};
use crate::prover::paths::TreePath;
use crate::prover::words::{has_word, is_among};

/// The JDK's methods that give a class, or several, of a value or beside another.
const GIVERS: &str = "arrayType asSubclass getBeanClass componentType getCallerClass getClass getClasses getComponentType \
    getDeclaredClasses getDeclaringClass getEnclosingClass getGenericComponentType getGenericInterfaces \
    getGenericSuperclass getInterfaces getNestHost getNestMembers getOwnerType getPermittedSubclasses getRawType \
    getSuperclass getUpperBounds loadClass lookupClass";
/// The JDK's methods that give the classes in each part of a declaration.
const READERS: [(&str, Part); 5] = [
    ("annotationType", Part::Annotation),
    ("getActualTypeArguments", Part::TypeArgument),
    ("getGenericInterfaces getInterfaces", Part::Interface),
    ("getGenericType getType", Part::Field),
    (
        "getExceptionTypes getGenericParameterTypes getGenericReturnType getParameterTypes getParameterizedType \
         getPropertyType getReturnType",
        Part::Method,
    ),
];
/// The text of what these give has the classes in a declaration.
const LISTERS: &str =
    "getConstructors getDeclaredConstructors getDeclaredFields getDeclaredMethods getFields getMethods";

/// Whether a file may have a `Class` other than from a literal or a member of the tree.
pub fn may_have_classes(text: &[u8]) -> bool {
    has_word(text, "Class")
        || GIVERS.split(' ').any(|word| text.contains_str(word))
        || may_read_declarations(text)
}

pub fn may_read_declarations(text: &[u8]) -> bool {
    let lists = READERS.iter().map(|(words, _)| *words).chain([LISTERS, "Field( reflect"]);
    lists.flat_map(|words| words.split(' ')).any(|sign| sign != "getType" && text.contains_str(sign))
}

/// The names in the declarations whose type may have a `Class` in it.
fn declared_with_classes(root: Site<'_>) -> impl Iterator<Item = Site<'_>> {
    let may_have_one = |name: &Site| {
        let Some(declaration) = declaration_of(*name) else { return false };
        let head = declaration.bytes().get(..name.start() - declaration.start()).unwrap_or_default();
        ["Class", "var"].iter().any(|word| has_word(head, word)) || head.contains_str("Type")
    };
    let names = root.descendants().filter_map(|it| Some(it.to(declared_name(it.node)?)));
    names.filter(|name| !name.is_in(kind::method_invocation)).filter(may_have_one)
}

/// The member that an expression asks for, or the variable that it is.
fn last_name(value: Site<'_>) -> Site<'_> {
    let referred = || value.parts().last().filter(|_| value.is(kind::method_reference));
    value.field(field::name).or(value.field(field::field)).or_else(referred).unwrap_or(value)
}

impl JavaRenaming<'_> {
    pub fn exhibits(&self, path: &TreePath) -> Rc<Exhibits> {
        let known = &self.world.known.exhibits;
        if let Some(found) = known.borrow().get(path) {
            return Rc::clone(found);
        }
        let root = self.trees.root(path).filter(|_| !makes_loggers(path));
        let found = Rc::new(root.map(|root| self.exhibits_in(root)).unwrap_or_default());
        known.borrow_mut().insert(path.clone(), Rc::clone(&found));
        found
    }

    fn exhibits_in<'t>(&'t self, root: Site<'t>) -> Exhibits {
        let is_typed =
            |name: &Site<'t>| self.type_of_declared(*name, None).is_some_and(|it| has_a_class(&it));
        let declared: Vec<_> = declared_with_classes(root).filter(is_typed).collect();
        let words: FxHashSet<_> = declared.iter().map(|name| name.bytes()).collect();
        let reflects = may_read_declarations(root.bytes());
        let mut found = Exhibits::default();
        for value in root.descendants().filter(|it| is_a_value(*it) || it.is(kind::method_reference)) {
            let word = last_name(value).text();
            let is_called = value.is(kind::method_invocation) || value.is(kind::method_reference);
            let is_of_the_jdk = |list| is_called && is_among(list, &word) && self.may_be_reflection(value);
            let part =
                READERS.iter().find(|(list, _)| reflects && is_of_the_jdk(list)).map(|(_, part)| *part);
            let is_asked = value.role() == field::object
                && value.parent().is_some_and(|call| is_among(TELLERS, &called_name(call)));
            let may_be_typed = is_asked || value.is(kind::cast_expression) || words.contains(word.as_bytes());
            if part.is_some()
                || value.is(kind::class_literal)
                || is_of_the_jdk(GIVERS)
                || (word == "forName" && value.bytes().starts_with(b"Class."))
                || (may_be_typed && self.holds_a_class(value))
            {
                let usage = self.usage_of(value);
                found.shown.extend((usage == Usage::Shown).then(|| value.bookmark()));
                found.parts.extend(part.filter(|_| usage != Usage::Harmless));
            } else if reflects
                && is_printed(value)
                && (is_of_the_jdk(LISTERS) || self.is_a_member(value))
                && !is_a_complaint(value)
            {
                found.shown.push(value.bookmark());
                found.parts.extend([Part::Field, Part::Method]);
            } else if reflects && word == "get" && self.reads_any_field(value) {
                found.parts.push(Part::Field);
            }
        }
        found
            .shown
            .extend(declared.into_iter().flat_map(|name| self.shown_elsewhere(name)).map(Site::bookmark));
        found
    }

    /// The uses of a member in other files that may show the class which it gives.
    fn shown_elsewhere<'t>(&'t self, member: Site<'t>) -> Vec<Site<'t>> {
        let is_shared = matches!(kind_declared_by(member), Some(Kind::Field | Kind::Method))
            && !is_private(member)
            && !member.is_in(kind::annotation_type_element_declaration);
        if !is_shared {
            return Vec::new();
        } else if self.trees.files_with(&member.text()).len() > limits::CLASS_USERS {
            return vec![member];
        }
        let uses = self.trees.spelled(&member.text()).into_iter().filter(|it| it.path() != member.path());
        let values = uses.filter_map(|name| name.parent().filter(|it| last_name(*it) == name).or(Some(name)));
        let may_be_it = |value: &Site<'t>| match value.is(kind::method_reference) {
            true => member.is_in(kind::method_declaration),
            false => {
                is_a_value(*value)
                    && value.local().is_none()
                    && value.is(kind::method_invocation) == member.is_in(kind::method_declaration)
                    && self.type_of(*value).is_none_or(|it| has_a_class(&it))
            }
        };
        values.filter(may_be_it).filter(|value| self.usage_of(*value) == Usage::Shown).collect()
    }

    fn is_a_member<'t>(&'t self, value: Site<'t>) -> bool {
        let Some(Type::Outside(name, _)) = self.type_of(value) else { return false };
        name.starts_with("java.lang.reflect.") && !name.ends_with("()")
    }

    /// Whether a call or a method reference may be of the JDK's.
    fn may_be_reflection<'t>(&'t self, call: Site<'t>) -> bool {
        let is_anothers = |receiver: Type<'t>| {
            matches!(&receiver, Type::Outside(name, _) if !name.starts_with("java."))
                || !self
                    .members(&self.ancestry(&receiver), &last_name(call).text(), Namespace::Method)
                    .is_empty()
        };
        match self.callee(call) {
            Some(Callee::Methods(_)) => false,
            Some(Callee::Outside(owner, _)) => {
                owner.starts_with("java.lang.reflect.")
                    || owner.contains("()")
                    || called_name(call) != "getType"
            }
            None => !(call.is(kind::method_reference) && self.receiver(call).is_some_and(is_anothers)),
        }
    }

    /// Whether it is `Field.get`, with a result that stays an `Object`.
    fn reads_any_field<'t>(&'t self, call: Site<'t>) -> bool {
        let Some(object) = call.field(field::object).filter(|_| call.is(kind::method_invocation)) else {
            return false;
        };
        let is_near_a_list = || call.item().is_some_and(|item| item.bytes().contains_str("Fields("));
        !call.is_in(kind::cast_expression)
            && (self.is_a_member(object) || (is_near_a_list() && self.type_of(object).is_none()))
    }
}
