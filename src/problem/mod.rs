//! A problem: read from JSON, checked, and compiled into one expression graph with a geometry.

mod coefficients;
mod condition;
mod divergence;
mod domain;
mod initial;
mod jumps;
mod level;
mod operator;
mod posedness;
mod program;
mod query;
mod region;
mod seams;
mod site;
mod spec;
mod walls;

pub use coefficients::{Coefficients, Local, anchored};
pub use condition::{Condition, Selector};
pub use divergence::DivergenceForm;
pub use domain::Domain;
pub use operator::{Input, Linearization, Operator};
pub use program::{Program, Surface};
pub use query::Unknowns;
pub use region::{Piece, Region};
pub use seams::{Seams, crossings, zones};
pub use site::Site;
pub use spec::*;
pub use walls::Wall;

use crate::error::{ProblemError, Result, require};
use crate::field::{Field, FieldKind};
use crate::formula::{Binary, Columns, Graph, Id, Jet, Node, Scope, Uses};
use crate::sampling::Point;
use crate::{json, limits};
use serde_json::Value;
use std::cell::{OnceCell, RefCell, RefMut};
use std::rc::Rc;

/// An equation, in the interior or on a boundary.
#[derive(Clone, Debug)]
pub struct Statement {
    pub path: String,
    pub text: String,
    /// The left side minus the right, with any manufactured source, and with its derivatives not yet expanded.
    pub residual: Id,
}

/// A problem that has been read and checked. Make one with [`Self::from_json`].
#[derive(Debug)]
pub struct Problem {
    /// The JSON as it was given, with its format number filled in.
    pub source: Value,
    pub domain: Domain,
    pub region: Region,
    pub unknowns: Vec<String>,
    pub equations: Vec<Statement>,
    pub conditions: Vec<Condition>,
    /// For each unknown, its formula if one is given.
    pub exact: Vec<Option<Id>>,
    pub is_manufactured: bool,
    pub fields: Rc<[Field]>,
    pub field_names: Vec<String>,
    /// The graph only ever grows, so solvers add to it through a shared problem.
    scope: RefCell<Scope>,
    probes: OnceCell<Vec<(Piece, Vec<Point>)>>,
}

fn at_most(count: usize, limit: usize, path: &str) -> Result<()> {
    require!(count <= limit, path, "There are {count} entries here, and the limit is {limit}.");
    Ok(())
}

impl Problem {
    /// Reads the format of `docs/problems.md`.
    pub fn from_json(text: &str) -> Result<Self> {
        Self::new(json::parse(text, "problem")?)
    }

    /// Checks only that `source` has a problem's keys, with the right kinds of value.
    pub fn outline(source: &Value) -> Result<ProblemSpec> {
        // A newer format may have keys that this version lacks, so the number is read first.
        let format = source.get("format").and_then(Value::as_f64).unwrap_or(FORMAT.into());
        require!(
            format <= FORMAT.into(),
            "format",
            "Format {format} needs a newer pinnlab. This one reads format {FORMAT}."
        );
        require!(format >= 1.0, "format", "Formats start at 1, and this is {format}.");
        json::read(source, "problem")
    }

    pub fn new(mut source: Value) -> Result<Self> {
        let spec = Self::outline(&source)?;
        source["format"] = FORMAT.into();
        let mut scope = declare(&spec)?;
        let domain = spec.domain.build(&mut scope)?;
        let fields = spec
            .fields
            .iter()
            .flatten()
            .map(|(name, field)| field.build(&mut scope, domain.ranges, &format!("fields.{name}")));
        let fields: Rc<[Field]> = fields.collect::<Result<_>>()?;
        let test = read_region(&spec, &mut scope)?;
        let mut problem = Self {
            source,
            region: Region::new(&mut scope.graph, &fields, &domain, test),
            domain,
            unknowns: spec.unknowns.clone(),
            equations: Vec::new(),
            conditions: Vec::new(),
            exact: read_exact(&spec, &mut scope)?,
            is_manufactured: spec.manufactured == Some(true),
            fields,
            field_names: spec.fields.iter().flatten().map(|(name, _)| name.clone()).collect(),
            scope: RefCell::new(scope),
            probes: OnceCell::new(),
        };
        for (index, text) in spec.equations.iter().enumerate() {
            let equation = problem.statement(text, format!("equations[{index}]"))?;
            problem.scope.borrow().require_no_normal(equation.residual, &equation.path)?;
            problem.equations.push(equation);
        }
        for (index, condition) in spec.conditions.iter().flatten().enumerate() {
            let conditions = problem.read_condition(condition, &format!("conditions[{index}]"))?;
            problem.conditions.extend(conditions);
            at_most(problem.conditions.len(), limits::CONDITIONS, "conditions")?;
        }
        Ok(problem)
    }

    fn statement(&self, text: &str, path: String) -> Result<Statement> {
        let scope = &mut *self.scope.borrow_mut();
        let mut residual = scope.equation(text, &path)?;
        let expanded = scope.expand(residual, &path)?;
        require!(
            scope.graph.uses(expanded, Uses::UNKNOWN),
            path,
            "\"{text}\" contains no unknown, so it says nothing about the solution."
        );
        if self.is_manufactured {
            let source = scope.graph.substitute(residual, &self.exact.iter().flatten().copied().collect::<Vec<_>>());
            residual = scope.graph.subtract(residual, source);
            scope.expand(residual, &path)?;
        }
        Ok(Statement { path, text: text.into(), residual })
    }

