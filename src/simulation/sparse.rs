//! A symmetric positive definite system, assembled from elements and solved by sparse Cholesky.
//! Its pattern never changes, so the ordering and the symbolic factorisation are found once.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, LltRef, SymbolicCholesky, SymmetricOrdering,
    factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMat};
use faer::{Conj, MatMut, Par, Side};

/// With `N` unknowns per element.
pub(super) struct System<const N: usize> {
    /// Of the upper triangle.
    pattern: SymbolicSparseColMat<u32>,
    values: Vec<f64>,
    unknowns: Vec<[usize; N]>,
    /// Where each entry of each element's matrix lies among the values.
    slots: Vec<[[u32; N]; N]>,
    symbolic: SymbolicCholesky<u32>,
    factor: Vec<f64>,
    scratch: MemBuffer,
}

impl<const N: usize> System<N> {
    /// For `size` unknowns, of which each element couples those listed.
    pub fn new(size: usize, unknowns: Vec<[usize; N]>) -> Self {
        let mut columns = vec![Vec::new(); size];
        for element in &unknowns {
            for &column in element {
                let above = element.iter().filter(|&&row| row <= column);
                columns[column].extend(above.map(|&row| row as u32));
            }
        }
        let mut starts = vec![0];
        for (index, column) in columns.iter_mut().enumerate() {
            column.sort_unstable();
            column.dedup();
            starts.push(starts[index] + column.len() as u32);
        }
        let slot = |a: usize, b: usize| {
            let (row, column) = (a.min(b) as u32, a.max(b));
            starts[column] + columns[column].partition_point(|&other| other < row) as u32
        };
        let slots = unknowns.iter().map(|all| all.map(|a| all.map(|b| slot(a, b)))).collect();
        let pattern = SymbolicSparseColMat::new_checked(size, size, starts, None, columns.concat());
        let symbolic = factorize_symbolic_cholesky(
            pattern.as_ref(),
            Side::Upper,
            SymmetricOrdering::Amd,
            // Dense blocks pay from the default mesh up, sooner than faer expects.
            CholeskySymbolicParams {
                supernodal_flop_ratio_threshold: SupernodalThreshold::FORCE_SUPERNODAL,
                ..Default::default()
            },
        )
        .expect("the limit on elements keeps the factor small");
        let scratch = symbolic
            .factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default())
            .or(symbolic.solve_in_place_scratch::<f64>(1, Par::Seq));
        Self {
            values: vec![0.0; pattern.row_idx().len()],
            factor: vec![0.0; symbolic.len_val()],
            scratch: MemBuffer::new(scratch),
            pattern,
            unknowns,
            slots,
            symbolic,
        }
    }

    /// Sets the matrix to zero.
    pub fn clear(&mut self) {
        self.values.fill(0.0);
    }

    /// Adds an element's symmetric matrix, except where it couples an unknown that is `fixed`.
    pub fn add(&mut self, element: usize, matrix: &[[f64; N]; N], fixed: impl Fn(usize) -> bool) {
        let fixed = self.unknowns[element].map(fixed);
        for (row, slots) in self.slots[element].iter().enumerate() {
            for column in 0..=row {
                if row == column || !(fixed[row] || fixed[column]) {
                    self.values[slots[column] as usize] += matrix[row][column];
                }
            }
        }
    }

    /// Adds to one entry of the diagonal.
    pub fn add_diagonal(&mut self, unknown: usize, value: f64) {
        self.values[self.pattern.col_ptr()[unknown + 1] as usize - 1] += value;
    }

    /// Factorises the matrix, unless it is not positive definite.
    pub fn factorise(&mut self) -> Option<()> {
        let factorised = self.symbolic.factorize_numeric_llt(
            &mut self.factor,
            SparseColMatRef::new(self.pattern.as_ref(), &self.values),
            Side::Upper,
            Default::default(),
            Par::Seq,
            MemStack::new(&mut self.scratch),
            Default::default(),
        );
        factorised.ok().map(drop)
    }

    /// Replaces a right-hand side by the solution, with the last factorisation.
    pub fn solve(&mut self, right_side: &mut [f64]) {
        let size = right_side.len();
        LltRef::new(&self.symbolic, &self.factor).solve_in_place_with_conj(
            Conj::No,
            MatMut::from_column_major_slice_mut(right_side, size, 1),
            Par::Seq,
            MemStack::new(&mut self.scratch),
        );
    }
}
