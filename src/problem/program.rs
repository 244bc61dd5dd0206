//! Formulas compiled for evaluation at points, with their coordinates, fields and unknowns supplied.

use crate::field::Field;
use crate::formula::{Columns, Graph, Id, Jet, Node, Order, TIME, Tape};
use crate::sampling::Places;
use std::rc::Rc;

/// Anything that gives values to the unknowns.
pub trait Surface {
    /// One column for each of `jets`.
    fn jets(&self, jets: &[Jet], places: Places) -> Columns;
}

/// Unknowns that take the same value everywhere.
impl<F: Fn(Jet) -> f64> Surface for F {
    fn jets(&self, jets: &[Jet], places: Places) -> Columns {
        jets.iter().map(|&jet| vec![self(jet); places.count()]).collect()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    tape: Tape,
    leaves: Vec<Node>,
    fields: Rc<[Field]>,
}

impl Program {
    pub fn new(graph: &mut Graph, fields: &Rc<[Field]>, roots: &[Id]) -> Self {
        let roots: Vec<Id> = roots.iter().map(|&root| graph.expand(root)).collect();
        let tape = Tape::new(graph, &roots, &|_| false);
        Self { leaves: tape.inputs.iter().map(|&id| graph.node(id)).collect(), tape, fields: fields.clone() }
    }

    /// The cost of one scattered point, unknowns aside.
    pub fn work(&self) -> f64 {
        let is_read = |index: usize| !self.orders_of(index).is_empty();
        let fields = self.fields.iter().enumerate().filter(|&(index, _)| is_read(index));
        self.tape.work() + fields.map(|(_, field)| field.work()).sum::<f64>()
    }

    /// The derivatives of one field that are read, each with its place among the leaves.
    fn orders_of(&self, field: usize) -> Vec<(usize, Order)> {
        let order = |(slot, leaf): (usize, &Node)| match *leaf {
            Node::Field(index, order) if index == field => Some((slot, order)),
            _ => None,
        };
        self.leaves.iter().enumerate().filter_map(order).collect()
    }

    /// One column per root, for formulas that read no unknown.
    pub fn at<'a>(&self, places: impl Into<Places<'a>>) -> Columns {
        self.on(&|_| f64::NAN, places)
    }

    /// One column per root, with the unknowns or the earlier solution taken from `surface`.
    pub fn on<'a>(&self, surface: &dyn Surface, places: impl Into<Places<'a>>) -> Columns {
        let places = places.into();
        self.tape.evaluate(places.count(), &self.inputs(surface, places))
    }

    /// The program at fixed places in space, as a function of time. Fields are evaluated only once.
    pub fn over_time(&self, places: Places) -> impl FnMut(f64) -> Columns + use<> {
        let (tape, count, mut inputs) = (self.tape.clone(), places.count(), self.inputs(&|_| f64::NAN, places));
        let clock = self.leaves.iter().position(|&leaf| leaf == Node::Coordinate(TIME));
        move |time| {
            clock.into_iter().for_each(|slot| inputs[slot].fill(time));
            tape.evaluate(count, &inputs)
        }
    }

    fn inputs(&self, surface: &dyn Surface, places: Places) -> Columns {
        let mut inputs = vec![Vec::new(); self.leaves.len()];
        let (mut slots, mut jets) = (Vec::new(), Vec::new());
        for (slot, &leaf) in self.leaves.iter().enumerate() {
            match leaf {
                Node::Coordinate(axis) => inputs[slot] = places.coordinate(axis),
                Node::Normal(axis) => inputs[slot] = places.points().iter().map(|point| point.normal[axis]).collect(),
                Node::Unknown(jet) | Node::Earlier(jet) => {
                    slots.push(slot);
                    jets.push(jet);
                }
                _ => {}
            }
        }
        let mut columns = if jets.is_empty() { Vec::new() } else { surface.jets(&jets, places) };
        for (index, field) in self.fields.iter().enumerate() {
            let (field_slots, orders): (Vec<usize>, Vec<Order>) = self.orders_of(index).into_iter().unzip();
            if !orders.is_empty() {
                slots.extend(field_slots);
                columns.extend(field.columns(&orders, places));
            }
        }
        slots.into_iter().zip(columns).for_each(|(slot, column)| inputs[slot] = column);
        inputs
    }
}
