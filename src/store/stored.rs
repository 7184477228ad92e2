//! How a type is laid out in a model file's JSON.

use serde_json::{Map, Value};

use crate::runtime::model::Refusal;

/// A type with a place in the schema.
pub trait Stored: Sized {
    fn write(&self) -> Value;
    fn read(value: &Value) -> Result<Self, Refusal>;
}

pub fn not_a(kind: &str) -> Refusal {
    Refusal::Damaged(format!("no {kind} where one belongs"))
}

/// A field of an object. One that is absent counts as null.
pub fn field<T: Stored>(object: &Value, name: &str) -> Result<T, Refusal> {
    T::read(&object[name]).map_err(|refusal| match refusal {
        Refusal::Damaged(reason) => Refusal::Damaged(format!("`{name}`: {reason}")),
        other => other,
    })
}

pub fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::Object(Map::from_iter(fields.map(|(name, value)| (name.to_owned(), value))))
}

macro_rules! scalars {
    ($($type:ty, $kind:literal, $read:expr;)+) => {$(
        impl Stored for $type {
            fn write(&self) -> Value {
                self.clone().into()
            }

            fn read(value: &Value) -> Result<Self, Refusal> {
                $read(value).and_then(|found| Self::try_from(found).ok()).ok_or_else(|| not_a($kind))
            }
        }
    )+};
}

scalars! {
    bool, "truth value", Value::as_bool;
    f64, "number", Value::as_f64;
    u32, "count", Value::as_u64;
    u64, "count", Value::as_u64;
    usize, "count", Value::as_u64;
    String, "text", Value::as_str;
}

impl<T: Stored> Stored for Option<T> {
    fn write(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::write)
    }

    fn read(value: &Value) -> Result<Self, Refusal> {
        (!value.is_null()).then(|| T::read(value)).transpose()
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn write(&self) -> Value {
        self.iter().map(T::write).collect()
    }

    fn read(value: &Value) -> Result<Self, Refusal> {
        value.as_array().ok_or_else(|| not_a("list"))?.iter().map(T::read).collect()
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    fn write(&self) -> Value {
        self.iter().map(T::write).collect()
    }

    fn read(value: &Value) -> Result<Self, Refusal> {
        Vec::read(value)?.try_into().map_err(|_| not_a("list of the right length"))
    }
}

impl Stored for (f64, f64) {
    fn write(&self) -> Value {
        [self.0, self.1].write()
    }

    fn read(value: &Value) -> Result<Self, Refusal> {
        <[f64; 2]>::read(value).map(Into::into)
    }
}

/// Lays out each struct as an object of exactly these fields and types. A struct that gains, loses or
/// changes a field no longer compiles here, so the format cannot change unnoticed.
macro_rules! objects {
    ($($type:ident { $($field:ident: $kind:ty),+ $(,)? })+) => {$(
        impl $crate::store::stored::Stored for $type {
            fn write(&self) -> serde_json::Value {
                use $crate::store::stored::{Stored, object};
                object([$((stringify!($field), <$kind as Stored>::write(&self.$field))),+])
            }

            fn read(value: &serde_json::Value) -> Result<Self, $crate::model::Refusal> {
                use $crate::store::stored::field;
                Ok(Self { $($field: field::<$kind>(value, stringify!($field))?),+ })
            }
        }
    )+};
}

/// Lays out each enum as one of these names. The checksum has held, so another name is a newer
/// release's.
macro_rules! names {
    ($($type:ident { $($variant:ident = $name:literal),+ $(,)? })+) => {$(
        impl $crate::store::stored::Stored for $type {
            fn write(&self) -> serde_json::Value {
                match self { $(Self::$variant => $name.into()),+ }
            }

            fn read(value: &serde_json::Value) -> Result<Self, $crate::model::Refusal> {
                match <String as $crate::store::stored::Stored>::read(value)?.as_str() {
                    $($name => Ok(Self::$variant),)+
                    other => Err($crate::model::Refusal::UnknownKind(other.to_owned())),
                }
            }
        }
    )+};
}
pub(super) use names;
pub(super) use objects;
