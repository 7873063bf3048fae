//! A diagram as JSON, and as one row for each bar.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use tda_core::Diagram;
use tda_io::Content;

use super::filtration::{Computed, Engine, Pair};
use super::summaries::Values;
use crate::output::{Cell, Record};

pub(super) struct DiagramRecord<'a> {
    pub(super) computed: Computed,
    pub(super) summaries: Values<'a>,
}

pub(super) fn columns(engine: &Engine) -> Vec<String> {
    let mut columns = vec!["dimension", "birth", "death", "lifespan"];
    if engine.locates() {
        columns.extend(match engine.content() {
            Content::Image => ["birth_row", "birth_col", "death_row", "death_col"],
            _ => ["birth_from", "birth_to", "death_from", "death_to"],
        });
    }
    columns.extend(engine.finds_cycles().then_some("cycle"));
    columns.into_iter().map(str::to_owned).collect()
}

impl Serialize for DiagramRecord<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            #[serde(flatten)]
            diagram: &'a Diagram,
            #[serde(flatten)]
            locations: BTreeMap<String, &'a Vec<(Pair, Option<Pair>)>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            h1_cycles: &'a Option<Vec<serde_json::Value>>,
            #[serde(flatten)]
            summaries: &'a Values<'a>,
        }
        let Computed { diagram, locations, cycles } = &self.computed;
        let named = |(dimension, places)| (format!("h{dimension}_locations"), places);
        let locations = locations.iter().enumerate().map(named).collect();
        Fields { diagram, locations, h1_cycles: cycles, summaries: &self.summaries }
            .serialize(serializer)
    }
}

impl Record for DiagramRecord<'_> {
    /// The summaries if there are any, and otherwise the bars, longest first in each dimension.
    fn rows(&self) -> Vec<Vec<Cell>> {
        if let Some(row) = self.summaries.row() {
            return vec![row];
        }
        let Computed { diagram, locations, cycles } = &self.computed;
        let mut rows = Vec::new();
        for (dimension, bars) in diagram.dimensions().enumerate() {
            let mut order = Vec::from_iter(bars.iter().enumerate());
            order.sort_by(|(_, a), (_, b)| {
                b.lifespan().total_cmp(&a.lifespan()).then_with(|| a.total_cmp(b))
            });
            rows.extend(order.into_iter().map(|(place, bar)| {
                let mut row = vec![
                    dimension.into(),
                    bar.birth.into(),
                    bar.death.into(),
                    bar.lifespan().into(),
                ];
                if let Some(&(birth, death)) = locations.get(dimension).map(|all| &all[place]) {
                    let (first, second) = death.unzip();
                    row.extend([birth.0.into(), birth.1.into(), first.into(), second.into()]);
                }
                if let (1, Some(cycles)) = (dimension, cycles) {
                    row.push(cycles[place].to_string().into());
                }
                row
            }));
        }
        rows
    }
}
