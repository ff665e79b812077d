//! The names that a Java class has, and what in reflection tells each.

/// Which of a class's names is asked about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aspect {
    Name,
    Field {
        is_public: bool,
        is_static: bool,
    },
    Method {
        is_public: bool,
        is_a_property: bool,
    },
    Parameter,
    TypeParameter,
    /// The classes that are declared in it, or that it permits.
    Relative,
}

impl Aspect {
    /// The methods of reflection that tell it.
    pub fn askers(self) -> &'static str {
        match self {
            Self::Name => "getCanonicalName getClass getName getSimpleName getTypeName toGenericString",
            Self::Field { is_public: true, .. } => "getDeclaredField getDeclaredFields getField getFields",
            Self::Field { .. } => "getDeclaredField getDeclaredFields",
            Self::Method { is_public: true, .. } => {
                "getDeclaredMethod getDeclaredMethods getMethod getMethods newProxyInstance"
            }
            Self::Method { .. } => "getDeclaredMethod getDeclaredMethods",
            Self::Parameter => "getParameters",
            Self::TypeParameter => "getTypeParameters toGenericString",
            Self::Relative => "getClasses getDeclaredClasses getNestMembers getPermittedSubclasses",
        }
    }

    /// Whether a serialiser or a template would go by it.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Field { is_static: false, .. } | Self::Method { is_a_property: true, .. })
    }
}
