//! Lets front ends that still keep a namespace inside a name treat it as a string.

use super::symbol::Name;

impl std::ops::Deref for Name {
    type Target = String;

    fn deref(&self) -> &String {
        &self.word
    }
}

impl From<String> for Name {
    fn from(word: String) -> Self {
        Self::any(word)
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self.word == *other
    }
}

impl PartialEq<str> for Name {
    fn eq(&self, other: &str) -> bool {
        self.word == other
    }
}
