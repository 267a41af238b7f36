//! What a team server's board makes of the published lanes, with no repository at hand.

use elbow::backend::Backend;
use elbow::engine::LaneOverview;
use elbow::model::ledger::{Caller, ListLanes, ReadLanes};

use crate::support::Worktree;
use crate::team::{Team, client};
use crate::{FILE, pair, publish};

/// Publishes both clones, and gives each collision as `severity code symbol`.
fn collisions(team: &Team, clones: [&Worktree; 2]) -> Vec<String> {
    clones.into_iter().for_each(publish);
    let reader: &dyn Backend = &client(&team.server.url, &team.token("cy", "shop"));
    let heads = reader.ask(&Caller::default(), ListLanes).unwrap().answer;
    let overview =
        LaneOverview::of_published(&reader.ask(&Caller::default(), ReadLanes(heads)).unwrap().answer);
    let collisions = overview.collisions.iter();
    collisions.map(|it| format!("{} {} {}", it.severity.as_str(), it.code.as_str(), it.symbol)).collect()
}

#[test]
fn the_board_agrees_with_a_check_on_equal_changes_union_merges_and_bots() {
    let (team, ana, bo) = pair();
    let after_publishing = || collisions(&team, [&ana, &bo]);
    ana.edit(FILE, "return 1", "return 10\n    pass");
    bo.edit(FILE, "return 1", "return 11");
    [&ana, &bo].iter().for_each(|clone| clone.edit(FILE, "return 2", "return 20"));
    assert_eq!(after_publishing(), ["warning will-conflict cart.py:total"]);
    bo.git(&["switch", "-qc", "renovate/cart"]);
    assert_eq!(after_publishing(), ["information will-conflict cart.py:total"]);
    [&ana, &bo].iter().for_each(|clone| clone.write(".git/info/attributes", "cart.py merge=union\n"));
    assert_eq!(after_publishing(), ["information same-symbol cart.py:total"]);
}

#[test]
fn the_board_sees_one_name_added_in_two_places_but_not_in_one() {
    let (team, ana, bo) = pair();
    let after_publishing = || collisions(&team, [&ana, &bo]);
    let (original, added) = (ana.read(FILE), "def discount():\n    return 5\n");
    ana.write(FILE, format!("{original}\n\n{added}"));
    bo.write(FILE, format!("{original}\n\n{added}"));
    assert_eq!(after_publishing(), [""; 0]);
    bo.write(FILE, format!("def discount():\n    return 6\n\n\n{original}"));
    assert!(after_publishing().contains(&"warning defined-twice cart.py".to_owned()));
}

#[test]
fn a_teammates_lane_is_not_clear_while_it_collides_with_one_here() {
    let (_team, ana, bo) = pair();
    bo.edit(FILE, "return 1", "return 11");
    publish(&bo);
    ana.json(0, &["check", "--lane", "bo/coupons"]);
    ana.edit(FILE, "return 1", "return 10");
    for paths in [&[][..], &[FILE]] {
        let run = ana.elbow(&[&["check", "--lane", "bo/coupons"], paths].concat());
        assert!(run.code == 2 && run.stdout.contains("will-conflict with rounding"), "{run:?}");
    }
    let status = ana.elbow(&["status"]);
    assert!(status.code == 0 && !status.stdout.contains("can land"), "{status:?}");
}
