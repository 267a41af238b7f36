//! The commands again, in a clone that has joined a team server on this machine.

use crate::commands;
use crate::peers::Peers;
use crate::scene::Scene;
use crate::support::served::Served;
use crate::timing::time;

pub fn joined(scene: &Scene) {
    println!("\nJoined to a team");
    let (me, database) = (scene.me(), scene.sandbox.root.join("team.db"));
    let database = database.to_str().unwrap();
    let created = me.json(0, &["token", "create", "one", "--space", "bench", "--database", database]);
    let server = Served::for_benchmark(database);
    time(
        me.elbow_command(&["join", &server.url]).env("ELBOW_TOKEN", created["token"].as_str().unwrap()),
        &[0],
    );

    commands::locks(scene, &Peers::default());
    commands::checks(scene, &Peers::default());

    me.json(0, &["leave"]);
}
