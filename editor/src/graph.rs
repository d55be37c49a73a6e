//! Lays out a tree as a statechart: a box for each state inside its parent's box, and an arrow for
//! each transition. Nothing of the layout is stored.
//!
//! Each family of siblings is laid out by itself, from the leaves up. A transition takes part in
//! the layout of the family in which the ways to its two ends part.

use crate::outline::is_enabled;
use crate::states::{name_of, path_of};
use crate::{Address, File};
use dagre::graph::GraphOptions;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir, Ranker};
use serde::Serialize;
use std::collections::HashMap;

/// Lengths suit a font of 14 pixels.
const LETTER: f64 = 8.0;
const LINE: f64 = 20.0;
const PADDING: f64 = 14.0;
const MAX_LETTERS: usize = 30;
/// A family with more states and arrows is set in a grid, because layers would take too long.
const MAX_LAYERED: usize = 120;

type Point = [f64; 2];

#[derive(Debug, Clone, Default, Serialize)]
pub struct Graph {
    /// Parents come before their children, and the root is first.
    pub boxes: Vec<StateBox>,
    pub arrows: Vec<Arrow>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct StateBox {
    pub at: Address,
    pub path: String,
    /// The name, the tasks, and the transitions that have no arrow.
    pub lines: Vec<String>,
    pub enabled: bool,
    pub position: Point,
    pub size: Point,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Arrow {
    pub at: Address,
    pub label: String,
    pub label_centre: Point,
    pub points: Vec<Point>,
    /// The indexes of the boxes at the two ends.
    pub from: usize,
    pub to: usize,
}

/// Cuts the middle, because conditions that begin alike often differ at the end.
fn shortened(text: &str) -> String {
    let mut letters: Vec<_> = text.chars().collect();
    if letters.len() > MAX_LETTERS {
        letters.splice(MAX_LETTERS / 3..letters.len() - 2 * MAX_LETTERS / 3, ['…']);
    }
    letters.into_iter().collect()
}

fn width(text: &str) -> f64 {
    text.chars().map(|it| if it.len_utf8() > 2 { 2.0 * LETTER } else { LETTER }).sum()
}

fn add(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1]]
}

impl StateBox {
    fn centre(&self) -> Point {
        add(self.position, self.size.map(|it| it / 2.0))
    }

    /// The point of the box's outline that is nearest to a point outside it.
    fn nearest(&self, point: Point) -> Point {
        [0, 1].map(|axis| {
            point[axis].clamp(self.position[axis], self.position[axis] + self.size[axis])
        })
    }
}

#[derive(Default)]
struct Family {
    children: Vec<usize>,
    /// Each arrow, with the two children that hold its ends.
    arrows: Vec<(usize, usize, usize)>,
    /// The way from the root to the parent.
    lineage: Vec<usize>,
}

