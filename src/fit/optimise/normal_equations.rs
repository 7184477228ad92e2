//! The linear algebra of one Levenberg-Marquardt step, in memory that is kept between steps. For a
//! network, faulting in fresh matrices took as long as multiplying them.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Col, ColRef, Mat, MatRef, Par};

/// For residuals r and their Jacobian J.
pub struct NormalEquations {
    /// The lower triangle of JᵀJ.
    gram: Mat<f64>,
    /// Jᵀr.
    pub(super) gradient: Col<f64>,
    /// Room for J.
    jacobian: Vec<f64>,
}

impl NormalEquations {
    pub(super) fn new(parameters: usize) -> Self {
        let (gram, gradient) = (Mat::zeros(parameters, parameters), Col::zeros(parameters));
        Self { gram, gradient, jacobian: Vec::new() }
    }

    /// `fill` writes J with the shape `[parameters][rows]` and returns r. Rows past the end of r
    /// are padding.
    pub fn set(&mut self, rows: usize, fill: impl FnOnce(&mut [f64]) -> Vec<f64>) {
        let parameters = self.gram.nrows();
        self.jacobian.resize(rows * parameters, 0.0);
        let residuals = fill(&mut self.jacobian);
        let jacobian = MatRef::from_column_major_slice(&self.jacobian, rows, parameters)
            .subrows(0, residuals.len());
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        let (gram, transpose) = (&mut self.gram, jacobian.transpose());
        triangular::matmul(
            gram,
            lower,
            Accum::Replace,
            transpose,
            full,
            jacobian,
            full,
            1.0,
            Par::Seq,
        );
        self.gradient = transpose * ColRef::from_slice(&residuals);
    }

    /// As [`set`](Self::set), from the `entry` of J for each residual and parameter.
    pub fn set_entries(&mut self, residuals: Vec<f64>, entry: impl Fn(usize, usize) -> f64) {
        let rows = residuals.len();
        self.set(rows, |jacobian| {
            for (parameter, column) in jacobian.chunks_mut(rows).enumerate() {
                column
                    .iter_mut()
                    .enumerate()
                    .for_each(|(row, value)| *value = entry(row, parameter));
            }
            residuals
        });
    }

    /// Takes in the equations of further residuals.
    pub(super) fn add(&mut self, other: &Self) {
        self.gram += &other.gram;
        self.gradient += &other.gradient;
    }
}

/// The Cholesky factor L of JᵀJ plus a diagonal.
pub(super) struct Factor {
    lower: Mat<f64>,
    inverse: Mat<f64>,
    scratch: MemBuffer,
}

impl Factor {
    pub fn new(size: usize) -> Self {
        let scratch = cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default());
        Self {
            lower: Mat::zeros(size, size),
            inverse: Mat::new(),
            scratch: MemBuffer::new(scratch),
        }
    }

    /// `None` if the sum is not positive definite.
    fn of(&mut self, equations: &NormalEquations, diagonal: impl Fn(usize) -> f64) -> Option<()> {
        self.lower.copy_from_triangular_lower(&equations.gram);
        (0..self.lower.nrows()).for_each(|i| self.lower[(i, i)] += diagonal(i));
        let (lower, stack) = (self.lower.as_mut(), MemStack::new(&mut self.scratch));
        cholesky_in_place(lower, Default::default(), Par::Seq, stack, Default::default())
            .ok()
            .map(drop)
    }

    /// (JᵀJ + diagonal)⁻¹ `right`.
    pub fn solve(
        &mut self,
        equations: &NormalEquations,
        diagonal: impl Fn(usize) -> f64,
        right: &Col<f64>,
    ) -> Option<Col<f64>> {
        self.of(equations, diagonal)?;
        let mut solution = right.clone();
        self.lower.solve_lower_triangular_in_place(&mut solution);
        self.lower.transpose().solve_upper_triangular_in_place(&mut solution);
        Some(solution)
    }

    /// How many parameters the data determine: their count - decay × trace (JᵀJ + decay)⁻¹.
    pub fn determined_parameters(&mut self, equations: &NormalEquations, decay: f64) -> f64 {
        let count = self.lower.nrows();
        if self.of(equations, |_| decay).is_none() {
            return count as f64;
        }
        self.inverse.resize_with(count, count, |_, _| 0.0);
        invert_lower_triangular(self.inverse.as_mut(), self.lower.as_ref(), Par::Seq);
        (count as f64 - decay * self.inverse.squared_norm_l2()).max(1.0)
    }
}
