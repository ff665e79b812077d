//! What a value may be, by declarations alone. A base is such a value, and a member is sought in bases.

use std::cell::Cell;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::sketch::{Make, Member, Value};
use super::tree::{ClassRef, FunctionRef, Lineage, Objects, item_at};
use crate::prover::model::{Binding, File, Kind, Meaning, Reference, Resolution, Unknown};
use crate::prover::paths::TreePath;
use crate::prover::words::is_among;

/// The steps that one question may take. Assignments can lead in a circle.
const MOST_STEPS: usize = 120;

#[derive(Clone, PartialEq)]
pub enum Type {
    Unknown,
    /// Whatever a caller passes.
    Given,
    Scalar,
    Collection(Vec<Type>),
    /// Something outside the repository, by its dotted name.
    Outside(String),
    /// What such a thing gives, which may be what it was given.
    FromOutside,
    /// An object of an outside class or of an heir, or the class of one.
    Foreign,
    AnyModule,
    Module(TreePath),
    AnyClass,
    /// It, or an heir.
    Class(ClassRef),
    Instance(ClassRef),
    Function(FunctionRef),
}

impl Type {
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown | Self::Given | Self::FromOutside)
    }

    pub fn is_outside(&self) -> bool {
        matches!(self, Self::Outside(_) | Self::FromOutside | Self::Foreign)
    }
}

pub(super) struct Inference<'o, 'r> {
    objects: &'o Objects<'r>,
    steps: Cell<usize>,
    /// No result is followed, and no member but this.
    only: Option<&'o str>,
    trusts_declarations: bool,
}

impl Objects<'_> {
    /// Never empty.
    pub fn types(&self, file: &Rc<File>, value: &Value) -> Vec<Type> {
        self.infer(file, value, None)
    }

    /// `only` is for finding a class or function of that name where it is written out, which needs far less.
    pub(super) fn infer(&self, file: &Rc<File>, value: &Value, only: Option<&str>) -> Vec<Type> {
        Inference { objects: self, steps: Cell::new(0), only, trusts_declarations: true }.of_one(file, value)
    }

    /// By definitions and locals alone. Other code can set a member or a global, and a declared type may be untrue.
    pub fn evident_types(&self, file: &Rc<File>, value: &Value) -> Vec<Type> {
        Inference { objects: self, steps: Cell::new(0), only: None, trusts_declarations: false }
            .of_one(file, value)
    }

    /// What `path` means in the place of the reference at `offset`.
    pub(super) fn meaning(&self, file: &Rc<File>, offset: usize, path: &[String]) -> Rc<Meaning> {
        let resolve = || {
            let item = item_at(file, offset)?;
            let there = item
                .references
                .iter()
                .find(|used| used.offset == offset && used.path.first() == path.first());
            let reference =
                Reference { path: path.to_vec(), is_write: false, ..there.cloned().unwrap_or_default() };
            Some(self.resolver.reference(&item, &reference))
        };
        let (key, mut known) = ((file.path.clone(), offset, path.to_vec()), self.known.meanings.borrow_mut());
        Rc::clone(known.entry(key).or_insert_with(|| Rc::new(resolve().unwrap_or_default())))
    }

    /// The first of the decorators that may go by a name, or change what a call does.
    pub fn opaque_decorator(&self, file: &Rc<File>, decorators: &[Value]) -> Option<String> {
        let is_transparent =
            |own: &Type| matches!(own, Type::Outside(name) if (self.dialect.is_transparent)(name));
        let opaque = decorators.iter().find(|it| !self.types(file, it).iter().all(is_transparent))?;
        Some(if opaque.word().is_empty() { "a decorator".to_owned() } else { format!("`{}`", opaque.word()) })
    }
}

impl Inference<'_, '_> {
    fn of_one(&self, file: &Rc<File>, value: &Value) -> Vec<Type> {
        let found = self.of(file, value);
        if found.is_empty() { vec![Type::Unknown] } else { found }
    }

