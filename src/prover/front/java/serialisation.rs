//! The classes that code may write to a stream, which then holds their names.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::classes::direct_members;
use super::world::{Serialisers, World};
use crate::prover::model::ItemRef;
use crate::text;

/// How the names of the JDK's types end that are serialisable, whether or not an heir is meant to be.
const SERIALISABLE: &str = "Date Enum Error Exception List Map Number Set Throwable";

impl World<'_> {
    pub fn serialisers(&self) -> &Serialisers {
        static OF_ANY_CLASS: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r"(?x-u) \b ( Id\.(MINIMAL_)?CLASS | (activate|enable)DefaultTyping\w* | WriteClassName
                    | new \s+ (XStream|Kryo|XMLEncoder|Hessian2?Output|GenericJackson2JsonRedisSerializer) ) \b",
            )
        });
        // The libraries that write objects for the code which hands them over.
        static STREAM: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r"(?x-u) \b ( Object(In|Out)putStream\( | extends \s+ Object(In|Out)putStream\b
                    | Serializ(ationUtils|ableTester) | HttpSession | ObjectMessage
                    | import \s+ ( java\.rmi | (javax|jakarta)\.(cache|ejb|jms) | com\.hazelcast | (net\.sf|org)\.ehcache
                        | org\.(infinispan|quartz|redisson) | org\.apache\.(beam|flink|ignite|spark|storm|wicket)
                        | org\.springframework\.(cache|data\.redis|session) ) \b )",
            )
        });
        let has = |sign: &Regex| {
            self.project
                .packages()
                .all_files()
                .filter_map(|path| self.side.bytes(path))
                .any(|it| sign.is_match(&it))
        };
        let find = || Serialisers { of_any_class: has(&OF_ANY_CLASS), of_serialisable_ones: has(&STREAM) };
        self.known.serialisers.get_or_init(find)
    }

    fn extends_one_of(&self, class: &ItemRef, endings: &str) -> bool {
        self.ancestry(class).iter().any(|base| endings.split(' ').any(|ending| base.ends_with(ending)))
    }

    /// Whether it can be serialised, although it may not be meant to be.
    pub fn is_serialisable(&self, class: &ItemRef) -> bool {
        self.extends_one_of(class, SERIALISABLE)
            || self.hierarchy(class).iter().flat_map(direct_members).any(|it| it.has_word("serialVersionUID"))
    }

    /// A class that asks to be serialisable is, by whatever library. An exception can get to any code that
    /// writes objects.
    pub fn is_serialised(&self, class: &ItemRef) -> bool {
        self.extends_one_of(class, "Externalizable Serializable")
            || (self.extends_one_of(class, "Error Exception Throwable")
                && self.serialisers().of_serialisable_ones)
    }
}