    pub fn graph(&self) -> RefMut<'_, Graph> {
        RefMut::map(self.scope.borrow_mut(), |scope| &mut scope.graph)
    }

    pub fn program(&self, roots: &[Id]) -> Program {
        Program::new(&mut self.graph(), &self.fields, roots)
    }

    /// The derivatives of each of `roots` along x, y and z.
    pub fn gradients(&self, roots: &[Id]) -> Program {
        let slopes = roots.iter().flat_map(|&root| [0, 1, 2].map(|axis| self.graph().differentiate(root, axis)));
        self.program(&slopes.collect::<Vec<_>>())
    }

    /// The formulas that are 0 on the region's cuts, and their gradients, if it has any.
    pub fn cut_programs(&self) -> Option<(Program, Program)> {
        let cuts = level::Level::comparisons(&mut self.graph(), self.region.formula);
        (!cuts.is_empty()).then(|| (self.program(&cuts), self.gradients(&cuts)))
    }

    /// The fields that `roots` read.
    pub fn fields_under(&self, roots: &[Id]) -> Vec<usize> {
        let graph = self.graph();
        let field = |id| if let Node::Field(index, _) = graph.node(id) { Some(index) } else { None };
        graph.reach(roots).into_iter().filter_map(field).collect()
    }

    /// The least correlation length along `axis` among the random fields that `roots` read, or infinity.
    pub fn shortest_length(&self, roots: &[Id], axis: usize) -> f64 {
        let length = |index: usize| match &self.fields[index] {
            Field::Logarithm(sum) if sum.law.variance > 0.0 => sum.law.lengths[axis],
            _ => f64::INFINITY,
        };
        self.fields_under(roots).into_iter().map(length).fold(f64::INFINITY, f64::min)
    }

    /// The first unknown's derivative along each axis.
    pub fn slopes(&self) -> Vec<Jet> {
        self.domain.axes.iter().map(|&axis| Jet::value(0).along(axis)).collect()
    }

    /// Each unknown of `surface` at `points`.
    pub fn unknowns_at(&self, surface: &dyn Surface, points: &[Point]) -> Columns {
        surface.jets(&(0..self.unknowns.len()).map(Jet::value).collect::<Vec<_>>(), points.into())
    }
}

fn declare(spec: &ProblemSpec) -> Result<Scope> {
    let axes: Vec<usize> = spec.domain.axes().into_iter().map(|(axis, _)| axis).collect();
    require!(!axes.is_empty(), "domain", "The domain has no axis. Add one, such as \"x\": [0, 1].");
    let (unknowns, equations) = (spec.unknowns.len(), spec.equations.len());
    require!(unknowns > 0, "unknowns", "Name at least one unknown, such as [\"u\"].");
    at_most(unknowns, limits::UNKNOWNS, "unknowns")?;
    require!(equations == unknowns, "equations", "Give one equation per unknown: {unknowns}, not {equations}.");
    let fields: Vec<_> =
        spec.fields.iter().flatten().map(|(name, own)| (name.as_str(), own.kind != FieldKind::Grid)).collect();
    let definitions: Vec<_> = spec.define.iter().flatten().map(|(name, value)| (name.as_str(), value.text())).collect();
    at_most(fields.len(), limits::FIELDS, "fields")?;
    at_most(definitions.len(), limits::DEFINITIONS, "define")?;
    Scope::new(axes, &spec.unknowns, &fields, &definitions)
}

fn read_region(spec: &ProblemSpec, scope: &mut Scope) -> Result<Id> {
    let mut all = Graph::ONE;
    for (text, path) in spec.region.iter().flat_map(|tests| tests.entries("region")) {
        let test = scope.test(text, &path)?;
        scope.require_known(test, &path)?;
        require!(!scope.graph.uses(test, Uses::TIME), path, "A region is fixed in space, so it cannot use t.");
        all = scope.graph.binary(Binary::And, all, test);
        at_most(level::Level::comparisons(&mut scope.graph, all).len(), limits::REGION_TESTS, "region")?;
    }
    Ok(all)
}

fn read_exact(spec: &ProblemSpec, scope: &mut Scope) -> Result<Vec<Option<Id>>> {
    let mut exact = vec![None; spec.unknowns.len()];
    for (name, formula) in spec.exact.iter().flatten() {
        let path = format!("exact.{name}");
        let Some(index) = spec.unknowns.iter().position(|unknown| unknown == name) else {
            return Err(ProblemError::new(
                path,
                format!("{name} is not an unknown. They are: {}.", spec.unknowns.join(", ")),
            ));
        };
        let root = scope.formula(&formula.text(), &path)?;
        exact[index] = Some(scope.require_known(root, &path)?);
    }
    if let (Some(true), Some(index)) = (spec.manufactured, exact.iter().position(Option::is_none)) {
        let message =
            format!("\"manufactured\" derives sources from \"exact\". Add a formula for {}.", spec.unknowns[index]);
        return Err(ProblemError::new("exact", message));
    }
    Ok(exact)
}