    fn of(&self, file: &Rc<File>, value: &Value) -> Vec<Type> {
        if self.steps.replace(self.steps.get() + 1) > MOST_STEPS {
            return vec![Type::Unknown];
        }
        let objects = self.objects;
        let one = |found: Option<Type>| vec![found.unwrap_or(Type::Unknown)];
        let each = |inner: &Value, step: &dyn Fn(Type) -> Vec<Type>| {
            self.of(file, inner).into_iter().flat_map(step).collect_vec()
        };
        let all = |values: &[Value]| self.gather(values, |value| self.of(file, value));
        match value {
            Value::Unknown => vec![Type::Unknown],
            Value::Given => vec![Type::Given],
            Value::Nothing => Vec::new(),
            Value::Scalar => vec![Type::Scalar],
            Value::AnyModule => vec![Type::AnyModule],
            Value::Collection(values) => vec![Type::Collection(all(values))],
            Value::Either(values) => all(values),
            Value::Computed(values) => {
                one(all(values).iter().all(|it| *it == Type::Scalar).then_some(Type::Scalar))
            }
            Value::Class(start) => one(objects.class(file, *start).map(Type::Class)),
            Value::Instance(start) => one(objects.class(file, *start).map(Type::Instance)),
            Value::Function(start) => one(objects.function(file, *start).map(Type::Function)),
            Value::Super(start) => objects.class(file, *start).map_or(vec![Type::Unknown], |class| {
                class.bases.iter().flat_map(|base| each(base, &|it| vec![self.instance_of(it)])).collect()
            }),
            Value::Variable(at) => self.assigned(file, objects.sketch(file).variables.get(at)),
            Value::Named(offset, path) => {
                let meaning = objects.meaning(file, *offset, path);
                let found = meaning.iter().flat_map(|binding| self.bound(binding, path)).collect_vec();
                if meaning.is_empty() { vec![Type::Unknown] } else { found }
            }
            Value::Declared(_) | Value::Member(..) if !self.trusts_declarations => vec![Type::Unknown],
            Value::Result(_) if self.only.is_some() => vec![Type::Unknown],
            Value::Member(_, word) if self.only.is_some_and(|only| only != word) => vec![Type::Unknown],
            Value::Member(owner, word) => each(owner, &|owner| self.member(owner, word)),
            Value::Result(callee) => each(callee, &|callee| self.result(callee)),
            Value::Declared(name) => each(name, &|name| vec![self.instance_of(name)]),
            Value::ClassOf(object) => each(object, &|object| match object {
                Type::Instance(class) => vec![Type::Class(class)],
                Type::Scalar | Type::Collection(_) | Type::Foreign => vec![Type::Foreign],
                _ => vec![Type::AnyClass],
            }),
        }
    }

    /// A declared type stands for whatever else is unknown.
    fn assigned(&self, file: &Rc<File>, values: Option<&Vec<Value>>) -> Vec<Type> {
        let Some(values) = values else { return vec![Type::Unknown] };
        let is_declared = values.iter().any(Value::is_declared);
        let of = |value: &Value| {
            let mut found = self.of(file, value);
            found.retain(|it| {
                !is_declared || value.is_declared() || !matches!(it, Type::Unknown | Type::Given)
            });
            found
        };
        self.gather(values, of)
    }

    /// Once the steps have run out, each further value is unknown, and one of those says as much as all.
    fn gather(&self, values: &[Value], of: impl Fn(&Value) -> Vec<Type>) -> Vec<Type> {
        let mut found = Vec::new();
        for value in values {
            if self.steps.get() > MOST_STEPS && found.last() == Some(&Type::Unknown) {
                break;
            }
            found.extend(of(value));
        }
        found
    }

    fn bound(&self, binding: &Binding, path: &[String]) -> Vec<Type> {
        let outside = |name: &str| {
            let parts = name.split('\t').chain(binding.rest.iter().map(String::as_str));
            vec![Type::Outside(parts.filter(|part| !part.is_empty()).join("."))]
        };
        match &binding.target {
            Resolution::Definition(item)
                if !self.trusts_declarations && (item.is_variable || !binding.rest.is_empty()) =>
            {
                vec![Type::Unknown]
            }
            Resolution::Definition(item) => {
                let file = &item.file;
                let word_of = |id| match file.items[id].binds.as_slice() {
                    [only] => Some(only.word.clone()),
                    _ => path.iter().find(|word| file.items[id].has_word(word)).cloned(),
                };
                let words: Option<Vec<String>> = file.lineage(item.id).map(word_of).collect();
                let Some((top, inner)) = words.as_deref().and_then(<[String]>::split_last) else {
                    return vec![Type::Unknown];
                };
                let start = self.assigned(file, self.objects.sketch(file).globals.get(top));
                inner.iter().rev().chain(&binding.rest).fold(start, |owners, word| {
                    owners.into_iter().flat_map(|owner| self.member(owner, word)).collect()
                })
            }
            Resolution::Module { path, .. } if binding.rest.is_empty() => vec![Type::Module(path.clone())],
            Resolution::Dependency(name) | Resolution::Builtin(name) => outside(name),
            Resolution::Unknown(Unknown::Import { specifier, .. }) => outside(specifier),
            Resolution::Need(_) => Vec::new(),
            _ => vec![Type::Unknown],
        }
    }

