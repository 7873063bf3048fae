//! The saved form of diagrams.
//!
//! JSON has no infinities, so text formats write a death that never comes as `null` and any other
//! infinite end as `"inf"` or `"-inf"`. Binary formats write every end as it is.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, IgnoredAny, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Diagram, DiagramError, Direction, Interval, LocatedDiagram, SavedLocator};

const FORMAT: u32 = 1;

impl Diagram {
    /// The diagram as one line of JSON, which [`from_json`](Self::from_json) reads back bit for
    /// bit.
    ///
    /// ```
    /// use tda_core::{Diagram, Direction, Interval};
    ///
    /// let diagram = Diagram::new(Direction::Rising, vec![vec![Interval::new(0.5, f64::INFINITY)]])?;
    /// let json = diagram.to_json();
    /// assert_eq!(json, r#"{"format":1,"direction":"rising","max_scale":null,"h0":[[0.5,null]]}"#);
    /// assert_eq!(Diagram::from_json(&json)?, diagram);
    /// # Ok::<(), tda_core::DiagramError>(())
    /// ```
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a diagram has only string keys and plain values")
    }

    /// Reads a saved diagram. Unknown keys are passed over.
    ///
    /// Only `h0` is required. Without `direction`, the finite bars tell it.
    ///
    /// # Errors
    /// [`DiagramError::Unreadable`], with the cause and its line and column.
    pub fn from_json(json: &str) -> Result<Self, DiagramError> {
        serde_json::from_str(json).map_err(|error| DiagramError::Unreadable(error.to_string()))
    }
}

/// One end of a bar.
struct End(f64);

impl Serialize for End {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() && !self.0.is_finite() {
            serializer.collect_str(&self.0)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

impl<'de> Deserialize<'de> for End {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "a bar's end must be a number, \"inf\" or \"-inf\"")]
        enum Written {
            Number(f64),
            Text(String),
        }
        if !deserializer.is_human_readable() {
            return f64::deserialize(deserializer).map(Self);
        }
        match Written::deserialize(deserializer)? {
            Written::Number(number) => Ok(Self(number)),
            Written::Text(text) => text.parse().map(Self).map_err(de::Error::custom),
        }
    }
}

/// A bar is the pair `[birth, death]`. On its own it has no direction, so text formats spell an
/// infinite end as `"inf"` or `"-inf"`.
impl Serialize for Interval {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (End(self.birth), End(self.death)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Interval {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (End(birth), End(death)) = Deserialize::deserialize(deserializer)?;
        Ok(Self { birth, death })
    }
}

/// A bar within a diagram, whose direction says what a missing death is.
type SavedBar = (End, Option<End>);

struct SavedBars<'a>(&'a [Interval]);

impl Serialize for SavedBars<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let save =
            |bar: &Interval| (End(bar.birth), bar.death.is_finite().then_some(End(bar.death)));
        serializer.collect_seq(self.0.iter().map(save))
    }
}

/// A map of `format`, `direction`, `max_scale`, and `h0`, `h1`, … for the computed dimensions.
impl Serialize for Diagram {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(3 + self.dimensions().len()))?;
        write_entries(self, &mut map)?;
        map.end()
    }
}

fn write_entries<M: SerializeMap>(diagram: &Diagram, map: &mut M) -> Result<(), M::Error> {
    map.serialize_entry("format", &FORMAT)?;
    map.serialize_entry("direction", &diagram.direction())?;
    map.serialize_entry("max_scale", &diagram.max_scale())?;
    for (dimension, bars) in diagram.dimensions().enumerate() {
        map.serialize_entry(&format!("h{dimension}"), &SavedBars(bars))?;
    }
    Ok(())
}

impl<'de> Deserialize<'de> for Diagram {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(deserializer.deserialize_map(DiagramVisitor::<IgnoredAny>(PhantomData))?.0)
    }
}

