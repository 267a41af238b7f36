//! Seeded nonsense for the parsers of names, and for the indexes that find names again.

use elbow::model::Symbol;
use elbow::model::ledger::*;
use fastrand::Rng;

use crate::world::*;

fn nonsense(random: &mut Rng) -> String {
    let pieces = [
        "a",
        "a",
        "b",
        "a.py",
        "a.py:",
        ":",
        "::",
        ".",
        ".",
        "/",
        "#",
        " ",
        "*",
        "\t",
        "\n",
        "\0",
        "é",
        "🦀",
        "..",
        "\u{10ffff}",
        "table:",
        "ts:",
        "file:",
        "env:",
        &"x".repeat(119),
        &"a.".repeat(13),
    ];
    (0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

#[test]
fn a_name_is_refused_or_reads_back_as_itself() {
    for seed in 0..50_000 {
        let text = nonsense(&mut Rng::with_seed(seed));
        if let Ok(symbol) = text.parse::<Symbol>() {
            assert_eq!(symbol.to_string().parse(), Ok(symbol), "seed {seed}: {text:?}");
        }
        if let Ok(name) = text.parse::<ItemName>() {
            assert_eq!(name.to_string().parse(), Ok(name), "seed {seed}: {text:?}");
        }
    }
}

fn parsed<T: std::str::FromStr>(random: &mut Rng, prefix: &str) -> Vec<T> {
    std::iter::repeat_with(|| format!("{prefix}{}", nonsense(random)))
        .filter_map(|text| text.parse().ok())
        .take(25)
        .collect()
}

#[test]
fn the_indexes_find_exactly_what_comparing_every_pair_finds() {
    for seed in 0..40 {
        let (w, mut random) = (World::memory(), Rng::with_seed(seed));
        let mut held = Vec::new();
        for (n, symbol) in
            parsed::<Symbol>(&mut random, ["a.py:a", "a/a"][seed as usize % 2]).into_iter().enumerate()
        {
            let free = !held.iter().any(|other| symbol.overlaps(other));
            let granted = w.backend.ask(
                &named(&n.to_string()),
                TakeLock { symbols: vec![symbol.clone()], ..TakeLock::default() },
            );
            assert_eq!(granted.is_ok(), free, "seed {seed}: {symbol:?} {granted:?}");
            held.extend(free.then_some(symbol));
        }
        let mut items = Vec::<Item>::new();
        for (n, name) in parsed::<ItemName>(&mut random, ["table:", "ts:", "a.py"][seed as usize % 3])
            .into_iter()
            .enumerate()
        {
            let pattern = name.to_string();
            let written = w.ask(&named(&n.to_string()), write(NewItem { name, ..item("change", "env:A") }));
            let expected = items.iter().filter(|other| other.collides(&written.items[0])).count();
            assert_eq!(written.collisions.len(), expected, "seed {seed}: {pattern:?}");
            let hits = w.ask(&named("reader"), SearchItems { pattern: pattern.clone(), symbol: None });
            assert!(hits.items.contains(&written.items[0]), "seed {seed}: {pattern:?}");
            items.extend(written.items);
        }
    }
}
