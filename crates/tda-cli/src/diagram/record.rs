//! A diagram as JSON, and as one row for each bar.

use std::cmp::Reverse;

use serde::Serialize;
use tda_core::Interval;
use tda_filtrations::annotated::{AnnotatedDiagram, Annotations};
use tda_io::Content;

use super::engine::Engine;
use super::summaries::Values;
use crate::output::{Cell, Record};

#[derive(Serialize)]
pub(super) struct DiagramRecord<'a> {
    #[serde(flatten)]
    pub(super) annotated: AnnotatedDiagram,
    #[serde(flatten)]
    pub(super) summaries: Values<'a>,
}

pub(super) fn columns(engine: &Engine) -> Vec<String> {
    let mut columns = vec!["dimension", "birth", "death", "lifespan"];
    if engine.locates() {
        columns.extend(match engine.content() {
            _ if engine.args.volume => {
                &["birth_plane", "birth_row", "birth_col", "death_plane", "death_row", "death_col"]
                    [..]
            }
            Content::Image => &["birth_row", "birth_col", "death_row", "death_col"],
            _ => &["birth_from", "birth_to", "death_from", "death_to"],
        });
    }
    columns.extend(engine.args.cycles.then_some("cycle"));
    columns.into_iter().map(str::to_owned).collect()
}

impl Record for DiagramRecord<'_> {
    /// The summaries if there are any, and otherwise the bars, longest first in each dimension.
    fn rows(&self) -> impl IntoIterator<Item = Vec<Cell>> {
        let summary = self.summaries.row();
        let AnnotatedDiagram { diagram, annotations } = &self.annotated;
        let Annotations { locations, cycles } = annotations;
        let shown = if summary.is_some() { 0 } else { usize::MAX };
        let dimensions = diagram.dimensions().take(shown).enumerate();
        let bars = dimensions.flat_map(move |(dimension, bars)| {
            longest_first(bars).into_iter().map(move |(index, bar)| {
                let mut row = vec![
                    dimension.into(),
                    bar.birth.into(),
                    bar.death.into(),
                    bar.lifespan().into(),
                ];
                if let Some(&(birth, death)) = locations.get(dimension).map(|all| &all[index]) {
                    let axes = birth.numbers().len();
                    row.extend(birth.numbers().iter().map(|&number| number.into()));
                    row.extend((0..axes).map(|axis| death.map(|end| end.numbers()[axis]).into()));
                }
                if let Some(cycles) = dimension.checked_sub(1).and_then(|k| cycles.get(k)) {
                    row.push(serde_json::to_string(&cycles[index]).ok().into());
                }
                row
            })
        });
        summary.into_iter().chain(bars)
    }
}

/// Copies of the bars with their indices, so that printing reads memory in order.
fn longest_first(bars: &[Interval]) -> Vec<(usize, Interval)> {
    let mut order = Vec::from_iter(bars.iter().copied().enumerate());
    // Lifespans are not negative, so their bits are in the same order.
    let key = |(_, bar): &(usize, Interval)| Reverse(bar.lifespan().to_bits());
    order.sort_unstable_by_key(key);
    for equal in order.chunk_by_mut(|a, b| key(a) == key(b)) {
        equal.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
    }
    order
}
