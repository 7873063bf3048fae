//! The saved form of annotations: `h0_locations`, `h1_locations`, … and `h1_cycles`, ….

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tda_core::Diagram;

use super::{AnnotatedDiagram, Annotations, Location};

impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.numbers().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Location {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Vec::<u32>::deserialize(deserializer)?[..] {
            [a, b] => Ok(Self { numbers: [a, b, 0], len: 2 }),
            [a, b, c] => Ok(Self { numbers: [a, b, c], len: 3 }),
            _ => Err(Error::custom("a location has two or three numbers")),
        }
    }
}

impl Serialize for Annotations {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.locations.len() + self.cycles.len()))?;
        for (dimension, locations) in self.locations.iter().enumerate() {
            map.serialize_entry(&format!("h{dimension}_locations"), locations)?;
        }
        for (dimension, cycles) in (1..).zip(&self.cycles) {
            map.serialize_entry(&format!("h{dimension}_cycles"), cycles)?;
        }
        map.end()
    }
}

impl<'de> Deserialize<'de> for Annotations {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(AnnotationsVisitor)
    }
}

struct AnnotationsVisitor;

impl<'de> Visitor<'de> for AnnotationsVisitor {
    type Value = Annotations;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a persistence diagram, with its bars under \"h0\", \"h1\" and so on")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Annotations, A::Error> {
        let (mut locations, mut cycles) = (BTreeMap::new(), BTreeMap::new());
        while let Some(key) = map.next_key::<String>()? {
            let parts = key.strip_prefix('h').and_then(|rest| rest.split_once('_'));
            match parts.map(|(dimension, name)| (dimension.parse::<usize>(), name)) {
                Some((Ok(k), "locations")) => drop(locations.insert(k, map.next_value()?)),
                Some((Ok(k), "cycles")) => drop(cycles.insert(k, map.next_value()?)),
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        if !locations.keys().copied().eq(0..locations.len())
            || !cycles.keys().copied().eq(1..=cycles.len())
        {
            return Err(Error::custom("the locations or the cycles skip a dimension"));
        }
        let (locations, cycles) = (locations.into_values().collect(), cycles.into_values());
        Ok(Annotations { locations, cycles: cycles.collect() })
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a persistence diagram, with its bars under \"h0\", \"h1\" and so on")]
pub(super) struct Unchecked {
    #[serde(flatten)]
    diagram: Diagram,
    #[serde(flatten)]
    annotations: Annotations,
}

impl TryFrom<Unchecked> for AnnotatedDiagram {
    type Error = &'static str;

    fn try_from(Unchecked { diagram, annotations }: Unchecked) -> Result<Self, Self::Error> {
        let Annotations { locations, cycles } = &annotations;
        let counts = || diagram.dimensions().map(|bars| bars.len());
        if !locations.is_empty() && !counts().eq(locations.iter().map(Vec::len)) {
            Err("each bar must have one pair of locations")
        } else if !cycles.is_empty() && !counts().skip(1).eq(cycles.iter().map(Vec::len)) {
            Err("each bar above H0 must have one cycle")
        } else {
            Ok(Self { diagram, annotations })
        }
    }
}
