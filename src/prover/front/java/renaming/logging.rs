//! Loggers that print the class and the method that call them.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::state::JavaRenaming;
use crate::prover::front::java::grammar::{field, kind};
use crate::prover::front::trees::Site;
use crate::prover::model::Tie;
use crate::prover::paths;
use crate::prover::words::is_among;
use crate::text;

const LEVELS: &str = "config debug error fatal fine finer finest info log severe trace warn warning";

impl JavaRenaming<'_> {
    /// A file that uses the JDK's loggers, which print their caller by default, or that has a layout which does.
    fn printer_of_callers(&self) -> Option<&str> {
        static OF_THE_JDK: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"java\.util\.logging|System\.(get)?Logger"));
        static LAYOUT: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r"(?-u)%[-.\d]*(C|M|l|caller|class|location|method)\b|\{(class|method)")
        });
        let side = self.world.side;
        let is_a_layout = |path: &&str| {
            ["log4j", "logback", "tinylog"].iter().any(|start| paths::name(path).starts_with(start))
                && side.bytes(path).is_none_or(|text| LAYOUT.is_match(&text))
        };
        let user = self.trees.texts().iter().find(|(_, text)| OF_THE_JDK.is_match(text));
        let mut files = side.listing().unwrap_or_default().iter().map(|(path, _)| &**path);
        user.map(|(path, _)| &**path).or_else(|| files.find(is_a_layout))
    }

    /// For a method or a class. One that names its logger after itself is assumed not to depend on that name.
    pub fn logging(&self, declaration: Site) -> Option<Tie> {
        let logs = |call: &Site| {
            call.is(kind::method_invocation)
                && call.field(field::name).is_some_and(|name| is_among(LEVELS, &name.text()))
        };
        let name = declaration.field(field::name)?;
        let is_a_logger = |used: &Site| {
            let mut callees = used.lineage().filter_map(|outer| outer.field(field::name));
            used.is_in(kind::class_literal) && callees.any(|callee| callee.spells("getLog"))
        };
        let call = declaration.descendants().find(logs)?;
        let printer = self
            .printer_of_callers()
            .filter(|_| !declaration.spelled(&name.text()).iter().any(is_a_logger))?;
        Some(Tie::Shown(format!("the logger at {}, as {printer} sets it up", call.place())))
    }
}