impl File<'_> {
    pub fn graph(&self) -> Graph {
        let (document, children) = (&self.document, self.document.children());
        let (mut graph, mut families) = (Graph::default(), Vec::<Family>::new());
        let mut waiting = vec![(document.states().len(), None::<usize>)];
        while let Some((index, parent)) = waiting.pop() {
            let at = parent.map_or_else(|| document.root(), |_| document.state_list().index(index));
            let (node, own) = (document.node(&at), graph.boxes.len());
            let path = node.map_or("", path_of);
            let mut lines = vec![shortened(if parent.is_some() { name_of(path) } else { "Root" })];
            let tasks =
                node.map_or(&[][..], |it| it.items_of("tasks")).iter().filter(|it| is_enabled(it));
            let link = node.and_then(|it| it.text_of("link").or(it.text_of("asset")));
            lines.extend(tasks.filter_map(|it| it.text_of("task")).chain(link).map(shortened));
            let enabled = node.is_none_or(is_enabled);
            graph.boxes.push(StateBox {
                at,
                path: path.into(),
                lines,
                enabled,
                ..StateBox::default()
            });
            let mut lineage = parent.map_or(Vec::new(), |it| families[it].lineage.clone());
            lineage.push(own);
            families.push(Family { lineage, ..Family::default() });
            parent.inspect(|&parent| families[parent].children.push(own));
            waiting.extend(children[index].iter().rev().map(|&child| (child, Some(own))));
        }
        self.add_arrows(&mut graph, &mut families);
        for (parent, family) in families.iter().enumerate().rev() {
            graph.lay_out(parent, family);
        }
        graph.place(&families);
        graph
    }

    fn add_arrows(&self, graph: &mut Graph, families: &mut [Family]) {
        let paths = graph.boxes.iter().map(|it| it.path.clone()).enumerate();
        let by_path: HashMap<_, _> = paths.map(|(at, path)| (path, at)).collect();
        for from in 0..graph.boxes.len() {
            let at = graph.boxes[from].at.clone();
            let next = families[from].lineage.iter().rev().nth(1).and_then(|&parent| {
                let siblings = &families[parent].children;
                siblings.get(siblings.partition_point(|&it| it <= from)).copied()
            });
            let list = self.document.child(&at, "transitions");
            let transitions = self.document.node(&list).map_or(&[][..], |it| it.items()).iter();
            for (index, transition) in transitions.enumerate().filter(|(_, it)| is_enabled(it)) {
                let (target, label) =
                    (transition.text_of("to").unwrap_or("?"), self.trigger(transition));
                let to = if target == "@next" { next } else { by_path.get(target).copied() };
                let arrow = to.map(|to| Arrow {
                    at: list.index(index),
                    label: shortened(&label),
                    from,
                    to,
                    ..Arrow::default()
                });
                if arrow.and_then(|it| graph.add_arrow(it, families)).is_none() {
                    graph.boxes[from].lines.push(format!(
                        "{} → {}",
                        shortened(&label),
                        shortened(target)
                    ));
                }
            }
            let select = self.document.node(&at).and_then(|it| it.text_of("select"));
            if select.is_some_and(|it| it.eq_ignore_ascii_case("sequence")) {
                for pair in families[from].children.clone().windows(2) {
                    let arrow =
                        Arrow { at: at.clone(), from: pair[0], to: pair[1], ..Arrow::default() };
                    graph.add_arrow(arrow, families);
                }
            }
        }
    }
}

impl Graph {
    /// Returns `None` if one end of the arrow holds the other end.
    fn add_arrow(&mut self, arrow: Arrow, families: &mut [Family]) -> Option<()> {
        let (from, to) = (&families[arrow.from].lineage, &families[arrow.to].lineage);
        let fork = from.iter().zip(to).position(|(a, b)| a != b)?;
        let (parent, ends) = (from[fork - 1], (self.arrows.len(), from[fork], to[fork]));
        families[parent].arrows.push(ends);
        self.arrows.push(arrow);
        Some(())
    }

    /// Sizes a box, and places its children and their arrows relative to it.
    fn lay_out(&mut self, parent: usize, family: &Family) {
        if family.arrows.is_empty() || family.children.len() + family.arrows.len() > MAX_LAYERED {
            self.lay_out_grid(family);
        } else {
            self.lay_out_layers(family);
        }
        let lines = &self.boxes[parent].lines;
        let header = lines.len() as f64 * LINE + PADDING;
        let mut size =
            [lines.iter().map(|it| width(it)).fold(5.0 * LETTER, f64::max) + 2.0 * PADDING, header];
        let mut shift = |point: &mut Point, extent: Point| {
            *point = add(*point, [PADDING, header]);
            size = [0, 1].map(|axis| size[axis].max(point[axis] + extent[axis] + PADDING));
        };
        for &child in &family.children {
            let child = &mut self.boxes[child];
            shift(&mut child.position, child.size);
        }
        for &(arrow, ..) in &family.arrows {
            let arrow = &mut self.arrows[arrow];
            arrow.points.iter_mut().for_each(|point| shift(point, [0.0; 2]));
            shift(&mut arrow.label_centre, [width(&arrow.label) / 2.0, LINE / 2.0]);
        }
        self.boxes[parent].size = size;
    }