/// The map of its [`Diagram`], with `h0_locations`, `h1_locations`, … that give for each bar the
/// locations of its birth and its death. Cycles are not saved.
impl<L: SavedLocator<Location: Serialize>> Serialize for LocatedDiagram<L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(3 + 2 * self.diagram().dimensions().len()))?;
        write_entries(self.diagram(), &mut map)?;
        let location = |cell| self.locator().location(cell);
        for (dimension, pairs) in self.cell_pairs().enumerate() {
            let ends = pairs.map(|pair| (location(pair.birth), pair.death.map(location)));
            map.serialize_entry(&format!("h{dimension}_locations"), &Vec::from_iter(ends))?;
        }
        map.end()
    }
}

impl<'de, L: SavedLocator<Location: Deserialize<'de>>> Deserialize<'de> for LocatedDiagram<L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let visitor = DiagramVisitor::<Vec<(L::Location, Option<L::Location>)>>(PhantomData);
        let (diagram, mut saved) = deserializer.deserialize_map(visitor)?;
        let mut locations = Vec::new();
        for (dimension, bars) in diagram.dimensions().enumerate() {
            let dies = bars.iter().map(|bar| bar.death.is_finite());
            let ends = saved.remove(&dimension);
            let ends = ends.filter(|ends| ends.iter().map(|(_, death)| death.is_some()).eq(dies));
            let ends = ends.ok_or_else(|| {
                de::Error::custom(format_args!(
                    "\"h{dimension}_locations\" must locate each end of each bar of H{dimension}"
                ))
            })?;
            locations.push(ends.into_iter().map(|(a, b)| [a, b.unwrap_or(a)]).collect());
        }
        let (cells, locator) = L::restore(locations)
            .ok_or_else(|| de::Error::custom("the locations lie beyond the largest input"))?;
        Self::from_parts(diagram, cells, locator).map_err(de::Error::custom)
    }
}

/// Reads a diagram, and each dimension's locations as a `V`.
struct DiagramVisitor<V>(PhantomData<V>);

impl<'de, V: Deserialize<'de>> Visitor<'de> for DiagramVisitor<V> {
    type Value = (Diagram, BTreeMap<usize, V>);

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a persistence diagram, with its bars under \"h0\", \"h1\" and so on")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut direction, mut max_scale) = (None, None);
        let mut saved = BTreeMap::<usize, Vec<SavedBar>>::new();
        let mut locations = BTreeMap::new();
        while let Some(key) = map.next_key::<String>()? {
            let dimension = |suffix| key.strip_prefix('h')?.strip_suffix(suffix)?.parse().ok();
            if let Some(dimension) = dimension("_locations") {
                locations.insert(dimension, map.next_value()?);
                continue;
            }
            match (key.as_str(), dimension("")) {
                ("format", _) => match map.next_value()? {
                    FORMAT => {}
                    other => {
                        return Err(de::Error::custom(format_args!(
                            "it has format {other}, and this release reads format {FORMAT}"
                        )));
                    }
                },
                ("direction", _) => direction = Some(map.next_value()?),
                ("max_scale", _) => max_scale = map.next_value()?,
                (_, Some(dimension)) => drop(saved.insert(dimension, map.next_value()?)),
                (_, None) => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        let format_error =
            |dimension| de::Error::custom(format_args!("\"h{dimension}\" is missing"));
        let is_bare = saved.is_empty() && direction.is_none();
        if let Some(gap) = (0..saved.len().max(is_bare.into())).find(|k| !saved.contains_key(k)) {
            return Err(format_error(gap));
        }

        let falls = |(birth, death): &SavedBar| death.as_ref().is_some_and(|end| end.0 < birth.0);
        let direction = direction.unwrap_or_else(|| {
            if saved.values().flatten().any(falls) { Direction::Falling } else { Direction::Rising }
        });
        let restore = |(birth, death): SavedBar| {
            Interval::new(birth.0, death.map_or(direction.never(), |end| end.0))
        };
        let bars = saved.into_values().map(|bars| bars.into_iter().map(restore).collect());
        Diagram::new(direction, bars.collect())
            .and_then(|diagram| diagram.with_max_scale(max_scale.unwrap_or(f64::INFINITY)))
            .map(|diagram| (diagram, locations))
            .map_err(de::Error::custom)
    }
}