    fn instance_of(&self, class: Type) -> Type {
        let dialect = self.objects.dialect;
        match class {
            Type::Class(class) if class.make != Make::Enum => Type::Instance(class),
            Type::Outside(name) if is_among(dialect.scalars, &name) => Type::Scalar,
            Type::Outside(name) if is_among(dialect.collections, &name) => {
                Type::Collection(vec![Type::Unknown])
            }
            Type::Outside(name) if (dialect.is_concrete)(&name) => Type::Foreign,
            class if class.is_outside() => Type::FromOutside,
            _ => Type::Unknown,
        }
    }

    fn result(&self, callee: Type) -> Vec<Type> {
        match callee {
            Type::Function(own) if self.objects.opaque_decorator(&own.file, &own.decorators).is_none() => {
                let found = self.of(&own.file, &own.result).into_iter();
                found.map(|it| if it == Type::Given { Type::Unknown } else { it }).collect()
            }
            Type::Class(class) if self.may_make_another(&class) => vec![Type::Unknown],
            callee => vec![self.instance_of(callee)],
        }
    }

    /// Whether to construct it may give an object of some other class.
    fn may_make_another(&self, class: &ClassRef) -> bool {
        let returns_one = |member: &Member| {
            let Value::Function(start) = member.value else { return false };
            self.objects.function(&class.file, start).is_some_and(|it| matches!(it.result, Value::Either(_)))
        };
        class.members.iter().any(|it| it.word == "__new__" || (it.word == "constructor" && returns_one(it)))
    }

    /// Whether code that has the class may set a member of its objects by a name in a string or a table.
    fn may_be_set_by_name(&self, classes: &[ClassRef]) -> bool {
        let has_a_sign =
            |file: &Rc<File>| self.objects.dialect.setters.iter().any(|sign| file.source.contains_str(sign));
        let is_near_one = |class: &ClassRef| {
            has_a_sign(&class.file)
                || self.objects.holders(&class.file, class.span.start).files.iter().any(has_a_sign)
        };
        classes.iter().any(is_near_one)
    }

    fn member(&self, owner: Type, word: &str) -> Vec<Type> {
        let class = match owner {
            _ if self.only.is_some_and(|only| only != word) => return vec![Type::Unknown],
            Type::Class(class) if class.make == Make::Enum => return vec![Type::Scalar],
            Type::Class(class) | Type::Instance(class) => class,
            Type::Outside(name) => return vec![Type::Outside(format!("{name}.{word}"))],
            owner => return vec![if owner.is_outside() { Type::FromOutside } else { Type::Unknown }],
        };
        let (lineage, mut found) = (self.objects.lineage(&class), Vec::new());
        let own = |class: &ClassRef| class.members.iter().filter(|it| it.word == word).cloned().collect_vec();
        let nearest = lineage.classes.iter().find(|class| !own(class).is_empty());
        let is_a_method = |member: &Member| matches!(member.value, Value::Function(_)) && !member.is_assigned;
        let Some(nearest) = nearest else {
            return vec![if lineage.outside.is_empty() { Type::Unknown } else { Type::FromOutside }];
        };
        // A method hides those of its bases, and a field is one with theirs.
        let is_method = own(nearest).iter().all(is_a_method);
        let inherited = if is_method { std::slice::from_ref(nearest) } else { &lineage.classes };
        let mut is_declared = is_method;
        // An heir may get the member from another of its bases.
        let mut kin = lineage.classes.clone();
        for heir in self.objects.heirs(&class).iter() {
            let others = [heir.clone()].into_iter().chain(self.objects.lineage(heir).classes.clone());
            others.for_each(|other| kin.extend((!kin.contains(&other)).then_some(other)));
        }
        for class in inherited.iter().chain(kin.iter().skip(lineage.classes.len())) {
            let values = own(class).into_iter().map(|member| member.value).collect_vec();
            is_declared |= values.iter().any(Value::is_declared);
            found.extend(self.assigned(&class.file, Some(&values)));
        }
        // An outside base or a metaclass may make anything of what the body of a class assigns.
        let is_remade = || {
            lineage.is_open
                || !lineage.outside.is_empty()
                || lineage.classes.iter().any(|it| !it.decorators.is_empty())
        };
        if !is_declared
            && own(nearest).iter().any(|it| it.kind == Kind::Field && !it.is_assigned)
            && is_remade()
        {
            found.push(Type::Unknown);
        }
        let may_be_replaced = || match is_method {
            true => self.is_assigned_from_outside(word),
            false => !is_declared && (self.is_assigned_from_outside(word) || self.may_be_set_by_name(&kin)),
        };
        if !found.contains(&Type::Unknown) && may_be_replaced() {
            found.push(Type::Unknown);
        }
        found.into_iter().map(|it| if it == Type::Given { Type::Unknown } else { it }).collect()
    }

