//! The genetic algorithm of Zhou et al. (2018), which chooses a network's starting weights.

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use rayon::prelude::*;
use serde::Serialize;

use crate::common::{Result, Setting};

/// The algorithm's settings. The defaults are those of Zhou et al. (2018).
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GeneticSettings {
    /// Bits per weight.
    pub gene_bits: u32,
    /// Genes decode to plus or minus this.
    pub weight_range: f64,
    /// Members per generation.
    pub population: usize,
    /// The most generations of one run.
    pub generations: usize,
    /// The share of the population that offspring replace; the best of the rest survive.
    pub generation_gap: f64,
    /// The chance that a pair of parents is crossed, at one point.
    pub crossover: f64,
    /// The chance that a bit flips.
    pub mutation: f64,
    /// The search ends at this mean squared error of the normalised output.
    pub goal: f64,
    /// Runs after the first, each from a fresh population.
    pub restarts: usize,
}

impl Default for GeneticSettings {
    fn default() -> Self {
        Self {
            gene_bits: 20,
            weight_range: 0.5,
            population: 100,
            generations: 100,
            generation_gap: 0.98,
            crossover: 0.7,
            mutation: 0.01,
            goal: 1e-4,
            restarts: 2,
        }
    }
}

impl GeneticSettings {
    /// Refuses values that the algorithm cannot run with.
    pub fn check(&self) -> Result<()> {
        for (setting, value, low, high) in [
            (Setting::GeneBits, f64::from(self.gene_bits), 2.0, 31.0),
            (Setting::WeightRange, self.weight_range, 1e-3, 100.0),
            (Setting::Population, self.population as f64, 2.0, 1e4),
            (Setting::Generations, self.generations as f64, 0.0, 1e5),
            (Setting::GenerationGap, self.generation_gap, 0.01, 1.0),
            (Setting::Crossover, self.crossover, 0.0, 1.0),
            (Setting::Mutation, self.mutation, 0.0, 1.0),
            (Setting::Goal, self.goal, 0.0, 1.0),
            (Setting::Restarts, self.restarts as f64, 0.0, 100.0),
        ] {
            setting.check(value, low..=high, "")?;
        }
        Ok(())
    }

    fn decode(&self, genes: &[u32]) -> Vec<f64> {
        let step = 2.0 * self.weight_range / f64::from((1u32 << self.gene_bits) - 1);
        genes.iter().map(|&gene| f64::from(gene) * step - self.weight_range).collect()
    }
}

/// What a search found.
#[derive(Clone, Debug, PartialEq)]
pub struct Evolution {
    /// The best member of all runs.
    pub weights: Vec<f64>,
    /// For each run, the least error in each generation, the random first one included.
    pub history: Vec<Vec<f64>>,
}

#[derive(Clone)]
struct Member {
    genes: Vec<u32>,
    error: f64,
}

/// Searches for `weight_count` weights with a low `error`. `on_generation` is called once for each.
///
/// Only the errors are computed in parallel, so the result does not depend on the thread count.
pub fn evolve(
    settings: &GeneticSettings,
    weight_count: usize,
    error: impl Fn(&[f64]) -> f64 + Sync,
    random: &mut impl Rng,
    mut on_generation: impl FnMut(),
) -> Evolution {
    let assess = |brood: Vec<Vec<u32>>| -> Vec<Member> {
        brood
            .into_par_iter()
            .map(|genes| Member { error: error(&settings.decode(&genes)), genes })
            .collect()
    };
    let offspring_count =
        ((settings.generation_gap * settings.population as f64).round() as usize).max(1);
    let mut best = Member { genes: vec![0; weight_count], error: f64::INFINITY };
    let mut history = Vec::new();
    while history.len() <= settings.restarts && best.error > settings.goal {
        let founder = |_| {
            (0..weight_count).map(|_| random.random_range(0..1 << settings.gene_bits)).collect()
        };
        let mut population = assess((0..settings.population).map(founder).collect());
        let mut errors = Vec::new();
        loop {
            population.sort_by(|a, b| a.error.total_cmp(&b.error));
            errors.push(population[0].error);
            if population[0].error < best.error {
                best = population[0].clone();
            }
            if errors.len() > settings.generations || best.error <= settings.goal {
                break;
            }
            let parents = select_by_rank(population.len(), offspring_count, random);
            let mut brood: Vec<_> =
                parents.into_iter().map(|rank| population[rank].genes.clone()).collect();
            for [mother, father] in brood.as_chunks_mut().0 {
                if random.random_bool(settings.crossover) {
                    let site = random.random_range(1..weight_count * settings.gene_bits as usize);
                    cross(mother, father, site, settings.gene_bits);
                }
            }
            brood.iter_mut().for_each(|genes| mutate(genes, settings, random));
            population.truncate(settings.population - offspring_count);
            population.extend(assess(brood));
            on_generation();
        }
        history.push(errors);
    }
    Evolution { weights: settings.decode(&best.genes), history }
}

