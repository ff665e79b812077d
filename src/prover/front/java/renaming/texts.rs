//! The strings, files and comments that can find a Java declaration by its name, or that a tool reads.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::state::JavaRenaming;
use super::values::arguments_of;
use crate::prover::front::java::annotations::{annotations, is_inert};
use crate::prover::front::java::classes::package_of;
use crate::prover::front::java::grammar::{field, kind};
use crate::prover::front::trees::Site;
use crate::prover::model::{Access, ItemRef, Kind, Span};
use crate::prover::paths;
use crate::prover::project::texts::Medium;
use crate::prover::resolve::{Declaration, Sort, Spelling};
use crate::prover::words::{has_word, is_among};
use crate::text;

/// Their strings are for people.
const DESCRIPTIVE: &str = "Disabled DisplayName Ignore";
const TEMPLATES: &[&str] =
    &["ftl", "ftlh", "fxml", "hbs", "html", "jsp", "jspx", "mustache", "peb", "st", "stg", "vm", "xhtml"];

impl JavaRenaming<'_> {
    pub fn is_found_by(&self, spelling: &Spelling, declaration: &Declaration) -> bool {
        static LOOKUP: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r"(?-u)[rR]eflect|getDeclared|get(Field|Method)\(|forName|loadClass|Whitebox|FieldUtils|MethodUtils|MethodHandle|Updater|Descriptor|ObjectStreamField|getMethodName|extracting\(|has(Field|Property)|InternalState",
            )
        });
        let Spelling { source, span, .. } = spelling;
        let Some(item) = declaration.at.item().filter(|_| spelling.medium != Medium::Comment) else {
            return false;
        };
        let (before, after) =
            (source.get(..span.start).unwrap_or_default(), source.get(span.end..).unwrap_or_default());
        let (class, is_java) =
            (item.file.item(item.file.outermost(item.id)), paths::extension(spelling.path) == "java");
        let is_a_type = declaration.kind == Kind::Type;
        if declaration.sort == Sort::Local && !is_a_type && spelling.path != &*item.file.path {
            return false;
        }
        if spelling.is_partial {
            return is_java && LOOKUP.is_match(source);
        }
        if !is_java {
            let is_a_file_name = *source == paths::name(spelling.path).as_bytes();
            let line = before.rsplit_str("\n").next().unwrap_or_default();
            let names_its_class = has_word(line, class.word())
                || (has_word(source, class.word()) && source.contains_str(package_of(&item.file)))
                || paths::stem(spelling.path).contains(class.word());
            let is_a_property =
                item.access() > Access::Private && paths::has_ending(spelling.path, TEMPLATES);
            return is_a_type
                || is_a_property
                || names_its_class
                || (is_a_file_name && spelling.path.contains(class.word()));
        }
        let string = spelling.occurrence.and_then(|at| self.trees.root(spelling.path)?.at(at.span.start));
        let annotation = string.and_then(|string| string.enclosing(&[kind::annotation])?.field(field::name));
        let is_whole = before.last().is_some_and(|it| b"\".$/#".contains(it))
            && after
                .first()
                .is_some_and(|it| b"\"$;#".contains(it) || (*it == b'.' && declaration.kind != Kind::Method));
        let package = package_of(&item.file);
        let is_qualified =
            [format!("{package}."), format!("{}/", package.replace('.', "/")), format!("{}$", class.word())]
                .iter()
                .any(|start| start.len() > 1 && before.ends_with_str(start));
        // A constant may take the name to any look-up.
        let may_travel = || {
            let is_a_constant = string.is_some_and(|it| {
                it.enclosing(&[kind::field_declaration, kind::constant_declaration]).is_some()
            });
            let is_handed_on = string.is_some_and(|it| it.enclosing(&[kind::argument_list]).is_some());
            (is_a_type || is_a_constant || is_handed_on) && self.has_a_lookup(declaration.kind, item.access())
        };
        // An annotation of another class can get at a private method only by way of its class's name.
        let is_out_of_reach = declaration.kind == Kind::Method
            && item.access() == Access::Private
            && !has_word(source, class.word());
        (annotation.is_some_and(|name| !is_inert(&name.text()) && !is_among(DESCRIPTIVE, &name.text()))
            && !is_out_of_reach)
            || (is_a_type && (is_qualified || after.starts_with(b".class") || after.starts_with(b".java")))
            || (is_whole && (LOOKUP.is_match(source) || may_travel()))
    }

    /// Whether some code looks up something of this kind by a name that it does not spell.
    fn has_a_lookup(&self, what: Kind, access: Access) -> bool {
        let words = match what {
            Kind::Type => "forName loadClass",
            Kind::Method if access == Access::Private => "getDeclaredMethod",
            Kind::Method => "getDeclaredMethod getMethod",
            _ => "getDeclaredField getField",
        };
        let is_computed = |name: Site| {
            let first = name.parent().and_then(|call| arguments_of(call).next());
            first.is_some_and(|first| !first.is(kind::string_literal))
        };
        words.split(' ').any(|word| self.trees.spelled(word).into_iter().any(is_computed))
    }
}

pub fn reader_of(item: &ItemRef, span: Span) -> Option<&'static str> {
    static COMPILER: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?m-u)\\u|^[\s/*]*@deprecated\b"));
    static TOOL: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(concat!(
            r"(?-u)\$NON-NLS|\$FALL-THROUGH|(?i:falls?[ -]?thr(u|ough))|CHECKSTYLE|NOSONAR|NOPMD|NOI18N|noinspection|@formatter:",
            r"|spotless:|\{@snippet|@(start|end) region|^//(DEPS|JAVA|SOURCES)\b|^/\*[@-]|^//@|^/\*\s*\w+\s*=\s*\*/",
            r"|[\s*]@(goal|parameter|phase|component|test|run|compile|hide|\w+\.\w+)\s"
        ))
    });
    let (text, mut around) = (item.file.text(span), item.file.lineage(item.id).map(|id| item.file.item(id)));
    let is_published = |outer: ItemRef| {
        annotations(outer.bytes())
            .iter()
            .any(|it| is_among("Mojo Parameter ConfigurationProperties", &it.name))
    };
    if COMPILER.is_match(text) {
        Some("the compiler")
    } else if TOOL.is_match(text) || (item.role.is_code() && around.any(is_published)) {
        Some("a tool")
    } else {
        item.file.path.split('/').any(|folder| folder.starts_with("resources")).then_some("a test")
    }
}