    /// By the text alone, which errs toward yes.
    fn is_assigned_from_outside(&self, word: &str) -> bool {
        [format!(".{word} = "), format!(".{word}=")].iter().any(|text| {
            let has_one = |source: &[u8]| {
                let mut leads = source.find_iter(text).filter_map(|at| source.get(..at));
                leads.any(|lead| !lead.ends_with(b" self") && !lead.ends_with(b" this"))
            };
            let side = self.objects.spellers.side;
            self.objects.containing(text).iter().any(|path| side.bytes(path).is_none_or(|it| has_one(&it)))
        })
    }
}

impl Objects<'_> {
    pub fn lineage(&self, class: &ClassRef) -> Rc<Lineage> {
        self.known.lineages.get(&class.file, class.span.start, || self.lineage_of_all(vec![class.clone()]))
    }

    fn lineage_of_all(&self, classes: Vec<ClassRef>) -> Lineage {
        let (mut lineage, mut next) = (Lineage { classes, ..Lineage::default() }, 0);
        while let Some(heir) = lineage.classes.get(next).cloned() {
            for base in heir.bases.iter().flat_map(|base| self.types(&heir.file, base)) {
                match base {
                    Type::Class(base) if lineage.classes.contains(&base) => {}
                    Type::Class(base) => lineage.classes.push(base),
                    Type::Outside(name) => lineage.outside.push(name),
                    _ => lineage.is_open = true,
                }
            }
            next += 1;
        }
        lineage
    }

    /// Whether its objects may fit an interface that it does not name. Some members of one may be optional.
    pub(super) fn may_have_the_shape(&self, class: &ClassRef, shape: &ClassRef) -> bool {
        let shares_a_member = || {
            let (asked, kin) = (self.lineage(shape), self.kin(class));
            let mut words = asked.classes.iter().flat_map(|it| &it.members).map(|it| &it.word).peekable();
            words.peek().is_none() || words.any(|word| kin.declares(word)) || self.may_pass_for_foreign(class)
        };
        shape.make == Make::Interface && shares_a_member()
    }

    /// Whether its objects may be those of an outside class too.
    pub(super) fn may_pass_for_foreign(&self, class: &ClassRef) -> bool {
        let kin = self.kin(class);
        kin.is_open || kin.outside.iter().any(|base| !is_among(self.dialect.bare_bases, base))
    }

    /// At any depth.
    pub fn heirs(&self, class: &ClassRef) -> Rc<Vec<ClassRef>> {
        self.known.heirs.get(&class.file, class.span.start, || {
            let (mut found, mut next) = (vec![class.clone()], 0);
            while let Some(base) = found.get(next).cloned() {
                let (holders, it) = (self.holders(&base.file, base.span.start), Type::Class(base));
                for other in holders.files.iter().flat_map(|file| self.classes_in(file)) {
                    let extends_it = other.bases.iter().any(|own| self.types(&other.file, own).contains(&it));
                    found.extend((extends_it && !found.contains(&other)).then_some(other));
                }
                next += 1;
            }
            found.split_off(1)
        })
    }

    /// Each class that can have an object in common with it: its heirs, and the bases of it and of those.
    pub fn kin(&self, class: &ClassRef) -> Lineage {
        self.lineage_of_all([std::slice::from_ref(class), &self.heirs(class)].concat())
    }
}