    fn lay_out_grid(&mut self, family: &Family) {
        let columns =
            if family.children.len() <= 3 { 3 } else { family.children.len().isqrt() + 1 };
        let gap = if family.arrows.is_empty() { PADDING } else { 5.0 * PADDING };
        let mut top = 0.0;
        for row in family.children.chunks(columns) {
            let (mut left, mut height) = (0.0, 0.0_f64);
            for &child in row {
                let child = &mut self.boxes[child];
                child.position = [left, top];
                (left, height) = (left + child.size[0] + gap, height.max(child.size[1]));
            }
            top += height + gap;
        }
        for &(arrow, from, to) in &family.arrows {
            let (from, to) = (&self.boxes[from], &self.boxes[to]);
            let ends = [from.nearest(to.centre()), to.nearest(from.centre())];
            self.arrows[arrow].label_centre = add(ends[0], ends[1]).map(|it| it / 2.0);
            self.arrows[arrow].points = ends.into();
        }
    }

    fn lay_out_layers(&mut self, family: &Family) {
        let options = GraphOptions { directed: true, multigraph: true, compound: false };
        let mut layers = dagre::graph::Graph::<NodeLabel, EdgeLabel>::with_options(options);
        for &child in &family.children {
            let [width, height] = self.boxes[child].size;
            layers.set_node(
                child.to_string(),
                Some(NodeLabel { width, height, ..NodeLabel::default() }),
            );
        }
        for &(arrow, from, to) in &family.arrows {
            let (width, labelpos) =
                (width(&self.arrows[arrow].label), dagre::layout::types::LabelPos::Center);
            let label = EdgeLabel { width, height: LINE, labelpos, ..EdgeLabel::default() };
            layers.set_edge(
                from.to_string(),
                to.to_string(),
                Some(label),
                Some(&arrow.to_string()),
            );
        }
        let options = LayoutOptions {
            rankdir: RankDir::TB,
            ranker: Ranker::TightTree,
            nodesep: 2.0 * PADDING,
            ranksep: 3.0 * PADDING,
            tie_keep_first: true,
            ..LayoutOptions::default()
        };
        dagre::layout(&mut layers, Some(options));
        let point = |x: Option<f64>, y: Option<f64>| [x, y].map(Option::unwrap_or_default);
        for &child in &family.children {
            let centre =
                layers.node(&child.to_string()).map(|it| point(it.x, it.y)).unwrap_or_default();
            self.boxes[child].position = add(centre, self.boxes[child].size.map(|it| -it / 2.0));
        }
        for &(arrow, from, to) in &family.arrows {
            if let Some(edge) =
                layers.edge(&from.to_string(), &to.to_string(), Some(&arrow.to_string()))
            {
                let arrow = &mut self.arrows[arrow];
                arrow.points = edge.points.iter().map(|it| [it.x, it.y]).collect();
                let middle = arrow.points.get(arrow.points.len() / 2).copied().unwrap_or_default();
                arrow.label_centre = if edge.x.is_some() { point(edge.x, edge.y) } else { middle };
            }
        }
    }

    /// Makes all positions absolute, and continues each arrow to the boxes at its real ends.
    fn place(&mut self, families: &[Family]) {
        for (parent, family) in families.iter().enumerate() {
            for &child in &family.children {
                self.boxes[child].position =
                    add(self.boxes[child].position, self.boxes[parent].position);
            }
        }
        for (parent, family) in families.iter().enumerate() {
            let origin = self.boxes[parent].position;
            for &(arrow, from, to) in &family.arrows {
                let arrow = &mut self.arrows[arrow];
                arrow.label_centre = add(arrow.label_centre, origin);
                arrow.points.iter_mut().for_each(|point| *point = add(*point, origin));
                if let Some(&first) = arrow.points.first().filter(|_| from != arrow.from) {
                    arrow.points.insert(0, self.boxes[arrow.from].nearest(first));
                }
                if let Some(&last) = arrow.points.last().filter(|_| to != arrow.to) {
                    arrow.points.push(self.boxes[arrow.to].nearest(last));
                }
            }
        }
    }
}