/// Stochastic universal sampling on linear rank: the best (rank 0) has twice the mean fitness and
/// the worst none. One spin places `count` evenly spaced pointers. Returns ranks, shuffled.
fn select_by_rank(population: usize, count: usize, random: &mut impl Rng) -> Vec<usize> {
    let fitness = |rank: usize| 2.0 * (population - 1 - rank) as f64 / (population - 1) as f64;
    let (spacing, spin) = (population as f64 / count as f64, random.random::<f64>());
    let (mut rank, mut reached) = (0, fitness(0));
    let mut chosen = Vec::with_capacity(count);
    for pointer in 0..count {
        while reached <= (pointer as f64 + spin) * spacing && rank + 1 < population {
            rank += 1;
            reached += fitness(rank);
        }
        chosen.push(rank);
    }
    chosen.shuffle(random);
    chosen
}

/// Exchanges every bit from `site` on. Bits are counted gene by gene, most significant first.
fn cross(mother: &mut [u32], father: &mut [u32], site: usize, gene_bits: u32) {
    let (gene, kept) = (site / gene_bits as usize, site as u32 % gene_bits);
    let exchanged = (mother[gene] ^ father[gene]) & ((1 << (gene_bits - kept)) - 1);
    mother[gene] ^= exchanged;
    father[gene] ^= exchanged;
    mother[gene + 1..].swap_with_slice(&mut father[gene + 1..]);
}

/// Flips each bit by chance. The gaps between flips are geometric, so only flips cost a draw.
fn mutate(genes: &mut [u32], settings: &GeneticSettings, random: &mut impl Rng) {
    if settings.mutation == 0.0 {
        return;
    }
    let (gene_bits, ln_keep) = (settings.gene_bits as usize, (-settings.mutation).ln_1p());
    let mut bit = 0usize;
    loop {
        bit = bit.saturating_add(((1.0 - random.random::<f64>()).ln() / ln_keep) as usize);
        let Some(gene) = genes.get_mut(bit / gene_bits) else { return };
        *gene ^= 1 << (bit % gene_bits);
        bit += 1;
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn genes_decode_to_the_ends_of_the_interval() {
        assert_eq!(GeneticSettings::default().decode(&[0, (1 << 20) - 1]), [-0.5, 0.5]);
    }

    #[test]
    fn universal_sampling_gives_each_rank_its_share_to_within_one() {
        let chosen = select_by_rank(100, 98, &mut ChaCha8Rng::seed_from_u64(1));
        for rank in 0..100 {
            let expected = 0.98 * 2.0 * (99 - rank) as f64 / 99.0;
            let found = chosen.iter().filter(|&&chosen| chosen == rank).count();
            assert!((found as f64 - expected).abs() < 1.0, "rank {rank}: {found} for {expected}");
        }
    }

    #[test]
    fn crossover_exchanges_the_bits_after_the_site() {
        let (mut mother, mut father) = ([0b1111; 3], [0; 3]);
        cross(&mut mother, &mut father, 5, 4);
        assert_eq!((mother, father), ([0b1111, 0b1000, 0], [0, 0b0111, 0b1111]));
    }

    #[test]
    fn mutation_flips_one_bit_in_a_hundred() {
        let mut genes = vec![0; 50_000];
        mutate(&mut genes, &GeneticSettings::default(), &mut ChaCha8Rng::seed_from_u64(1));
        // 10,000 expected, with a standard deviation of 100.
        let flips: u32 = genes.iter().map(|gene| gene.count_ones()).sum();
        assert!((9_650..10_350).contains(&flips), "{flips}");
        assert!(genes.iter().all(|&gene| gene < 1 << 20));
    }

    #[test]
    fn the_search_keeps_its_best_restarts_and_stops_at_the_goal() {
        let distance = |weights: &[f64]| weights.iter().map(|w| (w - 0.2).powi(2)).sum::<f64>();
        let search = |goal| {
            let settings = GeneticSettings { goal, ..GeneticSettings::default() };
            evolve(&settings, 5, distance, &mut ChaCha8Rng::seed_from_u64(1), || ())
        };
        let (reached, endless) = (search(1e-2), search(0.0));
        assert!(distance(&reached.weights) <= 1e-2);
        assert!(reached.history.len() == 1 && reached.history[0].len() < 101);
        assert_eq!(endless.history.iter().map(Vec::len).collect::<Vec<_>>(), [101; 3]);
        assert!(endless.history.iter().all(|run| run.is_sorted_by(|a, b| a >= b)));
    }
}
