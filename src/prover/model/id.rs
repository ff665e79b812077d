//! Typed indices into the flat tables of one outline.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// Byte offsets into a file.
pub type Span = std::ops::Range<usize>;

pub trait Id: Copy {
    fn at(position: usize) -> Self;
    fn position(self) -> usize;
}

macro_rules! ids {
    ($($name:ident)*) => {$(
        /// Ordered as its table is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl Id for $name {
            fn at(position: usize) -> Self {
                Self(position as u32)
            }

            fn position(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
ids!(ItemId ImportId SymbolId ScopeId);

/// Only a table makes ids, and each is used on the table that made it, so no input can put one out of bounds.
pub struct Table<I, T>(Vec<T>, PhantomData<I>);

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I: Id, T> Table<I, T> {
    pub fn push(&mut self, value: T) -> I {
        self.0.push(value);
        I::at(self.0.len() - 1)
    }

    pub fn reserve_exact(&mut self, more: usize) {
        self.0.reserve_exact(more);
    }

    /// Its id must not be used again.
    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + Clone + use<I, T> {
        (0..self.0.len()).map(I::at)
    }

    pub fn ids_before(&self, id: I) -> impl DoubleEndedIterator<Item = I> + use<I, T> {
        (0..id.position()).map(I::at)
    }

    pub fn ids_after(&self, id: I) -> impl Iterator<Item = I> + use<I, T> {
        (id.position() + 1..self.0.len()).map(I::at)
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (I, &T)> {
        self.0.iter().enumerate().map(|(position, value)| (I::at(position), value))
    }

    pub fn iter(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.0.iter_mut()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn last(&self) -> Option<&T> {
        self.0.last()
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.0.last_mut()
    }

    pub fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }
}

impl<I, T> Extend<T> for Table<I, T> {
    fn extend<Values: IntoIterator<Item = T>>(&mut self, values: Values) {
        self.0.extend(values);
    }
}

#[expect(clippy::indexing_slicing, reason = "the id came from this table")]
impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.0[id.position()]
    }
}

#[expect(clippy::indexing_slicing, reason = "the id came from this table")]
impl<I: Id, T> IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.position()]
    }
}

impl<'a, I, T> IntoIterator for &'a Table<I, T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
