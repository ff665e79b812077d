//! Why a member may be unable to leave its class, or to join another.

use derive_more::Display;

/// Each is a sentence about the member.
#[derive(Clone, Copy, Display, PartialEq, Eq)]
pub enum Anchor {
    #[display("reflection may list the members of whatever it is given")]
    AtLarge,
    #[display("a framework may find, name or replace it by way of its class")]
    Framework,
    #[display("a runner or a framework may find it by way of the class around it")]
    Nesting,
    #[display("its objects have an outer one")]
    OuterObject,
    #[display("it may override a method from outside")]
    Overriding,
    #[display("it is public, so any code may call it on an object")]
    Public,
    #[display("code lists the members of that class, or they make its serial id")]
    Listed,
    #[display("its class decides whether and how it runs")]
    TestClass,
    #[display("it uses a type parameter of its class")]
    TypeParameter,
}
