//! The kinds of value that settings take, in the forms that people type.

use std::fmt;
use std::marker::PhantomData;
use std::net::{Ipv4Addr, SocketAddr};
use std::str::FromStr;
use std::time::Duration;

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

/// An array, or one string with commas.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: FromStr<Err: fmt::Display>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);

        impl<'de, T: FromStr<Err: fmt::Display>> Visitor<'de> for Entries<T> {
            type Value = List<T>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str(r#"a list such as ["a", "b"]"#)
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<List<T>, E> {
                let entries = text.split([',', '\n']).map(str::trim).filter(|entry| !entry.is_empty());
                entries.map(|entry| entry.parse().map_err(E::custom)).collect::<Result<_, _>>().map(List)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<List<T>, A::Error> {
                let mut list = Vec::new();
                while let Some(entry) = entries.next_element::<String>()? {
                    list.push(entry.trim().parse().map_err(de::Error::custom)?);
                }
                Ok(List(list))
            }
        }

        deserializer.deserialize_any(Entries(PhantomData))
    }
}

/// A number of bytes, or text such as `256 MiB`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Size")]
pub struct Bytes(pub u64);

#[derive(Deserialize)]
#[serde(untagged, expecting = r#"expected a size, such as 4096 or "256 MiB""#)]
enum Size {
    Count(u64),
    Text(String),
}

impl TryFrom<Size> for Bytes {
    type Error = String;

    fn try_from(size: Size) -> Result<Self, String> {
        const SMALLEST: u64 = 1000;
        let bytes = match size {
            Size::Count(bytes) => bytes,
            Size::Text(text) => parse_size::parse_size(text.trim())
                .map_err(|_| format!(r#"{text:?} is not a size, such as "256 MiB""#))?,
        };
        if bytes < SMALLEST { Err(format!("the size must be at least {SMALLEST} bytes")) } else { Ok(Self(bytes)) }
    }
}

impl Bytes {
    pub fn count(self) -> usize {
        usize::try_from(self.0).unwrap_or(usize::MAX)
    }
}

/// A length of time that is above zero, and small enough to add to any clock.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "serde_json::Number")]
pub struct Seconds(pub Duration);

impl Seconds {
    pub const fn whole(seconds: u64) -> Self {
        Self(Duration::from_secs(seconds))
    }
}

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(seconds: f64) -> Result<Self, String> {
        let duration = Duration::try_from_secs_f64(seconds.min(u32::MAX.into())).ok();
        duration
            .filter(|_| seconds > 0.0)
            .map(Self)
            .ok_or_else(|| format!("{seconds} is not a number of seconds above 0"))
    }
}

impl FromStr for Seconds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse::<f64>().map_err(|_| format!("{text:?} is not a number of seconds"))?.try_into()
    }
}

impl From<Seconds> for serde_json::Number {
    fn from(Seconds(duration): Seconds) -> Self {
        let fractional = Self::from_f64(duration.as_secs_f64()).filter(|_| duration.subsec_nanos() > 0);
        fractional.unwrap_or(duration.as_secs().into())
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.0.as_secs_f64())
    }
}

/// Where the HTTP server listens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Address {
    Off,
    Loopback(SocketAddr),
}

impl Address {
    pub const USUAL: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 7717);
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(given: String) -> Result<Self, String> {
        let text = given.trim().to_lowercase();
        if text == "off" {
            return Ok(Self::Off);
        }
        match text.replace("localhost", "127.0.0.1").parse::<SocketAddr>() {
            Ok(address) if address.ip().is_loopback() => Ok(Self::Loopback(address)),
            Ok(_) => Err(format!("{given:?} is not a loopback address, and shellkeep serves no other")),
            Err(_) => Err(format!("{given:?} is neither \"off\" nor an address such as \"{}\"", Self::USUAL)),
        }
    }
}
